/* The process's clock: the cycle counter where it is invariant, else CLOCK_MONOTONIC. */
#pragma once

#include "model/settings.h"
#include "runtime/core/api.h"

void clock_start(enum timer wanted);
bool clock_is_cycle_counter(void);

ALWAYS_INLINE uint64_t read_cycle_counter(void)
{
    return __builtin_ia32_rdtsc();
}

uint64_t read_system_clock(void) RUNTIME_API(read_system_clock);
uint64_t clock_now(void);

/* Measured over the whole time since clock_start, so that start-up need not wait for a calibration. */
uint64_t clock_ticks_per_second(void);

/* When clock_start was called, in nanoseconds since 1970. */
uint64_t clock_start_date(void);

/* Equal in processes that read the same clock. */
uint64_t clock_identity(void);
