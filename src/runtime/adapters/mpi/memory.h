/* SCOREP_MPI_MEMORY_RECORDING. */
#pragma once

#include "runtime/adapters/mpi/call.h"
#include "runtime/core/allocations.h"

static inline void record_mpi_allocation(const struct call *call, const void *address, MPI_Aint size)
{
    if (process.settings.mpi_memory_recording && allocations_start(MEMORY_MPI))
        record_allocation(call->recorder, MEMORY_MPI, address, (uint64_t)size, call->time);
}
