#include "format/piece/reader.h"

#include <endian.h>
#include <inttypes.h>
#include <string.h>
#include <zlib.h>

#include "base/byte_stream.h"
#include "base/containers.h"
#include "format/piece/records.h"

enum { MAX_GROUP_SIZE = 1 << 24 };

struct merge {
    struct byte_reader in;
    struct experiment *experiment;
    struct definitions *definitions;
    struct id_mapping *mapping;
    uint32_t *processes, *locations; /* growable arrays: the experiment's ids for the piece's */
    uint64_t members_left;
    bool has_too_many_members;
    double seconds_per_tick;
    bool path_is_instance;
    uint32_t location;     /* of the last values */
    uint32_t *paths_above; /* growable array: those that get a share of the last values, as they were not visited */
};

static uint32_t take_optional(struct merge *merge, const uint32_t *ids)
{
    uint64_t reference = take_number(&merge->in);
    if (reference > arrlenu(ids))
        reject_bytes(&merge->in);
    return reference == 0 || reference > arrlenu(ids) ? NO_ID : ids[reference - 1];
}

static uint32_t take_required(struct merge *merge, const uint32_t *ids)
{
    uint32_t id = take_optional(merge, ids);
    if (id == NO_ID)
        reject_bytes(&merge->in);
    return id;
}

static void map_next(struct merge *merge, enum id_kind kind, uint32_t id)
{
    arrput(merge->mapping->ids[kind], id);
}

static void take_summary(struct merge *merge)
{
    struct run_summary summary = {0};
    summary.ticks_per_second = take_number(&merge->in);
    summary.first_time = take_number(&merge->in);
    summary.last_time = take_number(&merge->in);
    summary.start_date = take_number(&merge->in);
    summary.most_event_ids = take_number(&merge->in);
    summary.has_reused_locations = take_number(&merge->in);
    summary.has_gaps = take_number(&merge->in);
    summary.used_metrics = take_number(&merge->in);
    if (summary.ticks_per_second == 0) {
        reject_bytes(&merge->in);
        return;
    }
    merge->seconds_per_tick = 1.0 / (double)summary.ticks_per_second;
    run_summary_merge(&merge->experiment->summary, &summary);
}

static void take_costs(struct merge *merge)
{
    struct run_summary *summary = &merge->experiment->summary;
    summary->overhead_ticks += take_number(&merge->in);
    uint64_t trace_end = take_number(&merge->in);
    if (trace_end && (!summary->trace_end || trace_end < summary->trace_end))
        summary->trace_end = trace_end;
}

static void take_matched_rules(struct merge *merge)
{
    size_t count = take_number(&merge->in);
    const uint8_t *matched = take_bytes(&merge->in, count);
    for (size_t i = 0; matched && i < count; i++) {
        if (i == arrlenu(merge->experiment->matched_rules))
            arrput(merge->experiment->matched_rules, 0);
        merge->experiment->matched_rules[i] |= matched[i];
    }
}

static void take_region(struct merge *merge)
{
    struct region region = {0};
    region.begin_line = (int32_t)take_number(&merge->in);
    region.end_line = (int32_t)take_number(&merge->in);
    region.paradigm = (uint8_t)take_number(&merge->in);
    region.role = (uint8_t)take_number(&merge->in);
    region.argument_count = (uint32_t)take_number(&merge->in);
    region.name = take_text(&merge->in);
    region.mangled_name = take_text(&merge->in);
    region.file = take_text(&merge->in);
    region.description = take_text(&merge->in);
    map_next(merge, ID_REGION, intern_region(merge->definitions, region));
}

static void take_dropped(struct merge *merge)
{
    const uint32_t *regions = merge->mapping->ids[ID_REGION];
    if (arrlenu(regions))
        merge->definitions->regions[arrlast(regions)].is_dropped = true;
    else
        reject_bytes(&merge->in);
}

static void take_system_node(struct merge *merge)
{
    struct system_node node = {.parent = take_optional(merge, merge->mapping->ids[ID_SYSTEM_NODE])};
    node.name = take_text(&merge->in);
    node.class_name = take_text(&merge->in);
    map_next(merge, ID_SYSTEM_NODE, intern_system_node(merge->definitions, node));
}

