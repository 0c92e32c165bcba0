/* Starts and ends, with MPI if WITH_MPI is defined, and with one parallel region under -fopenmp. */
#ifdef WITH_MPI
#include <mpi.h>
#endif

int main(void)
{
#ifdef WITH_MPI
    MPI_Init(0, 0);
#endif
#pragma omp parallel
    __asm__ volatile("");
#ifdef WITH_MPI
    MPI_Finalize();
#endif
}
