/* A library that is not instrumented, and whose destructor runs after the measurement's. */
#include <mpi.h>

void finalize_in_library(void);

static int should_finalize;

void finalize_in_library(void)
{
    should_finalize = 1;
}

__attribute__((destructor)) static void library_destructor(void)
{
    if (should_finalize) {
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Finalize();
    }
}
