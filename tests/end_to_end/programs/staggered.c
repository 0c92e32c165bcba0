/* Ranks come late to a message, a barrier and a reduction, and say when they came by the wall clock, which no time
 * namespace shifts. Needs an even number of ranks. With an argument, rank 0 then waits for ever. */
#include <mpi.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { DELAY_MICROSECONDS = 200000 };

static int rank, size;
static MPI_Comm reordered;

static double arrive(int is_late)
{
    if (is_late)
        usleep(DELAY_MICROSECONDS);
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Each rank of the upper half sends to one of the lower half. */
static double message(void)
{
    int is_sender = rank >= size / 2, partner = (rank + size / 2) % size, word = 0;
    double time = arrive(is_sender);
    if (is_sender)
        MPI_Send(&word, 1, MPI_INT, partner, 0, MPI_COMM_WORLD);
    else
        MPI_Recv(&word, 1, MPI_INT, partner, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return time;
}

static double barrier(void)
{
    double time = arrive(rank % 2);
    MPI_Barrier(MPI_COMM_WORLD);
    return time;
}

static double reduction(void)
{
    int sum;
    double time = arrive(rank != size - 1);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, reordered);
    return time;
}

int main(int argc, char **argv)
{
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    /* The even ranks upwards, then the odd ones downwards. */
    MPI_Comm_split(MPI_COMM_WORLD, 0, rank % 2 ? 2 * size - rank : rank, &reordered);
#pragma omp parallel num_threads(2)
    usleep(1000);
    double sent = message(), met = barrier(), reduced = reduction();
    printf("rank %d came at %.6f %.6f %.6f\n", rank, sent, met, reduced);
    fflush(stdout);
    if (argc > 1 && rank == 0)
        MPI_Recv(&(int){0}, 1, MPI_INT, 1, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    while (argc > 1)
        sleep(1);
    MPI_Finalize();
    return 0;
}
