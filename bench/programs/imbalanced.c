/* imbalanced EXAMPLE [fixed]: programs with one flaw each, and with the fix that the report suggests. */
#include <math.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))

enum { STEPS = 40, ROWS = 3000 };

static int rank, size;
static bool is_fixed;
static double results[ROWS];

static inline double row(int length)
{
    double sum = 0;
    for (int i = 0; i < length; i++)
        sum += sqrt(i + sum);
    return sum;
}

/* Blocks of a triangle, or its rows in turn. */
KEEP static void own_rows(void)
{
    for (int i = 0; i < ROWS; i++)
        if ((is_fixed ? i % size : i * size / ROWS) == rank)
            results[i] = row(i);
}

KEEP static void threads_rows(void)
{
#pragma omp parallel for schedule(static, is_fixed ? 10 : ROWS / 2)
    for (int i = 0; i < ROWS; i++)
        results[i] = row(i);
}

KEEP static void boundary(void)
{
#pragma omp parallel for if (is_fixed)
    for (int i = 0; i < ROWS; i++)
        results[i] = row(ROWS / 4);
}

KEEP static void interior(void)
{
#pragma omp parallel for
    for (int i = 0; i < ROWS; i++)
        results[i] = row(ROWS / 3);
}

KEEP static void gather_under_lock(void)
{
#pragma omp parallel for
    for (int i = 0; i < ROWS / 20; i++) {
        double own = is_fixed ? row(8 * ROWS + i) : 0;
#pragma omp critical
        results[0] += is_fixed ? own : row(8 * ROWS + i);
    }
}

/* Sleeps, so that there can be more ranks than cores. The extra work moves on to the next rank every few steps. */
KEEP static void moving_front(int step)
{
    enum { USUAL = 10000, EXTRA = 32000 };
    usleep(USUAL + (is_fixed ? EXTRA / size : rank == step / 5 % size ? EXTRA : 0));
}

static void run_step(const char *example, int step)
{
    double sum = 0;
    if (strcmp(example, "ranks") == 0) {
        own_rows();
        MPI_Allreduce(results, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    } else if (strcmp(example, "front") == 0) {
        moving_front(step);
        for (int way = 1; way < size; way += size - 2)
            MPI_Sendrecv(results, 1, MPI_DOUBLE, (rank + way) % size, 0, &sum, 1, MPI_DOUBLE,
                         (rank + size - way) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else if (strcmp(example, "threads") == 0) {
        threads_rows();
    } else if (strcmp(example, "serial") == 0) {
        boundary();
        interior();
    } else {
        gather_under_lock();
    }
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    is_fixed = argc > 2;
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    for (int step = 0; step < STEPS; step++)
        run_step(argv[1], step);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        printf("ns_run %.0f\n", 1e9 * (MPI_Wtime() - start));
    return MPI_Finalize();
}
