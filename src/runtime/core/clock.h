/* The process's clock: the cycle counter where it is invariant, else CLOCK_MONOTONIC. */
#pragma once

#include <time.h>

#include "machine/processor.h"
#include "model/settings.h"
#include "runtime/core/api.h"

void clock_start(enum timer wanted);
bool clock_is_cycle_counter(void);

enum { NANOSECONDS_PER_SECOND = 1000000000 };

/* The kernel's own clock_gettime. Unlike whatever may stand in for the C library's, it leaves vector registers alone.
 */
extern int (*kernel_clock_gettime)(clockid_t clock, struct timespec *time) RUNTIME_API(kernel_clock_gettime);

ALWAYS_INLINE uint64_t read_nanoseconds(clockid_t clock)
{
    struct timespec now;
    kernel_clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)now.tv_nsec;
}

ALWAYS_INLINE uint64_t read_system_clock(void)
{
    return read_nanoseconds(CLOCK_MONOTONIC);
}

uint64_t clock_now(void);

/* The process's clock and CLOCK_MONOTONIC at one instant. */
struct clock_reading {
    uint64_t ticks, nanoseconds;
};

struct clock_reading read_both_clocks(void);

/* Measured over the whole time since clock_start, so that start-up need not wait for a calibration. */
uint64_t clock_ticks_per_second(void);

/* When clock_start was called, in nanoseconds since 1970. */
uint64_t clock_start_date(void);

/* Equal in processes that read the same clock. */
uint64_t clock_identity(void);
