/* Makes a little of every kind of record, on two ranks. With an argument it aborts, and so leaves pieces. */
#include <mpi.h>
#include <scorep/SCOREP_User.h>

void annotate(int step)
{
    SCOREP_USER_REGION_DEFINE(region)
    SCOREP_USER_METRIC_LOCAL(metric)
    SCOREP_USER_METRIC_INIT(metric, "work", "occ", SCOREP_USER_METRIC_TYPE_UINT64, SCOREP_USER_METRIC_CONTEXT_CALLPATH)
    SCOREP_USER_REGION_BEGIN(region, "step", SCOREP_USER_REGION_TYPE_DYNAMIC)
    SCOREP_USER_PARAMETER_INT64("number", step)
    SCOREP_USER_PARAMETER_STRING("kind", "short")
    SCOREP_USER_METRIC_UINT64(metric, 3)
    SCOREP_USER_REGION_END(region)
}

int main(int argc, char **argv)
{
    int rank, other;
    MPI_Comm ring;
    MPI_Win window;
    MPI_Init(&argc, &argv);
    MPI_Cart_create(MPI_COMM_WORLD, 1, (int[]){2}, (int[]){1}, 0, &ring);
    MPI_Comm_rank(ring, &rank);
    MPI_Win_create(&other, sizeof other, 1, MPI_INFO_NULL, ring, &window);
    MPI_Win_free(&window);
#pragma omp parallel num_threads(2)
#pragma omp task
    annotate(rank);
    MPI_Sendrecv(&rank, 1, MPI_INT, !rank, 0, &other, 1, MPI_INT, !rank, 0, ring, MPI_STATUS_IGNORE);
    if (argc > 1 && rank == 0)
        MPI_Abort(MPI_COMM_WORLD, 1);
    if (argc > 1)
        MPI_Recv(&other, 1, MPI_INT, 0, 1, ring, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}
