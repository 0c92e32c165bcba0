/* Call paths from the stack instead of from the compiler's hooks, and samples between events. The adapter `unwinding`
 * defines all of this. A recorder that uses it has DETOUR_UNWINDS for good. */
#pragma once

#include "base/error.h"
#include "runtime/core/recorder.h"

ALWAYS_INLINE bool is_unwinding(const struct recorder *recorder)
{
    return detours_of(recorder) & DETOUR_UNWINDS;
}

/* Before the first recorder is made. Fails on a setting that cannot be used, and may switch unwinding off. */
bool unwinding_prepare(struct error *error);

/* On the main thread, once it has its recorder. */
void unwinding_start(void);

/* The period; 0 without sampling. */
uint64_t sampling_nanoseconds(void);

/* The nanoseconds that samples and names have cost so far, on all threads. */
extern _Atomic uint64_t sampling_overhead;

/* How many functions the recorder's events have found on the stack. */
uint64_t count_unwound_steps(const struct recorder *recorder);

/* When the calling thread begins to record with it. Doing it again does no harm. */
void begin_unwinding(struct recorder *recorder);

/* Before an event, or the return of a call, whose return address is in `slot`: records the samples since the last
 * event, and makes the frames those of the stack. */
void follow_stack(struct recorder *recorder, const uintptr_t *slot, bool is_returning);

/* Records the samples up to that time, and leaves the frames that unwinding has put on top. */
void leave_unwound_frames(struct recorder *recorder, uint64_t time);
