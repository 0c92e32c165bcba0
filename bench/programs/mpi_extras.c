/* Time per one-sided call, and per request when 10,000 are outstanding. Run on one rank. */
#include <mpi.h>
#include <stdio.h>

enum { ROUNDS = 200000, OUTSTANDING = 10000, BATCHES = 20 };

static double out, in[OUTSTANDING];

static void report(const char *name, double start, int count)
{
    printf("ns_%s %.1f\n", name, (MPI_Wtime() - start) * 1e9 / count);
}

static void time_one_sided(void)
{
    MPI_Win window;
    MPI_Group group;
    double *memory;
    MPI_Comm_group(MPI_COMM_WORLD, &group);
    MPI_Win_allocate(sizeof out, sizeof out, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);

    MPI_Win_lock_all(0, window);
    double start = MPI_Wtime();
    for (int i = 0; i < ROUNDS; i++) {
        MPI_Put(&out, 1, MPI_DOUBLE, 0, 0, 1, MPI_DOUBLE, window);
        MPI_Win_flush(0, window);
    }
    report("put_flush", start, ROUNDS);
    MPI_Win_unlock_all(window);

    start = MPI_Wtime();
    for (int i = 0; i < ROUNDS; i++) {
        MPI_Win_post(group, 0, window);
        MPI_Win_start(group, 0, window);
        MPI_Put(&out, 1, MPI_DOUBLE, 0, 0, 1, MPI_DOUBLE, window);
        MPI_Win_complete(window);
        MPI_Win_wait(window);
    }
    report("epoch", start, ROUNDS);
    MPI_Win_free(&window);
    MPI_Group_free(&group);
}

static void time_outstanding_requests(void)
{
    static MPI_Request requests[OUTSTANDING];
    double start = MPI_Wtime();
    for (int batch = 0; batch < BATCHES; batch++) {
        for (int i = 0; i < OUTSTANDING / 2; i++)
            MPI_Irecv(&in[i], 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[i]);
        for (int i = OUTSTANDING / 2; i < OUTSTANDING; i++)
            MPI_Isend(&out, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[i]);
        MPI_Waitall(OUTSTANDING, requests, MPI_STATUSES_IGNORE);
    }
    report("outstanding", start, BATCHES * OUTSTANDING);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    time_one_sided();
    time_outstanding_requests();
    return MPI_Finalize();
}
