#include "analysis/call_paths.h"

#include <string.h>

#include "base/files.h"
#include "model/device_names.h"
#include "transport/reduction.h"

static const struct region artificial_regions[ARTIFICIAL_COUNT] = {
    [ARTIFICIAL_FLUSH] = {BUFFER_FLUSH_REGION, .paradigm = PARADIGM_MEASUREMENT},
    [ARTIFICIAL_OFF] = {MEASUREMENT_OFF_REGION, .paradigm = PARADIGM_USER},
    [ARTIFICIAL_THREADS] = {THREADS_REGION, .paradigm = PARADIGM_PTHREAD},
    [ARTIFICIAL_TASKS] = {TASKS_REGION, .paradigm = PARADIGM_OPENMP},
    [ARTIFICIAL_KERNELS] = {KERNELS_REGION, .paradigm = PARADIGM_UNKNOWN},
    [ARTIFICIAL_UNINSTRUMENTED] = {"UNINSTRUMENTED", .paradigm = PARADIGM_UNKNOWN},
    [ARTIFICIAL_UNDEFINED] = {"UNKNOWN", .paradigm = PARADIGM_UNKNOWN},
    [ARTIFICIAL_DEVICE_IDLE] = {DEVICE_IDLE_REGION},
    [ARTIFICIAL_COPY_IN] = {"COPY TO DEVICE", .role = ROLE_DATA_TRANSFER},
    [ARTIFICIAL_COPY_OUT] = {"COPY FROM DEVICE", .role = ROLE_DATA_TRANSFER},
};

static uint32_t find_or_add_artificial(struct definitions *definitions, struct region wanted)
{
    wanted.role = wanted.role ?: ROLE_ARTIFICIAL;
    for_each (region, definitions->regions)
        if (region->role == wanted.role && strcmp(region->name, wanted.name) == 0)
            return (uint32_t)(region - definitions->regions);
    wanted.mangled_name = wanted.name;
    return add_region(definitions, wanted);
}

void prepare_regions(struct analysis *analysis)
{
    struct definitions *definitions = &analysis->trace.definitions;
    for_each (location, definitions->locations)
        analysis->has_streams |= location->type == LOCATION_STREAM;
    analysis->region_kinds = classify_all_regions(definitions->regions, analysis->has_streams);
    for (size_t i = 0; i < (analysis->has_streams ? ARTIFICIAL_COUNT : FIRST_DEVICE_ARTIFICIAL); i++)
        analysis->artificial[i] = find_or_add_artificial(definitions, artificial_regions[i]);
    while (arrlen(analysis->region_kinds) < arrlen(definitions->regions))
        arrput(analysis->region_kinds, KIND_PLAIN);
    analysis->region_kinds[analysis->artificial[ARTIFICIAL_FLUSH]] = KIND_MEASUREMENT;
    analysis->region_kinds[analysis->artificial[ARTIFICIAL_TASKS]] = KIND_TASKS;
    if (analysis->has_streams)
        analysis->region_kinds[analysis->artificial[ARTIFICIAL_DEVICE_IDLE]] = KIND_DEVICE_IDLE;
}

/* A location that does not name a program belongs to its rank's, or else to the first in the trace. */
struct first_program {
    uint32_t name, argument_count;
};

static void keep_first_program(void *own, const void *other, size_t size)
{
    if (((struct first_program *)own)->name == NO_ID)
        memcpy(own, other, size);
}

static struct first_program find_first_program(const struct analysis *analysis)
{
    struct first_program first = {NO_ID, 0};
    for_each_timeline (timeline, analysis)
        keep_first_program(&first, &(struct first_program){timeline->program, timeline->argument_count}, sizeof first);
    transport_combine(analysis->transport, &first, sizeof first, keep_first_program);
    return first;
}

static bool has_time_outside_regions(const struct timeline *timeline)
{
    for (size_t i = 1; i < arrlenu(timeline->slices); i++)
        if (timeline->slices[i].path == ROOT_PATH)
            return true;
    for (size_t metric = 0; metric < METRIC_COUNT; metric++)
        if (row_value(find_row(timeline, metric), ROOT_PATH) != 0)
            return true;
    for_each (row, timeline->counter_rows)
        if (row_value(row->values, ROOT_PATH) != 0)
            return true;
    return false;
}

