/* Lock events for the trace: each lock gets an id, and its acquisitions are counted. Callers check wants_records. */
#pragma once

#include "runtime/core/recorder.h"

/* Both may be called for each level of a recursive lock; only the outermost shows. Returns the event's time,
 * which is not before a settled release. */
uint64_t trace_lock_acquired(struct recorder *recorder, enum paradigm paradigm, uintptr_t address, uint64_t time)
    RUNTIME_API(trace_lock_acquired);

/* Does nothing for a lock that this thread was not seen to acquire. */
void trace_lock_released(struct recorder *recorder, enum paradigm paradigm, uintptr_t address, uint64_t time)
    RUNTIME_API(trace_lock_released);

/* Whether this thread was seen to acquire the lock, and still holds it. */
bool is_lock_traced(const struct recorder *recorder, uintptr_t address) RUNTIME_API(is_lock_traced);

/* Precedes each release of an OpenMP lock, which may be reported late. Returns a time up to `time` that is not after
 * the next thread's acquisition. */
uint64_t settle_release_time(const struct recorder *recorder, uintptr_t address, uint64_t time)
    RUNTIME_API(settle_release_time);

/* Its address may now become another lock's. */
void forget_lock(uintptr_t address) RUNTIME_API(forget_lock);
