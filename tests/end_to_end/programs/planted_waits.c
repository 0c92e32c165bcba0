/* In each function, rank 1 comes late and rank 0 waits in another way. Needs two ranks. */
#include <mpi.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

static int rank, in[2], out[2];
static MPI_Comm alone, bridge, line;
static MPI_Win window;

static void delay(void)
{
    if (rank == 1)
        usleep(60000);
}

static void probe(void)
{
    delay();
    if (rank == 1) {
        MPI_Send(out, 1, MPI_INT, 0, 0, WORLD);
    } else {
        MPI_Probe(1, 0, WORLD, MPI_STATUS_IGNORE);
        MPI_Recv(in, 1, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE);
    }
}

static void matched_probe(void)
{
    delay();
    if (rank == 1) {
        MPI_Send(out, 1, MPI_INT, 0, 0, WORLD);
    } else {
        MPI_Message message;
        MPI_Mprobe(1, 0, WORLD, &message, MPI_STATUS_IGNORE);
        MPI_Mrecv(in, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
    }
}

static void poll_request(void)
{
    delay();
    if (rank == 1) {
        MPI_Send(out, 1, MPI_INT, 0, 0, WORLD);
    } else {
        MPI_Request request;
        MPI_Irecv(in, 1, MPI_INT, 1, 0, WORLD, &request);
        for (int done = 0; !done;)
            MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    }
}

static void poll_probe(void)
{
    delay();
    if (rank == 1) {
        MPI_Send(out, 1, MPI_INT, 0, 0, WORLD);
    } else {
        for (int found = 0; !found;)
            MPI_Iprobe(1, 0, WORLD, &found, MPI_STATUS_IGNORE);
        MPI_Recv(in, 1, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE);
    }
}

static void nonblocking(void)
{
    delay();
    MPI_Request request;
    MPI_Iallreduce(out, in, 1, MPI_INT, MPI_SUM, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void irregular(void)
{
    delay();
    const int counts[] = {1, 1}, places[] = {0, 1};
    MPI_Alltoallv(out, counts, places, MPI_INT, in, counts, places, MPI_INT, WORLD);
}

static void neighbours(void)
{
    delay();
    MPI_Neighbor_allgather(out, 1, MPI_INT, in, 1, MPI_INT, line);
}

static void split(void)
{
    delay();
    MPI_Comm half;
    MPI_Comm_split(WORLD, rank, 0, &half);
    MPI_Comm_free(&half);
}

static void between_groups(void)
{
    delay();
    MPI_Barrier(bridge);
}

static void fence(void)
{
    delay();
    MPI_Win_fence(0, window);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
}

static void early_wait(void)
{
    MPI_Group world, partner;
    MPI_Comm_group(WORLD, &world);
    MPI_Group_excl(world, 1, &rank, &partner);
    delay();
    if (rank == 1) {
        MPI_Win_start(partner, 0, window);
        MPI_Put(out, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
        MPI_Win_complete(window);
    } else {
        MPI_Win_post(partner, 0, window);
        MPI_Win_wait(window);
    }
    MPI_Group_free(&partner);
    MPI_Group_free(&world);
}

int main(int argc, char **argv)
{
    void (*const cases[])(void) = {probe,      matched_probe, poll_request,   poll_probe, nonblocking, irregular,
                                   neighbours, split,         between_groups, fence,      early_wait};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_split(WORLD, rank, 0, &alone);
    MPI_Intercomm_create(alone, 0, WORLD, 1 - rank, 0, &bridge);
    MPI_Cart_create(WORLD, 1, (int[]){2}, (int[]){0}, 0, &line);
    MPI_Win_create(in, sizeof in, sizeof *in, MPI_INFO_NULL, WORLD, &window);
    for (unsigned i = 0; i < sizeof cases / sizeof *cases; i++) {
        MPI_Barrier(WORLD);
        cases[i]();
    }
    MPI_Win_free(&window);
    MPI_Finalize();
    return 0;
}
