/* For work inside the measured program that takes more than a few instructions. */
#pragma once

#include <signal.h>

#include "runtime/core/api.h"

struct shelter {
    sigset_t signal_mask;
    int cancel_state, saved_errno;
};

/* In between, the thread gets no signals but memory faults, and cannot be cancelled, and afterwards errno is what it
 * was. */
void shelter_enter(struct shelter *shelter);
void shelter_leave(const struct shelter *shelter);

/* The one lock on what the threads of a process share, held in a shelter. Its holder may call malloc, so a hook that
 * may have interrupted malloc must not take it. Nor must the child of a fork, where the holder may be gone:
 * code that has no recorder asks measurement_is_over first. */
void lock_process(void) RUNTIME_API(lock_process);
void unlock_process(void) RUNTIME_API(unlock_process);

/* Gives up after a tenth of a second, since the holder may have crashed. */
bool try_to_lock_process(void);

/* With the lock held: runs the function on a large stack. libdw needs more than a thread or coroutine may have left. */
void call_on_large_stack(void (*function)(void *), void *argument) RUNTIME_API(call_on_large_stack);
