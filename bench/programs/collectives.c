/* Little else than collective operations, on two communicators. Usage: collectives STEPS */
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int value = 1, result;
    MPI_Comm copy;
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    for (long step = argc > 1 ? strtol(argv[1], NULL, 10) : 1; step > 0; step--) {
        MPI_Allreduce(&value, &result, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        MPI_Bcast(&value, 1, MPI_INT, 0, copy);
        MPI_Reduce(&value, &result, 1, MPI_INT, MPI_SUM, 0, copy);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return 0;
}
