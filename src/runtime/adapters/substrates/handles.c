#include "runtime/adapters/substrates/handles.h"

#include "base/containers.h"
#include "runtime/adapters/counters/counters.h"
#include "runtime/core/process.h"
#include "runtime/core/shelter.h"
#include "runtime/core/spin_lock.h"

enum { MOST_HANDLES = 1 << 20 };

union definition *handle_definitions;
struct spin_lock announcing;

/* By type and by our own id; read without the lock. Only the pages in use take memory. */
static _Atomic SCOREP_AnyHandle (*handles)[MOST_HANDLES];

/* Under `announcing`. */
static uint32_t handle_count, region_count;
static struct definitions distinct;
static SCOREP_RegionHandle *distinct_regions; /* growable array */
static struct string_pool source_files;
static struct arena arena;

bool handles_start(void)
{
    handles = pages_allocate(SCOREP_HANDLE_TYPE_NUM_HANDLES * sizeof *handles);
    handle_definitions = pages_allocate(MOST_HANDLES * sizeof *handle_definitions);
    return handles && handle_definitions;
}

static SCOREP_AnyHandle known_handle(SCOREP_HandleType type, uint32_t id)
{
    return id < MOST_HANDLES ? atomic_load(&handles[type][id]) : 0;
}

/* With the lock held. */
static SCOREP_AnyHandle announce(SCOREP_HandleType type, uint32_t id, union definition definition)
{
    if (id >= MOST_HANDLES || handles[type][id] || handle_count + 1 == MOST_HANDLES)
        return known_handle(type, id);
    SCOREP_AnyHandle handle = ++handle_count;
    handle_definitions[handle] = definition;
    TELL(new_definition_handle, handle, type);
    handles[type][id] = handle;
    return handle;
}

static SCOREP_AnyHandle define(SCOREP_HandleType type, uint32_t id, union definition definition)
{
    spin_lock(&announcing);
    SCOREP_AnyHandle handle = announce(type, id, definition);
    spin_unlock(&announcing);
    return handle;
}

SCOREP_AnyHandle plain_handle(SCOREP_HandleType type, uint32_t id)
{
    return known_handle(type, id) ?: define(type, id, (union definition){0});
}

static void announce_paradigm(enum paradigm paradigm)
{
    static const union definition parallel[] = {
        [PARADIGM_MPI] = {.name = "MPI", SCOREP_PARADIGM_MPI, SCOREP_PARADIGM_CLASS_MPP},
        [PARADIGM_OPENMP] = {.name = "OpenMP", SCOREP_PARADIGM_OPENMP, SCOREP_PARADIGM_CLASS_THREAD_FORK_JOIN},
        [PARADIGM_PTHREAD] = {.name = "Pthread", SCOREP_PARADIGM_PTHREAD, SCOREP_PARADIGM_CLASS_THREAD_CREATE_WAIT}};
    if (paradigm < COUNT_OF(parallel) && parallel[paradigm].name)
        announce(SCOREP_HANDLE_TYPE_PARADIGM, paradigm, parallel[paradigm]);
}

static SCOREP_RegionHandle announce_new_region(const struct measured_region *measured)
{
    SCOREP_RegionHandle handle = announce(SCOREP_HANDLE_TYPE_REGION, measured->link.id,
                                          (union definition){.region = &measured->region, region_count});
    region_count++;
    return handle;
}

/* Equal regions share a handle. One that waits for its name has been met where malloc must not be called. */
static SCOREP_RegionHandle announce_region(const struct measured_region *measured)
{
    const struct region *region = &measured->region;
    if (measured->unnamed_code)
        return announce_new_region(measured);
    uint32_t id = intern_region(&distinct, *region);
    if (id == arrlenu(distinct_regions)) {
        announce_paradigm(region->paradigm);
        if (region->file && *region->file)
            announce(SCOREP_HANDLE_TYPE_SOURCE_FILE, string_pool_id(&source_files, region->file),
                     (union definition){.name = region->file});
        SCOREP_RegionHandle handle = announce_new_region(measured);
        arrput(distinct_regions, handle);
    }
    handles[SCOREP_HANDLE_TYPE_REGION][measured->link.id] = distinct_regions[id];
    return distinct_regions[id];
}

