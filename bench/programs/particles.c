/* A small particle code for partitur diff and partitur model.
 *
 * Usage: particles COUNT STEPS PASSES [twins]. The ranks share COUNT particles. `smooth` makes PASSES passes, so that
 * 12 instead of 10 plants a regression of 20%. A fourth argument plants `find_twins`, which is quadratic in the count.
 */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { FORCE_TERMS = 10, TWIN_STRIDE = 256 };

static void force(const double *x, double *v, long count)
{
    for (long i = 0; i < count; i++)
        for (int k = 1; k <= FORCE_TERMS; k++)
            v[i] += 1e-6 * sin(k * x[i]);
}

static void smooth(double *v, long count, long passes)
{
    for (long pass = 0; pass < passes; pass++)
        for (long i = 1; i + 1 < count; i++)
            v[i] = (v[i - 1] + 2 * v[i] + v[i + 1]) / 4;
}

static double move(double *x, const double *v, long count)
{
    double energy = 0;
    for (long i = 0; i < count; i++) {
        x[i] = fmod(x[i] + 1 + v[i], 1);
        energy += exp(v[i]);
    }
    return energy;
}

static long find_twins(const double *x, long count)
{
    long twins = 0;
    for (long i = 0; i < count; i += TWIN_STRIDE)
        for (long j = 0; j < count; j++)
            twins += x[i] == x[j];
    return twins;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    if (argc < 4)
        MPI_Abort(MPI_COMM_WORLD, 1);
    int ranks;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    long count = strtol(argv[1], NULL, 10) / ranks, steps = strtol(argv[2], NULL, 10);
    double *x = calloc(count, sizeof *x), *v = calloc(count, sizeof *v), energy = 0;
    for (long i = 0; i < count; i++) {
        x[i] = drand48();
        v[i] = drand48() / 100;
    }
    long twins = 0;
    for (long step = 0; step < steps; step++) {
        force(x, v, count);
        smooth(v, count, strtol(argv[3], NULL, 10));
        energy = move(x, v, count);
        twins += argc > 4 ? find_twins(x, count) : 0;
        MPI_Allreduce(MPI_IN_PLACE, &energy, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    printf("%g %ld\n", energy, twins);
    free(x);
    free(v);
    return MPI_Finalize();
}
