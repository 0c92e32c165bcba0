/* Regions whose events the program may take back out of the trace. */
#include "base/containers.h"
#include "runtime/adapters/user/regions.h"
#include "runtime/core/process.h"

struct rewind_point {
    size_t depth; /* of its frame */
    uint64_t time;
    struct trace_buffer trace;
};

void enter_rewind_region(SCOREP_User_RegionHandle handle, const uintptr_t *slot)
{
    enter_user_region(handle, slot);
    struct recorder *recorder = handle && handle->measured ? recorder_acquire() : NULL;
    if (!recorder)
        return;
    size_t depth = (size_t)(recorder->top - recorder->frames);
    while (arrlenu(recorder->rewind_points) && arrlast(recorder->rewind_points).depth >= depth)
        (void)arrpop(recorder->rewind_points);
    if (is_tracing(recorder) && recorder->top->node->region == handle->measured)
        arrput(recorder->rewind_points, ((struct rewind_point){depth, recorder->trace.last_time, recorder->trace}));
    if (recorder->mode & MODE_FORWARDED)
        forward_rewind(recorder, handle->measured, true, false);
    recorder_release(recorder);
}

static void rewind_trace(struct recorder *recorder, struct measured_region *region)
{
    size_t depth = (size_t)(recorder->top - recorder->frames);
    while (arrlenu(recorder->rewind_points) && arrlast(recorder->rewind_points).depth > depth)
        (void)arrpop(recorder->rewind_points);
    if (arrlenu(recorder->rewind_points) == 0 || arrlast(recorder->rewind_points).depth != depth ||
        recorder->top->node->region != region)
        return;
    struct rewind_point point = arrpop(recorder->rewind_points);
    if (!trace_rewind(&recorder->trace, &point.trace)) {
        warn_of_misused_region(region,
                               "cannot be rewound, since the trace buffer was flushed in it; see SCOREP_TOTAL_MEMORY");
        return;
    }
    process.has_gaps = true;
    TRACE(recorder, point.time, MEASUREMENT_ON_OFF, RECORDING_OFF);
    TRACE(recorder, recorder_now(recorder), MEASUREMENT_ON_OFF, RECORDING_ON);
}

void leave_rewind_region(SCOREP_User_RegionHandle handle, bool discard, const uintptr_t *slot)
{
    struct recorder *recorder = handle && handle->measured ? recorder_acquire() : NULL;
    if (recorder) {
        settle_frames(recorder, slot);
        if (recorder->mode & MODE_FORWARDED)
            forward_rewind(recorder, handle->measured, false, discard);
        if (discard)
            rewind_trace(recorder, handle->measured);
        recorder_release(recorder);
    }
    leave_user_region(handle, slot);
}
