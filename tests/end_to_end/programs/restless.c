/* Usage: restless run|deadlock. Says when it has started, and then computes and communicates until it is killed. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void pause_for(int microseconds)
{
    usleep(microseconds);
}

void compute(int rank)
{
#pragma omp parallel num_threads(2)
    {
#pragma omp task
        pause_for(200 + 1000 * rank);
#pragma omp critical
        pause_for(1);
#pragma omp barrier
    }
}

void exchange(int rank, int size)
{
    int in, sum;
    MPI_Request requests[2];
    MPI_Irecv(&in, 1, MPI_INT, (rank + size - 1) % size, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(&rank, 1, MPI_INT, (rank + 1) % size, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, (MPI_Status[2]){0});
    MPI_Allreduce(&in, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

/* Ranks 0 and 1 wait for each other, through a communicator in which ranks are reversed. The rest wait for both. */
void deadlock(int rank, int size, MPI_Comm reversed)
{
    MPI_Request request;
    if (rank == 0) {
        MPI_Recv(NULL, 0, MPI_INT, size - 2, 7, reversed, MPI_STATUS_IGNORE);
    } else if (rank == 1) {
        MPI_Irecv(NULL, 0, MPI_INT, 0, 8, MPI_COMM_WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    int rank, size, level;
    MPI_Comm reversed;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    printf("%d\n", getpid());
    fflush(stdout);
    if (strcmp(argv[1], "deadlock") == 0)
        deadlock(rank, size, reversed);
    for (;;) {
        compute(rank);
        exchange(rank, size);
    }
}
