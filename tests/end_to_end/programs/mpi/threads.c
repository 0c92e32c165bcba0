/* Threads of two ranks call MPI at the same time. Thread n sends n + 1 integers at a time. */
#include <pthread.h>

#include "common.h"

enum { THREADS = 3, ROUNDS = 1000 };

static MPI_Comm parents[THREADS];
static MPI_Request handed_over[THREADS];
static int late[THREADS];

static void *exchange(void *parent)
{
    int number = (int)((MPI_Comm *)parent - parents), received[THREADS];
    MPI_Comm comm;
    MPI_Comm_dup(parents[number], &comm);
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Request requests[2];
        MPI_Irecv(received, THREADS, MPI_INT, rank, number, WORLD, &requests[0]);
        MPI_Isend(out, number + 1, MPI_INT, rank, number, WORLD, &requests[1]);
        MPI_Request copies[] = {requests[0], requests[1]};
        MPI_Waitall(2, copies, (MPI_Status[2]){0});
    }
    MPI_Barrier(comm);
    MPI_Comm_free(&comm);
    MPI_Irecv(&late[number], 1, MPI_INT, peer, THREADS + number, WORLD, &handed_over[number]);
    return NULL;
}

int main(int argc, char **argv)
{
    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    EXPECT(level == MPI_THREAD_MULTIPLE);
    find_rank();
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_dup(WORLD, &parents[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, exchange, &parents[i]);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        MPI_Send(out, 1, MPI_INT, peer, THREADS + i, WORLD);
    }
    MPI_Waitall(THREADS, handed_over, (MPI_Status[THREADS]){0});
    return MPI_Finalize();
}
