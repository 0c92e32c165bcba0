#include "runtime/adapters/mpi/collectives.h"

#include "runtime/adapters/mpi/completion.h"

static uint64_t block_bytes(const struct blocks *blocks, int index)
{
    MPI_Count count = blocks->count;
    if (blocks->counts)
        count = blocks->counts_are_large ? ((const MPI_Count *)blocks->counts)[index]
                                         : ((const int *)blocks->counts)[index];
    return bytes_of(count, blocks->types ? blocks->types[index] : blocks->type);
}

static uint64_t total_bytes(const struct blocks *blocks, int count)
{
    if (!blocks->counts)
        return count > 0 ? (uint64_t)count * block_bytes(blocks, 0) : 0;
    uint64_t total = 0;
    for (int i = 0; i < count; i++)
        total += block_bytes(blocks, i);
    return total;
}

struct collective one_to_all(enum collective_operation operation, MPI_Comm handle, int root, const struct blocks *out,
                             const struct blocks *in, bool in_place)
{
    const struct comm *comm = find_comm(handle);
    if (comm->is_inter && root == MPI_PROC_NULL)
        return (struct collective){operation, ROOT_THIS_GROUP};
    if (comm->is_inter && root == MPI_ROOT)
        return (struct collective){operation, ROOT_SELF, .sent = total_bytes(out, comm->peers)};
    if (comm->is_inter || root != comm->rank)
        return (struct collective){operation, (uint32_t)root, .received = block_bytes(in, 0)};
    return (struct collective){operation, (uint32_t)root,
                               total_bytes(out, comm->size) - (in_place ? block_bytes(out, root) : 0),
                               in_place ? 0 : block_bytes(in, 0)};
}

struct collective all_to_one(enum collective_operation operation, MPI_Comm handle, int root, const struct blocks *out,
                             const struct blocks *in, bool in_place)
{
    struct collective mirrored = one_to_all(operation, handle, root, in, out, in_place);
    return (struct collective){operation, mirrored.root, mirrored.received, mirrored.sent};
}

struct collective all_gather(enum collective_operation operation, MPI_Comm handle, const struct blocks *out,
                             const struct blocks *in, bool in_place)
{
    const struct comm *comm = find_comm(handle);
    uint64_t own = in_place ? block_bytes(in, comm->rank) : block_bytes(out, 0);
    return (struct collective){operation, ROOT_NONE, (uint64_t)(comm->peers - in_place) * own,
                               total_bytes(in, comm->peers) - (in_place ? own : 0)};
}

struct collective all_to_all(enum collective_operation operation, MPI_Comm handle, const struct blocks *out,
                             const struct blocks *in, bool in_place)
{
    const struct comm *comm = find_comm(handle);
    uint64_t received = total_bytes(in, comm->peers) - (in_place ? block_bytes(in, comm->rank) : 0);
    return (struct collective){operation, ROOT_NONE, in_place ? received : total_bytes(out, comm->peers), received};
}

struct collective reduce_scatter(enum collective_operation operation, MPI_Comm handle, const struct blocks *blocks,
                                 bool in_place)
{
    const struct comm *comm = find_comm(handle);
    uint64_t own = block_bytes(blocks, comm->rank);
    return (struct collective){operation, ROOT_NONE, total_bytes(blocks, comm->size) - (in_place ? own : 0),
                               (uint64_t)(comm->peers - in_place) * own};
}

struct collective scan(enum collective_operation operation, MPI_Comm handle, const struct blocks *blocks,
                       bool leaves_out_own)
{
    const struct comm *comm = find_comm(handle);
    return (struct collective){operation, ROOT_NONE, total_bytes(blocks, comm->size - comm->rank - leaves_out_own),
                               total_bytes(blocks, comm->rank + 1 - leaves_out_own)};
}

/* In each dimension the neighbour before comes first; at an open edge there is none. */
static void add_grid_neighbours(MPI_Comm handle, const struct blocks *out, const struct blocks *in,
                                struct collective *collective)
{
    int dimensions = 0, peers[2];
    PMPI_Cartdim_get(handle, &dimensions);
    for (int i = 0; i < 2 * dimensions; i++) {
        if (i % 2 == 0)
            PMPI_Cart_shift(handle, i / 2, 1, &peers[0], &peers[1]);
        if (peers[i % 2] != MPI_PROC_NULL) {
            collective->sent += block_bytes(out, i);
            collective->received += block_bytes(in, i);
        }
    }
}

struct collective neighbours(enum collective_operation operation, MPI_Comm handle, const struct blocks *out,
                             const struct blocks *in)
{
    int topology = MPI_UNDEFINED, sources = 0, destinations = 0, is_weighted;
    PMPI_Topo_test(handle, &topology);
    if (topology == MPI_DIST_GRAPH) {
        PMPI_Dist_graph_neighbors_count(handle, &sources, &destinations, &is_weighted);
    } else if (topology == MPI_GRAPH) {
        PMPI_Graph_neighbors_count(handle, find_comm(handle)->rank, &sources);
        destinations = sources;
    }
    struct collective collective = {operation, ROOT_NONE, total_bytes(out, destinations), total_bytes(in, sources)};
    if (topology == MPI_CART)
        add_grid_neighbours(handle, out, in, &collective);
    return collective;
}

void trace_collective_end(const struct call *call, uint32_t comm_id, struct collective collective)
{
    TRACE(call->recorder, call->time, MPI_COLLECTIVE_END, collective.operation, comm_id, collective.root,
          collective.sent, collective.received);
}

void record_collective_request(const struct call *call, MPI_Comm handle, struct collective collective,
                               bool is_persistent, const MPI_Request *request)
{
    start_request(call, request,
                  &(struct request){.sent = collective.sent,
                                    .received = collective.received,
                                    .object = traced_comm_id(handle),
                                    .peer = collective.root,
                                    .tag = collective.operation,
                                    .kind = REQUEST_COLLECTIVE,
                                    .is_persistent = is_persistent});
}
