/* Collective operations, and the bytes that each rank sends and receives in them. What a rank sends to itself counts,
 * unless it stays in place. Sizes are worked out only after the call has succeeded. */
#pragma once

#include "runtime/adapters/mpi/communicators.h"
#include "runtime/adapters/mpi/sizes.h"

struct collective {
    enum collective_operation operation;
    uint32_t root;
    uint64_t sent, received;
};

/* One side's data, with a block for each peer. */
struct blocks {
    MPI_Count count;
    MPI_Datatype type;
    const void *counts; /* or NULL, if all have `count` */
    bool counts_are_large;
    const MPI_Datatype *types; /* or NULL, if all have `type` */
};

#define SAME(count, type) (&(struct blocks){count, type})
#define EACH(counts, type) (&(struct blocks){0, type, counts, sizeof *(counts) == sizeof(MPI_Count)})
#define TYPED(counts, types) \
    (&(struct blocks){0, MPI_DATATYPE_NULL, counts, sizeof *(counts) == sizeof(MPI_Count), types})

struct collective one_to_all(enum collective_operation operation, MPI_Comm handle, int root, const struct blocks *out,
                             const struct blocks *in, bool in_place);
struct collective all_to_one(enum collective_operation operation, MPI_Comm handle, int root, const struct blocks *out,
                             const struct blocks *in, bool in_place);
struct collective all_gather(enum collective_operation operation, MPI_Comm handle, const struct blocks *out,
                             const struct blocks *in, bool in_place);
struct collective all_to_all(enum collective_operation operation, MPI_Comm handle, const struct blocks *out,
                             const struct blocks *in, bool in_place);
struct collective reduce_scatter(enum collective_operation operation, MPI_Comm handle, const struct blocks *blocks,
                                 bool in_place);
struct collective scan(enum collective_operation operation, MPI_Comm handle, const struct blocks *blocks,
                       bool leaves_out_own);
struct collective neighbours(enum collective_operation operation, MPI_Comm handle, const struct blocks *out,
                             const struct blocks *in);

#define BARRIER ((struct collective){COLLECTIVE_BARRIER, ROOT_NONE})

ALWAYS_INLINE struct collective all_reduce(MPI_Comm handle, MPI_Count count, MPI_Datatype type, bool in_place)
{
    uint64_t bytes = (uint64_t)(find_comm(handle)->peers - in_place) * bytes_of(count, type);
    return (struct collective){COLLECTIVE_ALLREDUCE, ROOT_NONE, bytes, bytes};
}

/* Returns the id to end it with. */
ALWAYS_INLINE uint32_t record_collective_begin(const struct call *call, MPI_Comm handle)
{
    uint32_t comm_id = traced_comm_id(handle);
    if (comm_id != NO_ID)
        TRACE(call->recorder, call->begin_time, MPI_COLLECTIVE_BEGIN);
    return comm_id;
}

void trace_collective_end(const struct call *call, uint32_t comm_id, struct collective collective);

ALWAYS_INLINE void record_collective_end(const struct call *call, uint32_t comm_id, struct collective collective)
{
    add_volume(call->recorder, MEASURED_BYTES_SENT, collective.sent);
    add_volume(call->recorder, MEASURED_BYTES_RECEIVED, collective.received);
    if (comm_id != NO_ID)
        trace_collective_end(call, comm_id, collective);
}

void record_collective_request(const struct call *call, MPI_Comm handle, struct collective collective,
                               bool is_persistent, const MPI_Request *request);
