#include "format/otf2/trace.h"

#include <glob.h>
#include <otf2/OTF2_Definitions.h>
#include <string.h>
#include <sys/stat.h>

#include "base/containers.h"
#include "format/otf2/global_records.h"
#include "format/otf2/records.h"

static const char ANCHOR_SUFFIX[] = ".otf2";

static const char *text_of(const struct trace *trace, uint32_t id)
{
    uint32_t index = trace_index(trace, REFERENCE_STRING, id);
    return index == NO_ID ? "" : trace->strings[index];
}

static int compare_locations(const void *left, const void *right)
{
    const struct location_record *a = left, *b = right;
    return COMPARE(a->process, b->process) ?: COMPARE(a->is_adopted, b->is_adopted) ?: COMPARE(a->self, b->self);
}

/* A node that comes before its parent becomes a root. */
static void resolve_nodes(struct trace *trace, const struct global_records *records, struct id_map *nodes)
{
    for_each (record, records->nodes) {
        struct system_node node = {text_of(trace, record->name), text_of(trace, record->class_name),
                                   id_map_get(nodes, record->parent)};
        id_map_put(nodes, record->self, add_system_node(&trace->definitions, node));
    }
    if (arrlen(records->nodes) == 0)
        add_system_node(&trace->definitions, (struct system_node){"unknown", "machine", NO_ID});
}

static void resolve_process(struct trace *trace, const struct process_record *record, const struct id_map *nodes)
{
    struct process process = {"Process", PROCESS_HOST, (uint32_t)arrlenu(trace->definitions.processes), 0};
    if (record) {
        uint32_t node = id_map_get(nodes, record->node);
        process.name = text_of(trace, record->name);
        process.type = record->type == OTF2_LOCATION_GROUP_TYPE_ACCELERATOR ? PROCESS_ACCELERATOR : PROCESS_HOST;
        process.system_node = node == NO_ID ? 0 : node;
    }
    add_process(&trace->definitions, process);
}

static void adopt_streams(struct global_records *records, const struct id_map *processes)
{
    for_each (location, records->locations) {
        uint32_t own = id_map_get(processes, location->process);
        if (own == NO_ID || records->processes[own].type != OTF2_LOCATION_GROUP_TYPE_ACCELERATOR)
            continue;
        location->is_adopted = id_map_get(processes, records->processes[own].creator) != NO_ID;
        if (location->is_adopted)
            location->process = records->processes[own].creator;
    }
}

static void resolve_system(struct trace *trace, struct global_records *records)
{
    struct id_map nodes = {0}, processes = {0};
    resolve_nodes(trace, records, &nodes);
    for_each (record, records->processes)
        id_map_put(&processes, record->self, (uint32_t)(record - records->processes));
    adopt_streams(records, &processes);
    qsort(records->locations, arrlenu(records->locations), sizeof *records->locations, compare_locations);
    uint32_t index_in_process = 0;
    for_each (record, records->locations) {
        if (trace_index(trace, REFERENCE_LOCATION, record->self) != NO_ID)
            continue;
        if (record == records->locations || record->process != record[-1].process) {
            uint32_t process = id_map_get(&processes, record->process);
            resolve_process(trace, process == NO_ID ? NULL : &records->processes[process], &nodes);
            index_in_process = 0;
        }
        bool is_known = record->type == LOCATION_STREAM || record->type == LOCATION_METRIC;
        struct location location = {text_of(trace, record->name),
                                    is_known ? record->type : LOCATION_THREAD,
                                    (uint32_t)arrlenu(trace->definitions.processes) - 1,
                                    index_in_process++,
                                    record->self,
                                    record->event_count};
        id_map_put(&trace->indices[REFERENCE_LOCATION], record->self, add_location(&trace->definitions, location));
    }
    id_map_free(&nodes);
    id_map_free(&processes);
}

static void resolve_attributes(struct trace *trace, const struct global_records *records)
{
    static const char *const names[ATTRIBUTE_COUNT] = {LAUNCH_ATTRIBUTE_NAME, AWAITED_LAUNCH_ATTRIBUTE_NAME,
                                                       AWAITED_STREAM_ATTRIBUTE_NAME};
    for (size_t i = 0; i < ATTRIBUTE_COUNT; i++) {
        trace->attributes[i] = NO_ID;
        for_each (record, records->attributes)
            if (strcmp(text_of(trace, record->name), names[i]) == 0)
                trace->attributes[i] = record->self;
    }
}

static void resolve_regions(struct trace *trace, const struct global_records *records)
{
    for_each (record, records->regions) {
        struct region region = {.name = text_of(trace, record->name),
                                .mangled_name = text_of(trace, record->mangled_name),
                                .file = text_of(trace, record->file),
                                .description = text_of(trace, record->description),
                                .begin_line = record->begin_line > INT32_MAX ? 0 : (int32_t)record->begin_line,
                                .end_line = record->end_line > INT32_MAX ? 0 : (int32_t)record->end_line,
                                .paradigm = record->paradigm,
                                .role = record->role};
        region.is_dropped =
            region.paradigm == PARADIGM_COMPILER && strcmp(region.description, DROPPED_DESCRIPTION) == 0;
        id_map_put(&trace->indices[REFERENCE_REGION], record->self, intern_region(&trace->definitions, region));
    }
}