static void take_process(struct merge *merge)
{
    struct process process = {.type = (uint8_t)take_number(&merge->in)};
    process.rank = (uint32_t)take_number(&merge->in);
    process.system_node = take_required(merge, merge->mapping->ids[ID_SYSTEM_NODE]);
    process.name = take_text(&merge->in);
    uint32_t id = add_process(merge->definitions, process);
    arrput(merge->processes, id);
}

static void take_location(struct merge *merge)
{
    struct location location = {.type = (uint8_t)take_number(&merge->in)};
    location.process = take_required(merge, merge->processes);
    location.index_in_process = (uint32_t)take_number(&merge->in);
    location.trace_id = take_number(&merge->in);
    location.event_count = take_number(&merge->in);
    location.name = take_text(&merge->in);
    uint32_t id = add_location(merge->definitions, location);
    arrput(merge->locations, id);
}

/* A few bytes can stand for any number of members. */
static void count_members(struct merge *merge, uint64_t count)
{
    if (count > merge->members_left) {
        merge->has_too_many_members = true;
        reject_bytes(&merge->in);
    } else {
        merge->members_left -= count;
    }
}

static void take_group(struct merge *merge)
{
    struct group group = {.paradigm = (uint8_t)take_number(&merge->in)};
    group.is_self = take_number(&merge->in);
    uint64_t size = take_number(&merge->in);
    count_members(merge, size);
    for (uint64_t left = size; left > 0 && !merge->in.failed;) {
        struct member_run run = {.first = take_number(&merge->in)};
        run.step = take_number(&merge->in);
        run.count = take_number(&merge->in);
        if (size > MAX_GROUP_SIZE || run.count > left)
            reject_bytes(&merge->in);
        else
            arrput(group.runs, run);
        left -= run.count;
    }
    map_next(merge, ID_GROUP, intern_group(merge->definitions, group));
    arrfree(group.runs);
}

static void take_communicator(struct merge *merge)
{
    struct communicator communicator = {.group = take_required(merge, merge->mapping->ids[ID_GROUP])};
    communicator.remote_group = take_optional(merge, merge->mapping->ids[ID_GROUP]);
    communicator.parent = take_optional(merge, merge->mapping->ids[ID_COMMUNICATOR]);
    communicator.serial = take_number(&merge->in);
    communicator.name = take_text(&merge->in);
    map_next(merge, ID_COMMUNICATOR, intern_communicator(merge->definitions, communicator));
}

static void take_object(struct merge *merge)
{
    uint64_t kind = take_number(&merge->in);
    const uint32_t *communicators = merge->mapping->ids[ID_COMMUNICATOR];
    struct shared_object object = {
        .communicator =
            (kind == OBJECT_WINDOW || kind == OBJECT_GRID ? take_required : take_optional)(merge, communicators)};
    object.serial = take_number(&merge->in);
    for (uint64_t left = take_number(&merge->in); left > 0 && !merge->in.failed; left--)
        arrput(object.shape, take_number(&merge->in));
    object.name = take_text(&merge->in);
    if (kind == OBJECT_GRID && !merge->in.failed) {
        const struct group *group =
            &merge->definitions->groups[merge->definitions->communicators[object.communicator].group];
        count_members(merge, member_count_of(group) * (arrlenu(object.shape) + 1));
    }
    if (kind < OBJECT_KIND_COUNT && arrlenu(object.shape) <= MAX_GRID_DIMENSIONS)
        map_next(merge, ID_FIRST_OBJECT + kind, intern_object(merge->definitions, kind, object));
    else
        reject_bytes(&merge->in);
    arrfree(object.shape);
}

static void take_metric(struct merge *merge)
{
    uint64_t type = take_number(&merge->in);
    struct custom_metric custom = {{.type = (enum value_type)type}};
    custom.metric.includes_callees = take_number(&merge->in);
    custom.source = (uint8_t)take_number(&merge->in);
    custom.mode = (uint8_t)take_number(&merge->in);
    custom.metric.unique_name = take_text(&merge->in);
    custom.metric.unit = take_text(&merge->in);
    custom.metric.description = take_text(&merge->in);
    if (type > VALUE_MAXIMUM)
        reject_bytes(&merge->in);
    else
        map_next(merge, ID_METRIC, intern_custom_metric(merge->experiment, custom));
}

