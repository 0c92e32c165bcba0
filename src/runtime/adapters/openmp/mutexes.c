#include "runtime/adapters/openmp/mutexes.h"

#include "runtime/core/locks.h"

void block_begins(const uintptr_t *slot, uintptr_t block_key, uintptr_t lock)
{
    struct recorder *recorder = acquire_settled(slot);
    if (!recorder)
        return;
    uint64_t time = recorder_now(recorder);
    if (lock && wants_records(recorder))
        time = trace_lock_acquired(recorder, PARADIGM_OPENMP, lock, time);
    enter_construct(recorder, block_key, time);
    recorder_release(recorder);
}

void block_ends(const uintptr_t *slot, enum role block, enum role construct, uintptr_t lock)
{
    struct recorder *recorder = acquire_settled(slot);
    if (!recorder)
        return;
    uint64_t time = recorder_now(recorder);
    if (lock && wants_records(recorder))
        time = settle_release_time(recorder, lock, time);
    leave_construct(recorder, block, time);
    if (lock && wants_records(recorder))
        trace_lock_released(recorder, PARADIGM_OPENMP, lock, time);
    leave_construct(recorder, construct, time);
    recorder_release(recorder);
}

void lock_function_called(const uintptr_t *slot, enum construct function, uintptr_t lock, enum lock_change change,
                          uint64_t began_at)
{
    struct recorder *recorder = acquire_settled(slot);
    if (!recorder)
        return;
    uint64_t time = recorder_now(recorder);
    began_at = began_at ? began_at : time;
    if (change == LOCK_RELEASED && wants_records(recorder))
        began_at = settle_release_time(recorder, lock, began_at);
    bool is_entered = enter_construct(recorder, construct_key(function, 0), began_at);
    if (wants_records(recorder)) {
        if (change == LOCK_ACQUIRED)
            time = trace_lock_acquired(recorder, PARADIGM_OPENMP, lock, time);
        else if (change == LOCK_RELEASED)
            trace_lock_released(recorder, PARADIGM_OPENMP, lock, began_at);
        else if (change == LOCK_DESTROYED)
            forget_lock(lock);
    }
    if (is_entered)
        leave_top_frame(recorder, time);
    recorder_release(recorder);
}
