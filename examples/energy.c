/* The program of docs/tutorial.md: the energy of charges on a line, summed over all pairs. */
#include <mpi.h>
#include <stdio.h>

enum { CHARGES = 3000, STEPS = 40 };

static double pair_energy(double distance)
{
    return 1 / distance / (1 + 1 / distance / distance);
}

/* Each pair counts once, so a later charge has more partners. */
static double energy_with_earlier(int charge, double spacing)
{
    double energy = 0;
    for (int other = 0; other < charge; other++)
        energy += pair_energy((charge - other) * spacing);
    return energy;
}

static double own_energy(int rank, int ranks, double spacing)
{
    double energy = 0;
    for (int i = CHARGES * rank / ranks; i < CHARGES * (rank + 1) / ranks; i++)
        energy += energy_with_earlier(i, spacing);
    return energy;
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    double total = 0;
    for (int step = 1; step <= STEPS; step++) {
        double own = own_energy(rank, ranks, step);
        MPI_Allreduce(&own, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("Energy: %.0f\n", total);
    return MPI_Finalize();
}
