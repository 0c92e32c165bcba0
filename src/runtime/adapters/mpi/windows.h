/* One-sided communication. Windows are followed only in a trace; a profile needs just the bytes. */
#pragma once

#include <otf2/otf2.h>

#include "runtime/adapters/mpi/sizes.h"

struct window;

enum epoch { EPOCH_ACCESS, EPOCH_EXPOSURE };

/* No rank is this low, not even MPI_PROC_NULL. */
#define ALL_TARGETS INT32_MIN

struct access {
    enum record record;
    uint64_t sent, received;
    OTF2_RmaAtomicType atomic_type;
};

static inline struct access put(MPI_Count count, MPI_Datatype type)
{
    return (struct access){RECORD_RMA_PUT, .sent = bytes_of(count, type)};
}

static inline struct access get(MPI_Count count, MPI_Datatype type)
{
    return (struct access){RECORD_RMA_GET, .received = bytes_of(count, type)};
}

static inline struct access accumulate(MPI_Count count, MPI_Datatype type)
{
    return (struct access){RECORD_RMA_ATOMIC, bytes_of(count, type), 0, OTF2_RMA_ATOMIC_TYPE_ACCUMULATE};
}

static inline struct access fetch_and_apply(MPI_Op operation, MPI_Count count, MPI_Datatype type, MPI_Count in_count,
                                            MPI_Datatype in_type)
{
    return (struct access){RECORD_RMA_ATOMIC, operation == MPI_NO_OP ? 0 : bytes_of(count, type),
                           bytes_of(in_count, in_type), OTF2_RMA_ATOMIC_TYPE_FETCH_AND_ACCUMULATE};
}

/* The value to compare with travels too. */
static inline struct access compare_and_swap(MPI_Datatype type)
{
    return (struct access){RECORD_RMA_ATOMIC, bytes_of(2, type), bytes_of(1, type),
                           OTF2_RMA_ATOMIC_TYPE_COMPARE_AND_SWAP};
}

/* NULL if it is not traced. */
struct window *find_window(MPI_Win handle);

void window_created(const struct call *call, MPI_Comm comm, MPI_Win handle, enum collective_operation operation);
void window_freed(const struct call *call, struct window *window);

/* `request` is NULL unless the operation has one. */
void record_access(const struct call *call, MPI_Win handle, int target, struct access access,
                   const MPI_Request *request);

void record_fence(const struct call *call, MPI_Win handle);
void record_epoch_begin(const struct call *call, MPI_Win handle, enum epoch epoch, MPI_Group group);
void record_epoch_end(const struct call *call, MPI_Win handle, enum epoch epoch);
void record_lock(const struct call *call, MPI_Win handle, int target, bool is_shared);
void record_unlock(const struct call *call, MPI_Win handle, int target);
void record_flush(const struct call *call, MPI_Win handle, int target, bool completes_at_target);
void record_memory_sync(const struct call *call, MPI_Win handle);