SCOREP_RegionHandle region_handle(const struct measured_region *region)
{
    SCOREP_RegionHandle handle = known_handle(SCOREP_HANDLE_TYPE_REGION, region->link.id);
    if (likely(handle) || region->link.id >= MOST_HANDLES)
        return handle;
    struct shelter shelter;
    shelter_enter(&shelter);
    spin_lock(&announcing);
    handle = known_handle(SCOREP_HANDLE_TYPE_REGION, region->link.id) ?: announce_region(region);
    spin_unlock(&announcing);
    shelter_leave(&shelter);
    return handle;
}

SCOREP_StringHandle string_handle(uint32_t id)
{
    SCOREP_StringHandle handle = known_handle(SCOREP_HANDLE_TYPE_STRING, id);
    if (handle)
        return handle;
    lock_process();
    const char *text = process.event_strings.entries[id].key;
    unlock_process();
    return define(SCOREP_HANDLE_TYPE_STRING, id, (union definition){.name = text});
}

SCOREP_ParameterHandle parameter_handle(uint32_t id)
{
    static const SCOREP_ParameterType types[] = {[PARAMETER_STRING] = SCOREP_PARAMETER_STRING,
                                                 [PARAMETER_INT64] = SCOREP_PARAMETER_INT64,
                                                 [PARAMETER_UINT64] = SCOREP_PARAMETER_UINT64};
    SCOREP_ParameterHandle handle = known_handle(SCOREP_HANDLE_TYPE_PARAMETER, id);
    if (handle)
        return handle;
    lock_process();
    struct shared_object parameter = process.definitions.objects[OBJECT_PARAMETER][id];
    unlock_process();
    return define(SCOREP_HANDLE_TYPE_PARAMETER, id,
                  (union definition){.name = parameter.name, types[parameter.serial]});
}

/* The set of the counters has the id 0, and that of a single metric the metric's plus one. */
SCOREP_SamplingSetHandle metric_set_handle(uint32_t metric, SCOREP_MetricOccurrence occurrence)
{
    SCOREP_SamplingSetHandle handle = known_handle(SCOREP_HANDLE_TYPE_SAMPLING_SET, metric + 1);
    if (handle)
        return handle;
    spin_lock(&announcing);
    SCOREP_MetricHandle *member = arena_allocate(&arena, sizeof *member);
    for_each_linked (struct defined_metric, defined, &all_metrics)
        if (member && defined->link.id == metric)
            *member = announce(SCOREP_HANDLE_TYPE_METRIC, metric, (union definition){.metric = &defined->custom});
    if (member && *member)
        handle =
            announce(SCOREP_HANDLE_TYPE_SAMPLING_SET, metric + 1, (union definition){.set = {member, 1, occurrence}});
    spin_unlock(&announcing);
    return handle;
}

SCOREP_SamplingSetHandle counter_set_handle(void)
{
    static SCOREP_MetricHandle members[MOST_COUNTERS];
    uint32_t count;
    const struct counter *counters = all_counters(&count);
    SCOREP_SamplingSetHandle handle = known_handle(SCOREP_HANDLE_TYPE_SAMPLING_SET, 0);
    if (handle || count == 0)
        return handle;
    for (uint32_t i = 0; i < count; i++)
        members[i] =
            define(SCOREP_HANDLE_TYPE_METRIC, counters[i].metric, (union definition){.metric = &counters[i].custom});
    return define(SCOREP_HANDLE_TYPE_SAMPLING_SET, 0,
                  (union definition){.set = {members, count, SCOREP_METRIC_OCCURRENCE_SYNCHRONOUS_STRICT}});
}
