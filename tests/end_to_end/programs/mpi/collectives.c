/* Collective operations and communicators, on three ranks. Blocks have 2 integers, or 1, 2 and 3; the root is rank 1.
 */
#include <string.h>

#include "common.h"

#if MPI_VERSION >= 4
#define PERSISTENT(name) MPI_##name##_init
#else
#include <mpi-ext.h>
#define PERSISTENT(name) MPIX_##name##_init
#endif

static MPI_Request request;
static const int counts[] = {1, 2, 3, 4}, offsets[] = {0, 8, 16, 24};
static const MPI_Aint byte_offsets[] = {0, 32, 64, 96};
static const MPI_Datatype integers[] = {MPI_INT, MPI_INT, MPI_INT, MPI_INT};
static int own[3]; /* each is this rank's count */

#define TWO 2, MPI_INT
#define OWN rank + 1, MPI_INT
#define EACH counts, offsets, MPI_INT

#define OPERATIONS(X)                                                                                                 \
    X(Barrier, barrier, WORLD);                                                                                       \
    X(Bcast, bcast, in, TWO, 1, WORLD);                                                                               \
    X(Scatter, scatter, out, TWO, in, TWO, 1, WORLD);                                                                 \
    X(Scatterv, scatterv, out, EACH, in, OWN, 1, WORLD);                                                              \
    X(Reduce, reduce, out, in, TWO, MPI_SUM, 1, WORLD);                                                               \
    X(Gather, gather, out, TWO, in, TWO, 1, WORLD);                                                                   \
    X(Gatherv, gatherv, out, OWN, in, EACH, 1, WORLD);                                                                \
    X(Allreduce, allreduce, out, in, TWO, MPI_SUM, WORLD);                                                            \
    X(Allgather, allgather, out, TWO, in, TWO, WORLD);                                                                \
    X(Allgatherv, allgatherv, out, OWN, in, EACH, WORLD);                                                             \
    X(Alltoall, alltoall, out, TWO, in, TWO, WORLD);                                                                  \
    X(Alltoallv, alltoallv, out, EACH, in, own, offsets, MPI_INT, WORLD);                                             \
    X(Alltoallw, alltoallw, out, counts, (int[]){0, 32, 64}, integers, in, own, (int[]){0, 32, 64}, integers, WORLD); \
    X(Reduce_scatter, reduce_scatter, out, in, counts, MPI_INT, MPI_SUM, WORLD);                                      \
    X(Reduce_scatter_block, reduce_scatter_block, out, in, TWO, MPI_SUM, WORLD);                                      \
    X(Scan, scan, out, in, TWO, MPI_SUM, WORLD);                                                                      \
    X(Exscan, exscan, out, in, TWO, MPI_SUM, WORLD);                                                                  \
    X(Neighbor_allgather, neighbor_allgather, out, TWO, in, TWO, line);                                               \
    X(Neighbor_allgatherv, neighbor_allgatherv, out, OWN, in, (int[]){rank, rank + 2}, offsets, MPI_INT, line);       \
    X(Neighbor_alltoall, neighbor_alltoall, out, TWO, in, TWO, line);                                                 \
    X(Neighbor_alltoallv, neighbor_alltoallv, out, EACH, in, (int[]){2, 1}, offsets, MPI_INT, line);                  \
    X(Neighbor_alltoallw, neighbor_alltoallw, out, counts, byte_offsets, integers, in, (int[]){2, 1}, byte_offsets,   \
      integers, line)

#define CALL(name, lower_name, ...) MPI_##name(__VA_ARGS__)
#define CALL_AND_WAIT(name, lower_name, ...) MPI_I##lower_name(__VA_ARGS__, &request), MPI_Wait(&request, IGNORE)
#define START(name, lower_name, ...) PERSISTENT(name)(__VA_ARGS__, MPI_INFO_NULL, &request), start(#name)

static void blocking(MPI_Comm line)
{
    OPERATIONS(CALL);
}

static void immediate(MPI_Comm line)
{
    OPERATIONS(CALL_AND_WAIT);
}

/* MPICH 4.0 fails when some of the others are started again. */
UNMEASURED void start(const char *name)
{
    for (int round = 0; round < (strcmp(name, "Allreduce") == 0 ? 2 : 1); round++) {
        MPI_Start(&request);
        MPI_Wait(&request, IGNORE);
    }
    MPI_Request_free(&request);
}

static void persistent(MPI_Comm line)
{
    OPERATIONS(START);
}

/* Arguments without meaning are invalid, and must not be looked at. */
#define UNUSED 5, MPI_DATATYPE_NULL
#define ALL_UNUSED NULL, NULL, MPI_DATATYPE_NULL

