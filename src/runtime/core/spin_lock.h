/* A lock that is not a Pthread mutex, since those are measured. A zeroed one is free. */
#pragma once

#include <sched.h>
#include <stdatomic.h>

#include "base/compiler.h"

struct spin_lock {
    atomic_bool is_held;
};

static inline void spin_lock(struct spin_lock *lock)
{
    for (unsigned tries = 0; unlikely(atomic_exchange_explicit(&lock->is_held, true, memory_order_acquire));)
        while (atomic_load_explicit(&lock->is_held, memory_order_relaxed))
            if (++tries > 100)
                sched_yield();
}

static inline void spin_unlock(struct spin_lock *lock)
{
    atomic_store_explicit(&lock->is_held, false, memory_order_release);
}