/* Without a list of ranks, they are taken to be the processes. */
static void resolve_world(struct trace *trace, const struct group_record *ranks)
{
    if (ranks) {
        for_each (id, ranks->members)
            arrput(trace->world, trace_index(trace, REFERENCE_LOCATION, *id));
        return;
    }
    for_each (location, trace->definitions.locations)
        if (location->index_in_process == 0 && trace->definitions.processes[location->process].type == PROCESS_HOST)
            arrput(trace->world, (uint32_t)(location - trace->definitions.locations));
}

static void resolve_groups(struct trace *trace, struct global_records *records)
{
    const struct group_record *everyone[UINT8_MAX + 1] = {0};
    for_each (record, records->groups)
        if (record->type == OTF2_GROUP_TYPE_COMM_LOCATIONS && arrlen(record->members) > 0)
            everyone[record->paradigm] = record;
    resolve_world(trace, everyone[PARADIGM_MPI]);
    for_each (record, records->groups) {
        bool is_list = record->type == OTF2_GROUP_TYPE_COMM_LOCATIONS;
        if (!is_list && record->type != OTF2_GROUP_TYPE_COMM_GROUP && record->type != OTF2_GROUP_TYPE_COMM_SELF)
            continue;
        struct group group = {record->paradigm, record->type == OTF2_GROUP_TYPE_COMM_SELF, NULL};
        const uint64_t *all = everyone[record->paradigm] ? everyone[record->paradigm]->members : NULL;
        for_each (member, record->members) {
            uint64_t place = is_list ? (uint64_t)(member - record->members) : *member;
            if (group.paradigm == PARADIGM_MPI)
                arrput(group.members, place);
            else
                arrput(group.members, is_list ? *member : place < arrlenu(all) ? all[place] : UINT64_MAX);
        }
        id_map_put(&trace->indices[REFERENCE_GROUP], record->self, add_group(&trace->definitions, group));
        arrput(trace->uses_world_ranks, record->flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS);
        arrfree(group.members);
    }
}

static void resolve_communicators(struct trace *trace, const struct global_records *records)
{
    for_each (record, records->communicators) {
        struct communicator communicator = {text_of(trace, record->name),
                                            trace_index(trace, REFERENCE_GROUP, record->group),
                                            trace_index(trace, REFERENCE_GROUP, record->remote_group), record->parent};
        if (communicator.group == NO_ID || (record->remote_group != NO_ID && communicator.remote_group == NO_ID))
            continue;
        uint32_t index = add_communicator(&trace->definitions, communicator);
        id_map_put(&trace->indices[REFERENCE_COMMUNICATOR], record->self, index);
        arrput(trace->grids, NULL);
    }
    for_each (communicator, trace->definitions.communicators)
        communicator->parent = trace_index(trace, REFERENCE_COMMUNICATOR, communicator->parent);
    for_each (record, records->windows) {
        id_map_put(&trace->indices[REFERENCE_WINDOW], record->self, (uint32_t)arrlenu(trace->window_communicators));
        arrput(trace->window_communicators, trace_index(trace, REFERENCE_COMMUNICATOR, record->communicator));
    }
}

/* Keeps a topology only if it covers its communicator exactly. */
static void resolve_grids(struct trace *trace, const struct global_records *records)
{
    struct id_map dimensions = {0};
    for_each (record, records->dimensions)
        id_map_put(&dimensions, record->self, (uint32_t)(record - records->dimensions));
    for_each (record, records->grids) {
        uint32_t communicator = trace_index(trace, REFERENCE_COMMUNICATOR, record->communicator);
        if (communicator == NO_ID || trace->grids[communicator])
            continue;
        double size = 1;
        for_each (id, record->dimensions) {
            uint32_t index = id_map_get(&dimensions, *id);
            arrput(trace->grids[communicator],
                   index == NO_ID ? (struct grid_dimension){0} : records->dimensions[index].dimension);
            size *= arrlast(trace->grids[communicator]).size;
        }
        const struct group *group = &trace->definitions.groups[trace->definitions.communicators[communicator].group];
        if (size == 0 || size != (double)arrlenu(group->members))
            arrfree(trace->grids[communicator]);
    }
    id_map_free(&dimensions);
}

static void resolve_metrics(struct trace *trace, const struct global_records *records)
{
    struct id_map counters = {0};
    for_each (record, records->counters) {
        id_map_put(&counters, record->self, (uint32_t)arrlenu(trace->counters));
        struct trace_counter counter = {text_of(trace, record->name), text_of(trace, record->description),
                                        text_of(trace, record->unit), record->mode & OTF2_METRIC_VALUE_MASK,
                                        record->value_type == OTF2_TYPE_DOUBLE};
        arrput(trace->counters, counter);
    }
    for_each (record, records->metrics)
        id_map_put(&trace->indices[REFERENCE_METRIC], record->self, (uint32_t)(record - records->metrics));
    for_each (record, records->metrics) {
        uint32_t metric_class = trace_index(trace, REFERENCE_METRIC, record->metric_class);
        const uint32_t *ids = (metric_class == NO_ID ? record : &records->metrics[metric_class])->counters;
        arrput(trace->metric_counters, NULL);
        for_each (id, ids)
            arrput(arrlast(trace->metric_counters), id_map_get(&counters, *id));
    }
    id_map_free(&counters);
}

