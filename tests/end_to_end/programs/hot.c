/* Programs for the overhead budget, chosen by the argument. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MANY = 8000000, FEW = 10 };

static _Thread_local volatile int sink;
static int rank;

void rare(void)
{
    sink++;
}

void tiny(int i)
{
    if (i < FEW)
        rare();
}

void work(int count)
{
    for (int i = 0; i < count; i++)
        tiny(i);
}

/* Hot on one thread of one rank. */
void uneven(void)
{
#pragma omp parallel for num_threads(2) schedule(static)
    for (int thread = 0; thread < 2; thread++)
        work(rank == 1 && thread == 1 ? MANY : FEW);
}

void synchronise(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
}

/* By the time of its first MPI call, it has long been hot. */
void communicates_at_last(int i)
{
    if (i == MANY - 1)
        synchronise();
}

void checks_for_errors(int i)
{
    if (i < 0)
        MPI_Abort(MPI_COMM_WORLD, 1);
}

static void (*volatile callback)(void) = synchronise;

void communicates_by_pointer(int i)
{
    if (i == 0)
        callback();
}

void communicating(void)
{
    for (int i = 0; i < MANY; i++) {
        communicates_at_last(i);
        checks_for_errors(i);
        communicates_by_pointer(i);
    }
}

/* It is dropped while calls of it are open. */
int fibonacci(int n)
{
    if (n == 30)
        rare();
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

int has_arrived(MPI_Request *request)
{
    int is_done, is_there;
    MPI_Iprobe(0, 99, MPI_COMM_WORLD, &is_there, MPI_STATUS_IGNORE);
    MPI_Test(request, &is_done, MPI_STATUS_IGNORE);
    return is_done;
}

/* Returns the number of polls. */
int polling(void)
{
    int polls = 1;
    MPI_Request request;
    if (rank == 0) {
        usleep(300000);
        MPI_Send(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
        return 0;
    }
    MPI_Irecv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
    while (!has_arrived(&request))
        polls++;
    return polls; // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
}

/* Rank 1 has ten times the events. */
void chatter(void)
{
    for (int round = 0; round < 2000; round++) {
        for (int i = 0; i < (rank ? 100 : 10); i++)
            rare();
        synchronise();
    }
}

int main(int argc, char **argv)
{
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 1; i < argc; i++) {
#define ON(name) if (strcmp(argv[i], name) == 0)
        ON("uneven") uneven();
        ON("communicating") communicating();
        ON("recursion") sink = fibonacci(33);
        ON("polling") printf("%d\n", polling());
        ON("chatter") chatter();
        ON("crash") synchronise(), raise(SIGTERM);
    }
    MPI_Finalize();
}
