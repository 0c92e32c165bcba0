/* How many bytes a call moves. */
#pragma once

#include "runtime/adapters/mpi/call.h"

/* A slot holds a handle above a size. Predefined types are never freed, so their sizes may be kept. */
enum { TYPE_SLOTS = 64, TYPE_SIZE_BITS = 16, DERIVED_TYPE = (1 << TYPE_SIZE_BITS) - 1 };
extern _Atomic uint64_t known_types[TYPE_SLOTS];

ALWAYS_INLINE _Atomic uint64_t *type_slot(MPI_Datatype type)
{
    return &known_types[(uint32_t)HANDLE_KEY(type) * 0x9e3779b1U / (UINT32_MAX / TYPE_SLOTS + 1)];
}

bool is_predefined_type(MPI_Datatype type);
uint64_t ask_type_size(MPI_Datatype type);

/* A type that has no part in a call may be invalid, so it is not looked at when the count is 0. */
ALWAYS_INLINE uint64_t bytes_of(MPI_Count count, MPI_Datatype type)
{
    if (count <= 0)
        return 0;
    uint64_t size = atomic_load_explicit(type_slot(type), memory_order_relaxed) - (HANDLE_KEY(type) << TYPE_SIZE_BITS);
    return (uint64_t)count * (likely(size < DERIVED_TYPE) ? size : ask_type_size(type));
}

/* These fields are part of the two ABIs, and a call to ask for them would cost as much as the rest of a wrapper. */
ALWAYS_INLINE uint64_t status_bytes(const MPI_Status *status)
{
#ifdef OPEN_MPI
    return status->_ucount;
#else
    return (uint64_t)((unsigned)status->count_hi_and_cancelled >> 1) << 32 | (unsigned)status->count_lo;
#endif
}

ALWAYS_INLINE bool status_is_cancelled(const MPI_Status *status)
{
#ifdef OPEN_MPI
    return status->_cancelled;
#else
    return status->count_hi_and_cancelled & 1;
#endif
}

/* The status of an operation that took effect. That of a truncated message has no reliable size, so it gets none. */
#define RELIABLE(status, result)     \
    (likely((result) == MPI_SUCCESS) \
         ? (status)                  \
         : &(MPI_Status){.MPI_SOURCE = (status)->MPI_SOURCE, .MPI_TAG = (status)->MPI_TAG})

/* The program's status, or `own` if it wants none. */
ALWAYS_INLINE MPI_Status *usable_status(MPI_Status *status, MPI_Status *own)
{
    *own = (MPI_Status){0};
    return status == MPI_STATUS_IGNORE ? own : status;
}