static void take_path(struct merge *merge)
{
    struct call_tree *tree = &merge->experiment->profile.tree;
    uint32_t parent = take_optional(merge, merge->mapping->ids[ID_PATH]);
    uint32_t region = take_required(merge, merge->mapping->ids[ID_REGION]);
    uint64_t instance = take_number(&merge->in);
    const char *parameters = take_text(&merge->in);
    if (merge->in.failed)
        return;
    merge->path_is_instance = instance > 0;
    if (merge->path_is_instance) {
        char *name = format_text("instance=%" PRIu64, instance);
        parent = call_tree_child(tree, parent, region);
        region = intern_region(merge->definitions,
                               (struct region){name, name, .paradigm = PARADIGM_USER, .role = ROLE_CODE});
        free(name);
    }
    map_next(merge, ID_PATH, call_tree_child(tree, parent, intern_variant(merge->experiment, region, parameters)));
}

/* Tasks stop below the program: their time is in it already, at the places where they ran. */
static void find_paths_above(struct merge *merge, uint32_t path, bool parent_was_visited)
{
    const struct call_path *paths = merge->experiment->profile.tree.paths;
    arrsetlen(merge->paths_above, 0);
    if (parent_was_visited && !merge->path_is_instance)
        return;
    for (path = paths[path].parent; path != NO_ID; path = paths[path].parent) {
        arrput(merge->paths_above, path);
        const struct region *region =
            &merge->definitions->regions[variant_of(merge->experiment, paths[path].region).region];
        if (parent_was_visited || (region->role == ROLE_ARTIFICIAL && strcmp(region->name, TASKS_REGION) == 0))
            break;
    }
}

static void take_values(struct merge *merge)
{
    struct path_values share = {.location = take_required(merge, merge->locations)};
    bool parent_was_visited = take_number(&merge->in);
    share.values[MEASURED_VISITS].count = take_number(&merge->in);
    for (int metric = MEASURED_TIME; metric <= MEASURED_MAX_TIME; metric++)
        share.values[metric].real = (double)take_number(&merge->in) * merge->seconds_per_tick;
    uint64_t volume_count = take_number(&merge->in);
    if (volume_count > VOLUME_COUNT || arrlenu(merge->mapping->ids[ID_PATH]) == 0)
        reject_bytes(&merge->in);
    if (merge->in.failed)
        return;
    for (uint64_t i = 0; i < volume_count; i++)
        share.values[FIRST_VOLUME + i].count = take_number(&merge->in);

    struct experiment *experiment = merge->experiment;
    share.path = arrlast(merge->mapping->ids[ID_PATH]);
    arrput(experiment->values, share);
    for (int metric = 0; metric < MEASURED_METRIC_COUNT; metric++)
        experiment->summary.used_metrics |= (uint64_t)(share.values[metric].count != 0) << metric;
    merge->location = share.location;
    find_paths_above(merge, share.path, parent_was_visited);
    for_each (path, merge->paths_above)
        arrput(experiment->values,
               ((struct path_values){*path, share.location, {[MEASURED_TIME] = share.values[MEASURED_TIME]}}));
}

static void take_custom_value(struct merge *merge)
{
    struct custom_value share = {.location = merge->location,
                                 .metric = take_required(merge, merge->mapping->ids[ID_METRIC])};
    share.value.count = take_number(&merge->in);
    if (share.location == NO_ID)
        reject_bytes(&merge->in);
    if (merge->in.failed)
        return;
    struct experiment *experiment = merge->experiment;
    share.path = arrlast(merge->mapping->ids[ID_PATH]);
    arrput(experiment->custom_values, share);
    for (size_t i = 0;
         experiment->custom_metrics[share.metric].metric.includes_callees && i < arrlenu(merge->paths_above); i++) {
        share.path = merge->paths_above[i];
        arrput(experiment->custom_values, share);
    }
}

