/* Each rank relaxes its share of a triangular grid, and then all agree on the residual. The rows are dealt out in
 * equal numbers though they differ in length, so the last rank has the most work and the others wait for it. */
#include <mpi.h>
#include <stdio.h>

enum { ROWS = 3000, STEPS = 40 };

static double row_values[ROWS + 2];

static double relax_row(int length)
{
    double change = 0;
    for (int i = 1; i <= length; i++) {
        double value = 0.5 * (row_values[i - 1] + row_values[i + 1]) + 1e-3;
        change += (value - row_values[i]) * (value - row_values[i]);
        row_values[i] = value;
    }
    return change;
}

static double relax_own_rows(int rank, int ranks)
{
    double change = 0;
    for (int row = ROWS * rank / ranks; row < ROWS * (rank + 1) / ranks; row++)
        change += relax_row(row + 1);
    return change;
}

static double agree_on_residual(double own)
{
    double total;
    MPI_Allreduce(&own, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return total;
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    double residual = 0;
    for (int step = 0; step < STEPS; step++)
        residual = agree_on_residual(relax_own_rows(rank, ranks));
    if (rank == 0)
        printf("residual after %d steps: %g\n", STEPS, residual);
    MPI_Finalize();
    return 0;
}
