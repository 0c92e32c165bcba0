/* Built under several names, for launches of more than one program. With an argument, it spawns that one. */
#include "common.h"

static void with_other_job(MPI_Comm inter, int is_child)
{
    MPI_Comm merged;
    if (rank == 0)
        MPI_Sendrecv_replace(in, 2, MPI_INT, 0, 1, 0, 1, inter, IGNORE);
    MPI_Intercomm_merge(inter, is_child, &merged);
    MPI_Barrier(merged);
    MPI_Comm_free(&merged);
    MPI_Comm_disconnect(&inter);
}

static void within_job(void)
{
    MPI_Sendrecv_replace(in, 1, MPI_INT, peer, 1, peer, 1, WORLD, IGNORE);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    find_rank();
    MPI_Comm inter;
    MPI_Comm_get_parent(&inter);
    if (argc > 1)
        MPI_Comm_spawn(argv[1], MPI_ARGV_NULL, 2, MPI_INFO_NULL, 0, WORLD, &inter, MPI_ERRCODES_IGNORE);
    if (inter != MPI_COMM_NULL)
        with_other_job(inter, argc == 1);
    within_job();
    return MPI_Finalize();
}
