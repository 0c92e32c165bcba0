/* The events for which a trace has no record with all that plug-ins are told. */
#include <errno.h>
#include <string.h>

#include "runtime/adapters/substrates/handles.h"
#include "runtime/core/allocations.h"
#include "runtime/core/spin_lock.h"

static void deliver_metric(struct SCOREP_Location *location, uint64_t time, uint32_t metric, enum value_type type,
                           union value value)
{
    bool is_series = location->recorder->holds_only_metrics;
    SCOREP_SamplingSetHandle set = metric_set_handle(metric, is_series ? SCOREP_METRIC_OCCURRENCE_ASYNCHRONOUS
                                                                       : SCOREP_METRIC_OCCURRENCE_SYNCHRONOUS);
    if (!set)
        return;
    if (is_series) {
        DELIVER(WRITE_POST_MORTEM_METRICS, WriteMetrics, set, &value.count);
    } else if (type == VALUE_DOUBLE) {
        DELIVER(TRIGGER_COUNTER_DOUBLE, TriggerCounterDouble, set, value.real);
    } else if (type == VALUE_INT64) {
        DELIVER(TRIGGER_COUNTER_INT64, TriggerCounterInt64, set, value.signed_count);
    } else {
        DELIVER(TRIGGER_COUNTER_UINT64, TriggerCounterUint64, set, value.count);
    }
}

void forward_metric(struct recorder *recorder, uint64_t time, uint32_t metric, enum value_type type, union value value)
{
    int saved_errno = errno;
    struct SCOREP_Location *location = location_at(recorder, &time);
    if (location)
        deliver_metric(location, time, metric, type, value);
    errno = saved_errno;
}

void forward_rewind(struct recorder *recorder, const struct measured_region *region, bool enters, bool discards)
{
    int saved_errno = errno;
    uint64_t time = recorder_now(recorder);
    struct SCOREP_Location *location = location_at(recorder, &time);
    if (location && enters) {
        DELIVER(ENTER_REWIND_REGION, EnterRewindRegion, region_handle(region));
    } else if (location) {
        DELIVER(EXIT_REWIND_REGION, ExitRewindRegion, region_handle(region), discards);
    }
    errno = saved_errno;
}

static struct spin_lock block_data_lock;
static void **unused_block_data; /* linked by their first places */

static bool is_memory_tracked(void)
{
    for_each_substrate (each)
        for (int event = SCOREP_EVENT_TRACK_ALLOC; event <= SCOREP_EVENT_TRACK_FREE; event++)
            if (each->events[event])
                return true;
    return false;
}

void **new_block_data(void)
{
    static struct arena arena;
    if (!is_memory_tracked())
        return NULL;
    size_t size = substrate_count * sizeof(void *);
    spin_lock(&block_data_lock);
    void **data = unused_block_data;
    if (data)
        unused_block_data = *data;
    else
        data = arena_allocate(&arena, size);
    spin_unlock(&block_data_lock);
    return data ? memset(data, 0, size) : NULL;
}

static void free_block_data(void **data)
{
    spin_lock(&block_data_lock);
    *data = unused_block_data;
    unused_block_data = data;
    spin_unlock(&block_data_lock);
}

void forward_memory_change(struct recorder *recorder, uint64_t time, const struct allocation *released,
                           const struct allocation *added, uint64_t held_of_kind, uint64_t held_by_process)
{
    int saved_errno = errno;
    struct SCOREP_Location *location = location_at(recorder, &time);
    void **old_data = released->substrate_data, **data = added->substrate_data;
    if (location && old_data && data) {
        DELIVER(TRACK_REALLOC, TrackRealloc, released->address, released->size, old_data, added->address, added->size,
                data, held_of_kind, held_by_process);
    } else if (location && data) {
        DELIVER(TRACK_ALLOC, TrackAlloc, added->address, added->size, data, held_of_kind, held_by_process);
    } else if (location && old_data) {
        DELIVER(TRACK_FREE, TrackFree, released->address, released->size, old_data, held_of_kind, held_by_process);
    }
    if (old_data)
        free_block_data(old_data);
    errno = saved_errno;
}
