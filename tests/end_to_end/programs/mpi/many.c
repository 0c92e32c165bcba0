/* Thousands of communicators, windows and requests at once, as far as the libraries allow. One rank. */
#include "common.h"

enum { COMMUNICATORS = 2000, WINDOWS = 1000, MESSAGES = 10000 };

static void communicators(void)
{
    static MPI_Comm comms[COMMUNICATORS];
    for (int i = 0; i < COMMUNICATORS; i++)
        MPI_Comm_dup(WORLD, &comms[i]);
    for (int i = 0; i < COMMUNICATORS; i++) {
        MPI_Barrier(comms[i]);
        MPI_Comm_free(&comms[i]);
    }
}

static void windows(void)
{
    static MPI_Win handles[WINDOWS];
    for (int i = 0; i < WINDOWS; i++)
        MPI_Win_create(in, sizeof in, 1, MPI_INFO_NULL, WORLD, &handles[i]);
    for (int i = 0; i < WINDOWS; i++) {
        MPI_Win_fence(0, handles[i]);
        MPI_Win_free(&handles[i]);
    }
}

static void requests(void)
{
    static MPI_Request handles[2 * MESSAGES];
    static int received[MESSAGES];
    for (int i = 0; i < MESSAGES; i++)
        MPI_Irecv(&received[i], 1, MPI_INT, 0, i, WORLD, &handles[i]);
    for (int i = 0; i < MESSAGES; i++)
        MPI_Isend(out, 1, MPI_INT, 0, i, WORLD, &handles[MESSAGES + i]);
    MPI_Waitall(2 * MESSAGES, handles, MPI_STATUSES_IGNORE);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    communicators();
    windows();
    requests();
    return MPI_Finalize();
}