/* A context that comes before its parent becomes a root, so there are no cycles. */
static void resolve_contexts(struct trace *trace, const struct global_records *records)
{
    for_each (record, records->contexts) {
        uint32_t parent = trace_index(trace, REFERENCE_CALLING_CONTEXT, record->parent);
        struct calling_context context = {trace_index(trace, REFERENCE_REGION, record->region), parent,
                                          parent == NO_ID ? 1 : trace->contexts[parent].depth + 1};
        id_map_put(&trace->indices[REFERENCE_CALLING_CONTEXT], record->self, (uint32_t)arrlenu(trace->contexts));
        arrput(trace->contexts, context);
    }
}

static char *only_anchor_in(const char *folder, struct error *error)
{
    char *pattern = NULL, *anchor = NULL;
    for (const char *at = folder; *at; at++) {
        if (strchr("\\*?[", *at))
            arrput(pattern, '\\');
        arrput(pattern, *at);
    }
    memcpy(arraddnptr(pattern, sizeof "/*.otf2"), "/*.otf2", sizeof "/*.otf2");
    glob_t found;
    if (glob(pattern, 0, NULL, &found) != 0)
        error_format(error, "there is no trace in %s (no traces.otf2); was the run traced, as by scan -t?", folder);
    else if (found.gl_pathc > 1)
        error_format(error, "there are several traces in %s; name the .otf2 file of one", folder);
    else
        anchor = copy_text(found.gl_pathv[0]);
    globfree(&found);
    arrfree(pattern);
    return anchor;
}

static char *find_anchor(const char *path, struct error *error)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        error_format(error, "cannot read %s: %m", path);
        return NULL;
    }
    size_t length = strlen(path), suffix_length = strlen(ANCHOR_SUFFIX);
    if (S_ISDIR(status.st_mode)) {
        char *usual = format_text("%s%straces.otf2", path, path[length - 1] == '/' ? "" : "/");
        if (stat(usual, &status) == 0)
            return usual;
        free(usual);
        return only_anchor_in(path, error);
    }
    if (length > suffix_length && strcmp(path + length - suffix_length, ANCHOR_SUFFIX) == 0)
        return copy_text(path);
    error_format(error, "%s is neither an experiment directory nor the .otf2 file of a trace", path);
    return NULL;
}

static bool resolve(struct trace *trace, struct global_records *records, struct error *error)
{
    if (arrlen(records->locations) == 0)
        return failure(error, "%s defines no locations", trace->anchor_path);
    if (trace->ticks_per_second == 0)
        return failure(error, "%s does not give the resolution of its clock", trace->anchor_path);
    resolve_system(trace, records);
    resolve_attributes(trace, records);
    resolve_regions(trace, records);
    resolve_groups(trace, records);
    resolve_communicators(trace, records);
    resolve_grids(trace, records);
    resolve_metrics(trace, records);
    resolve_contexts(trace, records);
    return true;
}

bool trace_open(struct trace *trace, const char *path, struct error *error)
{
    *trace = (struct trace){.anchor_path = find_anchor(path, error)};
    if (!trace->anchor_path)
        return false;
    trace->folder = format_text("%.*s", (int)(strlen(trace->anchor_path) - strlen(ANCHOR_SUFFIX)), trace->anchor_path);
    struct global_records records = {.trace = trace};
    bool is_open = global_records_read(&records, error) && resolve(trace, &records, error);
    global_records_free(&records);
    if (!is_open)
        trace_close(trace);
    return is_open;
}

void trace_close(struct trace *trace)
{
    free(trace->anchor_path);
    free(trace->folder);
    definitions_free(&trace->definitions);
    for_each (grid, trace->grids)
        arrfree(*grid);
    for_each (counters, trace->metric_counters)
        arrfree(*counters);
    arrfree(trace->world);
    arrfree(trace->uses_world_ranks);
    arrfree(trace->grids);
    arrfree(trace->window_communicators);
    arrfree(trace->strings);
    arrfree(trace->counters);
    arrfree(trace->metric_counters);
    arrfree(trace->contexts);
    for (size_t kind = 0; kind < REFERENCE_KIND_COUNT; kind++)
        id_map_free(&trace->indices[kind]);
    *trace = (struct trace){0};
}

uint32_t trace_member_location(const struct trace *trace, const struct group *group, size_t member)
{
    uint64_t id = group->members[member];
    if (group->paradigm != PARADIGM_MPI)
        return trace_index(trace, REFERENCE_LOCATION, id);
    return id < arrlenu(trace->world) ? trace->world[id] : NO_ID;
}
