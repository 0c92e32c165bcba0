#include "runtime/core/output/overhead.h"

#include "runtime/core/process.h"
#include "runtime/core/unwinding.h"

enum { TRIES = 5, FLOORS_PER_TRY = 32 };

/* In floors, the time of two reads of the clock; see docs/performance.md. */
static const double FUNCTION_VISIT = 1.1, OTHER_VISIT = 1.5, TRACE_EVENT = 0.25, UNWOUND_STEP = 0.5;

/* The quickest of a few tries, in case one is interrupted. */
static double measure_floor(void)
{
    uint64_t shortest = UINT64_MAX;
    for (int attempt = 0; attempt < TRIES; attempt++) {
        uint64_t began_at = read_clock(process.mode), now = began_at;
        for (int i = 0; i < 2 * FLOORS_PER_TRY; i++)
            now = read_clock(process.mode);
        shortest = now - began_at < shortest ? now - began_at : shortest;
    }
    return (double)shortest / FLOORS_PER_TRY;
}

double function_call_cost(void)
{
    return measure_floor() * (FUNCTION_VISIT + (process.settings.tracing ? 2 * TRACE_EVENT : 0));
}

uint64_t estimate_overhead(void)
{
    double floors = 0;
    uint64_t timed_ticks =
        (uint64_t)((double)sampling_overhead * (double)clock_ticks_per_second() / NANOSECONDS_PER_SECOND);
    for_each_linked (struct node, node, &all_nodes) {
        /* The count of a suspended coroutine's call is one short, and may be -1. */
        double visits = (double)(int64_t)node->visits;
        if (node->region == builtin_regions.buffer_flush)
            timed_ticks += node->time;
        else if (process.settings.profiling && visits > 0)
            floors += visits * (node->region->region.paradigm == PARADIGM_COMPILER ? FUNCTION_VISIT : OTHER_VISIT);
    }
    for_each_linked (struct recorder, recorder, &all_recorders) {
        timed_ticks += recorder->overhead_ticks;
        floors += (double)count_unwound_steps(recorder) * UNWOUND_STEP;
        floors +=
            (double)recorder->trace.event_count * (TRACE_EVENT + (process.settings.profiling ? 0 : FUNCTION_VISIT / 2));
    }
    return timed_ticks + (uint64_t)(floors * measure_floor());
}