/* Until the trees are merged, a program stands as the number of regions plus the index of its name. Without a
 * program, the outermost regions are roots, as they are in the profiles of such runs. */
static void merge_timeline(struct analysis *analysis, struct timeline *timeline, uint32_t first_program)
{
    uint32_t program = timeline->program;
    if (program == NO_ID)
        program = timeline_of(analysis, analysis->circles.leaders[timeline->location])->program;
    if (program == NO_ID)
        program = first_program;
    uint32_t root = NO_ID;
    if (program != NO_ID)
        root = call_tree_child(&analysis->tree, NO_ID, (uint32_t)arrlenu(analysis->region_kinds) + program);
    timeline->paths[ROOT_PATH].global_id = root;
    for (size_t id = 1; id < arrlenu(timeline->paths); id++) {
        struct call_path path = timeline->tree.paths[id];
        bool is_left_out = root == NO_ID && path.region == analysis->artificial[ARTIFICIAL_KERNELS];
        timeline->paths[id].global_id =
            is_left_out ? NO_ID : call_tree_child(&analysis->tree, timeline->paths[path.parent].global_id, path.region);
    }
    if (root == NO_ID && has_time_outside_regions(timeline))
        timeline->paths[ROOT_PATH].global_id =
            call_tree_child(&analysis->tree, NO_ID, analysis->artificial[ARTIFICIAL_UNINSTRUMENTED]);
}

/* Returns the id in `tree` of each of the paths, to be freed. */
static uint32_t *merge_paths(struct call_tree *tree, const struct call_path *paths, size_t count)
{
    uint32_t *ids = allocate(count, sizeof *ids);
    for (size_t i = 0; i < count; i++)
        ids[i] = call_tree_child(tree, paths[i].parent == NO_ID ? NO_ID : ids[paths[i].parent], paths[i].region);
    return ids;
}

static void merge_processes(struct analysis *analysis)
{
    const struct transport *transport = analysis->transport;
    struct call_tree own = analysis->tree;
    size_t own_count = arrlenu(own.paths), size;
    for (unsigned i = 0; tree_child(transport, i) != NO_ID; i++) {
        struct call_path *paths = transport->receive(tree_child(transport, i), &size);
        free(merge_paths(&own, paths, size / sizeof *paths));
        free(paths);
    }
    size = arrlenu(own.paths) * sizeof *own.paths;
    if (transport->rank)
        transport->send(tree_parent(transport), own.paths, size);
    struct call_path *all = transport_broadcast(transport, own.paths, &size);
    analysis->tree = (struct call_tree){0};
    free(merge_paths(&analysis->tree, all, size / sizeof *all));
    uint32_t *ids = merge_paths(&analysis->tree, own.paths, own_count);
    for_each_timeline (timeline, analysis)
        for_each (path, timeline->paths)
            if (path->global_id != NO_ID)
                path->global_id = ids[path->global_id];
    free(ids);
    free(all);
    call_tree_free(&own);
}

static void define_programs(struct analysis *analysis, struct first_program first)
{
    uint32_t region_count = (uint32_t)arrlenu(analysis->region_kinds);
    for_each (path, analysis->tree.paths) {
        if (path->region < region_count)
            continue;
        uint32_t name = path->region - region_count;
        struct region region = {base_name(analysis->trace.strings[name]), analysis->trace.strings[name],
                                .paradigm = PARADIGM_MEASUREMENT, .role = ROLE_ARTIFICIAL,

                                .argument_count = name == first.name ? first.argument_count : 0};
        path->region = add_region(&analysis->trace.definitions, region);
        arrput(analysis->region_kinds, KIND_PLAIN);
    }
}

void unify_call_paths(struct analysis *analysis)
{
    struct first_program first = find_first_program(analysis);
    for_each_timeline (timeline, analysis)
        merge_timeline(analysis, timeline, first.name);
    if (analysis->transport->size > 1)
        merge_processes(analysis);
    /* A profile has at least one call path. */
    if (arrlen(analysis->tree.paths) == 0)
        call_tree_add(&analysis->tree, NO_ID, analysis->artificial[ARTIFICIAL_UNINSTRUMENTED]);
    define_programs(analysis, first);
    id_map_free(&analysis->tree.children);
}