static void take_note(struct merge *merge)
{
    struct attribute note = {take_text(&merge->in)};
    note.value = take_text(&merge->in);
    experiment_add_note(merge->experiment, note);
}

static void take_line_time(struct merge *merge)
{
    struct line_time share = {take_required(merge, merge->mapping->ids[ID_PATH])};
    share.place.line = (int32_t)take_number(&merge->in);
    share.time = take_number(&merge->in);
    share.place.file = take_text(&merge->in);
    if (!merge->in.failed)
        experiment_add_line_time(merge->experiment, share);
}

static void take_string(struct merge *merge)
{
    map_next(merge, ID_STRING, string_pool_id(&merge->experiment->event_strings, take_text(&merge->in)));
}

static void (*const take_record[])(struct merge *) = {
    [PIECE_SUMMARY] = take_summary,
    [PIECE_MATCHED_RULES] = take_matched_rules,
    [PIECE_STRING] = take_string,
    [PIECE_REGION] = take_region,
    [PIECE_SYSTEM_NODE] = take_system_node,
    [PIECE_PROCESS] = take_process,
    [PIECE_LOCATION] = take_location,
    [PIECE_GROUP] = take_group,
    [PIECE_COMMUNICATOR] = take_communicator,
    [PIECE_OBJECT] = take_object,
    [PIECE_PATH] = take_path,
    [PIECE_VALUES] = take_values,
    [PIECE_METRIC] = take_metric,
    [PIECE_CUSTOM_VALUE] = take_custom_value,
    [PIECE_COSTS] = take_costs,
    [PIECE_DROPPED] = take_dropped,
    [PIECE_NOTE] = take_note,
    [PIECE_LINE_TIME] = take_line_time,
};

/* The piece is longer than its magic text. */
static bool has_right_checksum(const uint8_t *bytes, size_t size)
{
    uint32_t checksum;
    memcpy(&checksum, bytes + size - sizeof checksum, sizeof checksum);
    return le32toh(checksum) == crc32_z(0, bytes, size - sizeof checksum);
}

bool piece_merge_with_state(struct experiment *experiment, const void *bytes, size_t size, uint64_t most_members,
                            struct id_mapping *mapping, struct piece_state *state, struct error *error)
{
    *state = (struct piece_state){0};
    *mapping = (struct id_mapping){0};
    struct merge merge = {read_bytes(bytes, size),      experiment,       &experiment->profile.definitions, mapping,
                          .members_left = most_members, .location = NO_ID};
    if (strcmp(take_text(&merge.in), PIECE_MAGIC) != 0)
        return failure(error, "this is not a piece of a measurement");
    uint64_t version = take_number(&merge.in);
    if (version > PIECE_VERSION)
        return failure(error, "the piece has format version %" PRIu64 ", from a later Partitur", version);
    if (!has_right_checksum(bytes, size))
        return failure(error, "the piece is cut short or damaged");

    for (uint64_t tag; (tag = take_number(&merge.in)) != PIECE_END;)
        if (tag < COUNT_OF(take_record) && take_record[tag])
            take_record[tag](&merge);
        else
            take_state_record(&merge.in, tag, state);
    uint64_t event_ids = 0;
    for (int kind = 0; kind < ID_KIND_COUNT; kind++)
        event_ids += kind == ID_PATH ? 0 : arrlenu(mapping->ids[kind]);
    if (event_ids > experiment->summary.most_event_ids)
        experiment->summary.most_event_ids = event_ids;
    arrfree(merge.paths_above);
    arrfree(merge.processes);
    arrfree(merge.locations);
    if (merge.has_too_many_members)
        return failure(error, "the piece's groups and grids exceed the limit of %" PRIu64 " members", most_members);
    return !merge.in.failed || failure(error, "a record in the piece makes no sense");
}

bool piece_merge(struct experiment *experiment, const void *bytes, size_t size, struct id_mapping *mapping,
                 struct error *error)
{
    struct piece_state state;
    bool merged = piece_merge_with_state(experiment, bytes, size, UINT64_MAX, mapping, &state, error);
    piece_state_free(&state);
    return merged;
}
