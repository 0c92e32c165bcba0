/* Point-to-point communication between two ranks, which both do the same. */
#include "common.h"

static MPI_Request requests[8];
static MPI_Status statuses[8];

/* Message n has tag n and n integers. */
#define OUT(n) out, n, MPI_INT, peer, n, WORLD
#define IN(n) &in[8 * ((n)-1)], 8, MPI_INT, peer, n, WORLD

static void post_receives(int count)
{
    for (int n = 1; n <= count; n++)
        MPI_Irecv(IN(n), &requests[n - 1]);
    MPI_Barrier(WORLD);
}

static void blocking_modes(void)
{
    post_receives(3);
    MPI_Send(OUT(1));
    MPI_Ssend(OUT(2));
    MPI_Rsend(OUT(3));
    MPI_Bsend(OUT(4));
    MPI_Recv(IN(4), IGNORE);
    MPI_Waitall(3, requests, statuses);
    MPI_Sendrecv(out, 5, MPI_INT, peer, 5, IN(5), IGNORE);
    MPI_Sendrecv_replace(in, 6, MPI_INT, peer, 6, peer, 6, WORLD, IGNORE);
}

static void immediate_modes(void)
{
    post_receives(4);
    MPI_Isend(OUT(1), &requests[4]);
    MPI_Issend(OUT(2), &requests[5]);
    MPI_Irsend(OUT(3), &requests[6]);
    MPI_Ibsend(OUT(4), &requests[7]);
    MPI_Waitall(4, &requests[4], statuses);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

static void persistent_modes(void)
{
    post_receives(4);
    MPI_Send_init(OUT(1), &requests[4]);
    MPI_Ssend_init(OUT(2), &requests[5]);
    MPI_Rsend_init(OUT(3), &requests[6]);
    MPI_Bsend_init(OUT(4), &requests[7]);
    MPI_Startall(4, &requests[4]);
    MPI_Waitall(4, &requests[4], statuses);
    MPI_Waitall(4, requests, statuses);
    for (int i = 4; i < 8; i++)
        MPI_Request_free(&requests[i]);
}

static void restarts(void)
{
    MPI_Recv_init(IN(1), &requests[0]);
    MPI_Wait(&requests[0], IGNORE);
    for (int round = 0; round < 2; round++) {
        MPI_Start(&requests[0]);
        MPI_Send(OUT(1));
        MPI_Wait(&requests[0], IGNORE);
    }
    MPI_Wait(&requests[0], IGNORE);
    MPI_Request_free(&requests[0]);
}

static void wildcards(void)
{
    MPI_Irecv(in, 8, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &requests[0]);
    MPI_Send(OUT(2));
    MPI_Wait(&requests[0], &statuses[0]);
    EXPECT(statuses[0].MPI_SOURCE == peer && statuses[0].MPI_TAG == 2);
    MPI_Bsend(OUT(3));
    MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, IGNORE);
    MPI_Recv(in, 8, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, IGNORE);
}

static void null_peers(void)
{
    MPI_Send(out, 1, MPI_INT, MPI_PROC_NULL, 1, WORLD);
    MPI_Recv(in, 1, MPI_INT, MPI_PROC_NULL, 1, WORLD, IGNORE);
    MPI_Isend(out, 1, MPI_INT, MPI_PROC_NULL, 1, WORLD, &requests[0]);
    MPI_Irecv(in, 1, MPI_INT, MPI_PROC_NULL, 1, WORLD, &requests[1]);
    MPI_Send_init(out, 1, MPI_INT, MPI_PROC_NULL, 1, WORLD, &requests[2]);
    MPI_Start(&requests[2]);
    MPI_Waitall(3, requests, statuses);
    MPI_Request_free(&requests[2]);
    MPI_Sendrecv(out, 1, MPI_INT, rank ? MPI_PROC_NULL : 1, 1, in, 1, MPI_INT, rank ? 0 : MPI_PROC_NULL, 1, WORLD,
                 IGNORE);
}

static void cancelling(void)
{
    int is_cancelled;
    MPI_Irecv(IN(8), &requests[0]);
    MPI_Cancel(&requests[0]);
    MPI_Wait(&requests[0], &statuses[0]);
    MPI_Test_cancelled(&statuses[0], &is_cancelled);
    EXPECT(is_cancelled);
    MPI_Irecv(IN(8), &requests[0]);
    MPI_Cancel(&requests[0]);
    await(requests[0]);
    MPI_Request_free(&requests[0]);
}

static void freed_requests(void)
{
    MPI_Irecv(IN(1), &requests[0]);
    MPI_Request_free(&requests[0]);
    EXPECT(requests[0] == MPI_REQUEST_NULL);
    MPI_Barrier(WORLD);
    MPI_Issend(OUT(1), &requests[0]);
    await(requests[0]);
    MPI_Request_free(&requests[0]);
    MPI_Sendrecv(out, 2, MPI_INT, peer, 1, IN(1), IGNORE);
}

/* Leaves the receive of message n finished, and those after it unfinished. */
static void deliver(int n)
{
    MPI_Barrier(WORLD);
    MPI_Send(OUT(n));
    await(requests[n - 1]);
}