static void in_place(void)
{
    if (rank == 1) {
        MPI_Scatter(out, TWO, MPI_IN_PLACE, UNUSED, 1, WORLD);
        MPI_Scatterv(out, EACH, MPI_IN_PLACE, UNUSED, 1, WORLD);
        MPI_Reduce(MPI_IN_PLACE, in, TWO, MPI_SUM, 1, WORLD);
        MPI_Gatherv(MPI_IN_PLACE, UNUSED, in, EACH, 1, WORLD);
    } else {
        MPI_Scatter(NULL, UNUSED, in, TWO, 1, WORLD);
        MPI_Scatterv(NULL, ALL_UNUSED, in, OWN, 1, WORLD);
        MPI_Reduce(out, NULL, TWO, MPI_SUM, 1, WORLD);
        MPI_Gatherv(out, OWN, NULL, ALL_UNUSED, 1, WORLD);
    }
    MPI_Allreduce(MPI_IN_PLACE, in, TWO, MPI_SUM, WORLD);
    MPI_Allgatherv(MPI_IN_PLACE, UNUSED, in, EACH, WORLD);
    MPI_Alltoall(MPI_IN_PLACE, UNUSED, in, TWO, WORLD);
    MPI_Alltoallv(MPI_IN_PLACE, ALL_UNUSED, in, (int[]){2, 2, 2}, offsets, MPI_INT, WORLD);
    MPI_Reduce_scatter(MPI_IN_PLACE, in, counts, MPI_INT, MPI_SUM, WORLD);
    MPI_Scan(MPI_IN_PLACE, in, TWO, MPI_SUM, WORLD);
}

/* Rank 0 sends to both others. */
static void graphs(void)
{
    MPI_Comm star;
    MPI_Dist_graph_create_adjacent(WORLD, rank != 0, (int[]){0}, counts, rank ? 0 : 2, counts, counts, MPI_INFO_NULL, 0,
                                   &star);
    MPI_Neighbor_alltoall(out, TWO, in, TWO, star);
    MPI_Comm_free(&star);
    MPI_Graph_create(WORLD, 3, (int[]){2, 3, 4}, (int[]){1, 2, 0, 0}, 0, &star);
    MPI_Neighbor_allgather(out, TWO, in, TWO, star);
    MPI_Comm_free(&star);
}

/* Ranks 0 and 1 face rank 2. */
static void between_groups(void)
{
    MPI_Comm side, inter, copy, merged;
    MPI_Comm_split(WORLD, rank / 2, 0, &side);
    MPI_Intercomm_create(side, 0, WORLD, rank < 2 ? 2 : 0, 9, &inter);
    int root = (int[]){MPI_PROC_NULL, MPI_ROOT, 1}[rank];
    MPI_Bcast(in, TWO, root, inter);
    MPI_Gather(out, TWO, in, TWO, root, inter);
    MPI_Allreduce(out, in, TWO, MPI_SUM, inter);
    MPI_Comm_dup(inter, &copy);
    MPI_Alltoall(out, TWO, in, TWO, copy);
    if (rank == 1)
        MPI_Send(out, TWO, 0, 1, copy);
    else if (rank == 2)
        MPI_Recv(in, TWO, MPI_ANY_SOURCE, 1, copy, IGNORE);
    MPI_Intercomm_merge(inter, rank < 2, &merged);
    MPI_Barrier(merged);
}

/* Each communicator gets a name, from one of its members only, and a barrier. */
UNMEASURED void use(MPI_Comm comm, const char *name)
{
    if (comm == MPI_COMM_NULL)
        return;
    int own_rank;
    MPI_Comm_rank(comm, &own_rank);
    if (own_rank == 0)
        MPI_Comm_set_name(comm, name);
    MPI_Barrier(comm);
    MPI_Comm_free(&comm);
}

static void communicators(void)
{
    MPI_Comm comm;
    MPI_Group all, pair;
    MPI_Comm_group(WORLD, &all);
    MPI_Group_incl(all, 2, (int[]){2, 0}, &pair);
    MPI_Comm_dup(WORLD, &comm);
    use(comm, "dup");
    MPI_Comm_idup(WORLD, &comm, &request);
    MPI_Wait(&request, IGNORE);
    use(comm, "idup");
    MPI_Comm_split(WORLD, rank ? 0 : MPI_UNDEFINED, -rank, &comm);
    use(comm, "split");
    MPI_Comm_create(WORLD, pair, &comm);
    use(comm, "create");
    for (int round = 0; round < 2 && rank != 1; round++) {
        MPI_Comm_create_group(WORLD, pair, 7, &comm);
        use(comm, round ? "create_group again" : "create_group");
    }
    MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comm);
    use(comm, "split_type");
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    find_rank();
    own[0] = own[1] = own[2] = rank + 1;
    MPI_Comm grid, line;
    MPI_Cart_create(WORLD, 2, (int[]){1, 3}, (int[]){1, 0}, 0, &grid);
    MPI_Cart_sub(grid, (int[]){0, 1}, &line);
    MPI_Comm_set_name(line, "line");
    blocking(line);
    immediate(line);
    persistent(line);
    in_place();
    graphs();
    between_groups();
    communicators();
    return MPI_Finalize();
}
