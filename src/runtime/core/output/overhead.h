/* Estimates what the measurement costs, from counts that it keeps anyway. Async-signal-safe. */
#pragma once

#include "runtime/core/recorder.h"

/* In ticks. Times the clock for some microseconds. */
double function_call_cost(void);

/* In ticks, summed over the process's threads, which must be held or stopped. */
uint64_t estimate_overhead(void);
