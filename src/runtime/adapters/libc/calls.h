/* Library calls as regions. The recorder is free while the real function runs, which may block, throw or be cancelled.
 */
#pragma once

#include <errno.h>

#include "runtime/adapters/libc/redirection.h"

/* The recorder, acquired; NULL if the call is not recorded. A thread that has had no event yet is some library's own,
 * and calls inside MPI or inside another recorded call are not the program's. */
ALWAYS_INLINE struct recorder *enter_library_call(const struct library_function *function, const uintptr_t *slot,
                                                  uint64_t *time)
{
    struct recorder *recorder = state_of(current_recorder) == RECORDER_FREE ? recorder_acquire() : NULL;
    if (!recorder)
        return NULL;
    settle_frames(recorder, slot);
    struct node *caller = recorder->top->node;
    enum paradigm paradigm = caller->region->region.paradigm;
    if (likely(paradigm != PARADIGM_NONE && paradigm != PARADIGM_MPI)) {
        struct node *node = child_for_region(recorder, caller, function->region);
        if (likely(enter_node(recorder, node, slot, *time = recorder_now(recorder))))
            return recorder;
    }
    recorder_release(recorder);
    return NULL;
}
