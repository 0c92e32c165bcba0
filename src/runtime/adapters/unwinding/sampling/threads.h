/* The threads that are sampled.
 *
 * No signal may reach a thread that sleeps or blocks, since that would end its system call early. So a thread's timer
 * counts only its time on a core, and the kernel sends that signal on the way back to the program. Threads that are not
 * running are looked at from outside, by a thread of our own. */
#pragma once

#include <pthread.h>

#include "runtime/adapters/unwinding/sampling/samples.h"

struct sampled_thread {
    pid_t id;
    struct recorder *const
        *recorder; /* its `current_recorder`; NULL once it has ended, and the onlooker may free this */
    struct stack_range stack;
    int timer;      /* the kernel's, or negative */
    int state_file; /* the onlooker's, or negative */
    void *signal_stack;
    struct sampled_thread *next;
};

/* A thread cannot end while the lock is held. */
extern struct sampled_thread *sampled_threads;
extern struct spin_lock sampled_threads_lock;

/* Doing it again does no harm. */
void sample_this_thread(void);

/* For a program with a signal stack of its own. That may be too small for a sample, or be given back while it is still
 * registered, since the program expects no signal then. */
void keep_samples_off_signal_stacks(void);

/* With a period of 0, threads only have their stacks noted. */
void sampling_start(uint64_t period_in_nanoseconds);
