/* Critical sections, ordered blocks, atomics and locks, for both runtimes. */
#pragma once

#include "runtime/adapters/openmp/constructs.h"
#include "runtime/core/process.h"

/* Inside the construct, once the thread may go on. `lock` is 0 if the trace needs no lock events. */
void block_begins(const uintptr_t *slot, uintptr_t block_key, uintptr_t lock);

/* Ends the block and the construct around it. */
void block_ends(const uintptr_t *slot, enum role block, enum role construct, uintptr_t lock);

enum lock_change { LOCK_UNCHANGED, LOCK_ACQUIRED, LOCK_RELEASED, LOCK_DESTROYED };

/* Returns the time. With unwinding, the callers must have their frames by then. */
ALWAYS_INLINE uint64_t lock_call_begins(const uintptr_t *slot)
{
    struct recorder *recorder = unlikely(process.settings.unwinding) ? acquire_settled(slot) : NULL;
    if (recorder)
        recorder_release(recorder);
    return read_clock(process.mode);
}

/* One call of a lock function, from `began_at` until now; 0 for one that is taken to be instant. */
void lock_function_called(const uintptr_t *slot, enum construct function, uintptr_t lock, enum lock_change change,
                          uint64_t began_at);