static void testing(void)
{
    int flag, index, count, indices[4];
    post_receives(4);
    MPI_Test(&requests[0], &flag, IGNORE);
    MPI_Testany(2, requests, &index, &flag, IGNORE);
    deliver(1);
    MPI_Test(&requests[0], &flag, IGNORE);
    deliver(2);
    MPI_Testany(4, requests, &index, &flag, IGNORE);
    deliver(3);
    MPI_Testsome(4, requests, &count, indices, MPI_STATUSES_IGNORE);
    MPI_Testall(4, requests, &flag, statuses);
    deliver(4);
    MPI_Testall(4, requests, &flag, statuses);
    MPI_Testsome(4, requests, &count, indices, statuses);
    EXPECT(flag && index == 1 && count == MPI_UNDEFINED);
}

static void waiting(void)
{
    int index, count, indices[3];
    post_receives(3);
    deliver(2);
    MPI_Waitany(3, requests, &index, IGNORE);
    deliver(3);
    MPI_Waitsome(3, requests, &count, indices, statuses);
    EXPECT(index == 1 && count == 1 && indices[0] == 2 && statuses[0].MPI_TAG == 3);
    deliver(1);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    MPI_Waitany(3, requests, &index, IGNORE);
}

static void matched_probes(void)
{
    int flag;
    MPI_Message first, second;
    MPI_Bsend(OUT(1));
    MPI_Bsend(OUT(2));
    MPI_Mprobe(MPI_ANY_SOURCE, 1, WORLD, &first, IGNORE);
    MPI_Probe(peer, 2, WORLD, IGNORE);
    MPI_Improbe(peer, 2, WORLD, &flag, &second, IGNORE);
    MPI_Imrecv(in, 8, MPI_INT, &second, &requests[0]);
    MPI_Mrecv(&in[8], 8, MPI_INT, &first, IGNORE);
    MPI_Wait(&requests[0], IGNORE);
    MPI_Mprobe(MPI_PROC_NULL, 1, WORLD, &first, IGNORE);
    MPI_Mrecv(in, 8, MPI_INT, &first, IGNORE);
}

/* The second type gets the handle of the first. */
static void freed_types(void)
{
    for (int blocks = 2; blocks <= 3; blocks++) {
        MPI_Datatype type;
        MPI_Type_vector(blocks, 1, 2, MPI_INT, &type);
        MPI_Type_commit(&type);
        MPI_Irecv(in, 2, type, peer, 1, WORLD, &requests[0]);
        MPI_Send_init(out, 1, type, peer, 1, WORLD, &requests[1]);
        MPI_Type_free(&type);
        MPI_Start(&requests[1]);
        MPI_Waitall(2, requests, statuses);
        MPI_Request_free(&requests[1]);
    }
}

/* Both libraries give one handle to all small sends that are complete at once. */
static void shared_handles(void)
{
    post_receives(3);
    for (int n = 1; n <= 3; n++)
        MPI_Isend(OUT(n), &requests[3 + n]);
    MPI_Isend(out, 1, MPI_INT, MPI_PROC_NULL, 1, WORLD, &requests[7]);
    MPI_Wait(&requests[7], IGNORE);
    MPI_Wait(&requests[5], IGNORE);
    MPI_Request copy = requests[4];
    MPI_Wait(&copy, IGNORE);
    MPI_Wait(&requests[6], IGNORE);
    MPI_Waitall(3, requests, statuses);
}

#if MPI_VERSION >= 4
static void partitioned(void)
{
    MPI_Precv_init(in, 2, 6, MPI_INT, peer, 1, WORLD, MPI_INFO_NULL, &requests[0]);
    MPI_Psend_init(out, 4, 3, MPI_INT, peer, 1, WORLD, MPI_INFO_NULL, &requests[1]);
    MPI_Startall(2, requests);
    MPI_Pready(0, requests[1]);
    MPI_Pready_range(1, 3, requests[1]);
    MPI_Waitall(2, requests, statuses);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

static void immediate_exchanges(void)
{
    MPI_Isendrecv(out, 2, MPI_INT, peer, 1, in, 2, MPI_INT, peer, 1, WORLD, &requests[0]);
    MPI_Wait(&requests[0], IGNORE);
    MPI_Isendrecv_replace(in, 3, MPI_INT, peer, 2, peer, 2, WORLD, &requests[0]);
    MPI_Wait(&requests[0], IGNORE);
}

static void large_counts(void)
{
    MPI_Datatype type;
    MPI_Type_contiguous_c(3, MPI_INT, &type);
    MPI_Type_commit(&type);
    MPI_Irecv_c(IN(1), &requests[0]);
    MPI_Send_c(out, 2, type, peer, 1, WORLD);
    MPI_Wait(&requests[0], IGNORE);
    MPI_Allgatherv_c(out, 1 + rank, MPI_INT, in, (MPI_Count[]){1, 2}, (MPI_Aint[]){0, 1}, MPI_INT, WORLD);
    MPI_Type_free(&type);
}
#endif

int main(int argc, char **argv)
{
    char buffer[4096];
    MPI_Init(&argc, &argv);
    find_rank();
    MPI_Buffer_attach(buffer, sizeof buffer);
    blocking_modes();
    immediate_modes();
    persistent_modes();
    restarts();
    wildcards();
    null_peers();
    cancelling();
    freed_requests();
    testing();
    waiting();
    matched_probes();
    freed_types();
    shared_handles();
#if MPI_VERSION >= 4
    partitioned();
    immediate_exchanges();
    large_counts();
#endif
    return MPI_Finalize();
}
