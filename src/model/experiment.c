#include "model/experiment.h"

#include <string.h>

#include "base/containers.h"
#include "model/call_lines.h"
#include "model/run_notes.h"

enum { MOST_NOTES = 64 };

static const struct metric measured_metrics[MEASURED_METRIC_COUNT] = {
    {"visits", "Visits", "occ", "Number of visits", VALUE_UINT64},
    {"time", "Time", "sec", "Time spent on the call path", VALUE_DOUBLE, .includes_callees = true},
    {"min_time", "Minimum Inclusive Time", "sec", "Shortest visit, callees included", VALUE_MINIMUM},
    {"max_time", "Maximum Inclusive Time", "sec", "Longest visit, callees included", VALUE_MAXIMUM},
    {"bytes_put", "bytes_put", "bytes", "Bytes written to other processes by one-sided operations", VALUE_UINT64},
    {"bytes_get", "bytes_get", "bytes", "Bytes read from other processes by one-sided operations", VALUE_UINT64},
    {"io_bytes_read", "io_bytes_read", "bytes", "Bytes read from files", VALUE_UINT64},
    {"io_bytes_written", "io_bytes_written", "bytes", "Bytes written to files", VALUE_UINT64},
    {"bytes_sent", "bytes_sent", "bytes", "Bytes sent in messages and collective operations", VALUE_UINT64},
    {"bytes_received", "bytes_received", "bytes", "Bytes received in messages and collective operations", VALUE_UINT64},
};

void run_summary_merge(struct run_summary *summary, const struct run_summary *other)
{
    if (!summary->ticks_per_second)
        *summary = *other;
    if (other->first_time < summary->first_time) {
        summary->first_time = other->first_time;
        summary->start_date = other->start_date;
    }
    if (other->last_time > summary->last_time)
        summary->last_time = other->last_time;
    if (other->most_event_ids > summary->most_event_ids)
        summary->most_event_ids = other->most_event_ids;
    summary->has_reused_locations |= other->has_reused_locations;
    summary->has_gaps |= other->has_gaps;
    summary->used_metrics |= other->used_metrics;
}

uint64_t traced_ticks(const struct run_summary *summary)
{
    bool is_cut = summary->trace_end > summary->first_time && summary->trace_end < summary->last_time;
    return (is_cut ? summary->trace_end : summary->last_time) - summary->first_time;
}

uint32_t intern_custom_metric(struct experiment *experiment, struct custom_metric custom)
{
    struct string_pool *strings = &experiment->profile.definitions.strings;
    uint32_t name = string_pool_id(strings, custom.metric.unique_name);
    uint32_t id = id_map_get(&experiment->custom_metric_ids, name);
    if (id != NO_ID)
        return id;
    custom.metric.unique_name = custom.metric.display_name = string_pool_add(strings, custom.metric.unique_name);
    custom.metric.unit = string_pool_add(strings, custom.metric.unit);
    custom.metric.description = string_pool_add(strings, custom.metric.description);
    custom.metric.parent = NO_ID;
    id = (uint32_t)arrlenu(experiment->custom_metrics);
    id_map_put(&experiment->custom_metric_ids, name, id);
    arrput(experiment->custom_metrics, custom);
    return id;
}

const char *experiment_find_note(const struct experiment *experiment, const char *key)
{
    for_each (note, experiment->notes)
        if (strcmp(note->key, key) == 0)
            return note->value;
    return NULL;
}

void experiment_add_note(struct experiment *experiment, struct attribute note)
{
    struct string_pool *strings = &experiment->profile.definitions.strings;
    if (arrlenu(experiment->notes) < MOST_NOTES && !experiment_find_note(experiment, note.key))
        arrput(experiment->notes,
               ((struct attribute){string_pool_add(strings, note.key), string_pool_add(strings, note.value)}));
}

void experiment_add_line_time(struct experiment *experiment, struct line_time share)
{
    struct string_pool *strings = &experiment->profile.definitions.strings;
    uint32_t line = id_map_number(&experiment->line_ids,
                                  pair_key(string_pool_id(strings, share.place.file), (uint32_t)share.place.line));
    uint32_t index = id_map_number(&experiment->line_time_ids, pair_key(share.path, line));
    share.place.file = string_pool_add(strings, share.place.file);
    if (index == arrlenu(experiment->line_times))
        arrput(experiment->line_times, share);
    else
        experiment->line_times[index].time += share.time;
}

void experiment_choose_lines(struct experiment *experiment, const uint32_t *path_ids)
{
    size_t path_count = arrlenu(experiment->profile.tree.paths);
    uint64_t *longest = allocate(path_count, sizeof *longest);
    for_each (share, experiment->line_times) {
        uint32_t path = path_ids[share->path];
        if (path < path_count && share->time > longest[path]) {
            longest[path] = share->time;
            profile_set_path_line(&experiment->profile, path, share->place);
        }
    }
    free(longest);
    if (!experiment_find_note(experiment, SAMPLING_ATTRIBUTE))
        move_lines_to_attributes(&experiment->profile);
}

uint32_t intern_variant(struct experiment *experiment, uint32_t region, const char *parameters)
{
    if (!*parameters)
        return region;
    struct string_pool *strings = &experiment->profile.definitions.strings;
    uint64_t key = pair_key(region, string_pool_id(strings, parameters));
    uint32_t id = id_map_get(&experiment->variant_ids, key);
    if (id == NO_ID) {
        id = (uint32_t)arrlenu(experiment->variants);
        id_map_put(&experiment->variant_ids, key, id);
        arrput(experiment->variants, ((struct variant){region, string_pool_add(strings, parameters)}));
    }
    return id | VARIANT_BIT;
}

struct variant variant_of(const struct experiment *experiment, uint32_t region)
{
    return region & VARIANT_BIT ? experiment->variants[region & ~VARIANT_BIT] : (struct variant){region, ""};
}

static void add_parameters(struct profile *profile, uint32_t path, const char *parameters)
{
    char *fields = copy_text(parameters), *rest = fields;
    for (const char *name; (name = strsep(&rest, FIELD_SEPARATOR)) && *name && rest;) {
        struct parameter parameter = {path, *name == 'n', string_pool_add(&profile->definitions.strings, name + 1)};
        parameter.value = string_pool_add(&profile->definitions.strings, strsep(&rest, FIELD_SEPARATOR));
        arrput(profile->parameters, parameter);
    }
    free(fields);
}

/* Cube's formulas take only such names, and no two metrics may share one. */
static void add_custom_metric(struct profile *profile, struct metric metric)
{
    char *name = copy_text(*metric.unique_name ? metric.unique_name : "unnamed");
    for (char *at = name; *at; at++)
        if (!strchr("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789:=", *at))
            *at = '_';
    while (profile_find_metric(profile, name) != NO_ID)
        extend_text(&name, "_");
    metric.unique_name = name;
    profile_add_metric(profile, metric);
    free(name);
}

void experiment_complete_profile(struct experiment *experiment)
{
    struct profile *profile = &experiment->profile;
    for (uint32_t path = 0; experiment->variants && path < arrlenu(profile->tree.paths); path++) {
        struct variant variant = variant_of(experiment, profile->tree.paths[path].region);
        profile->tree.paths[path].region = variant.region;
        add_parameters(profile, path, variant.parameters);
    }
    for (unsigned id = 0; id < MEASURED_METRIC_COUNT; id++) {
        struct metric metric = measured_metrics[id];
        metric.parent = NO_ID;
        metric.is_empty = !(experiment->summary.used_metrics >> id & 1);
        profile_add_metric(profile, metric);
    }
    for_each (custom, experiment->custom_metrics)
        add_custom_metric(profile, custom->metric);
}

enum value_type measured_value_type(enum measured_metric metric)
{
    return measured_metrics[metric].type;
}

void combine_values(enum value_type type, union value added, union value *value)
{
    switch (type) {
    case VALUE_DOUBLE:
        value->real += added.real;
        break;
    case VALUE_MINIMUM:
        /* Zero stands for "not visited". */
        if (added.real > 0 && (value->real == 0 || added.real < value->real))
            *value = added;
        break;
    case VALUE_MAXIMUM:
        if (added.real > value->real)
            *value = added;
        break;
    default:
        value->count += added.count;
    }
}

void experiment_free(struct experiment *experiment)
{
    profile_free(&experiment->profile);
    string_pool_free(&experiment->event_strings);
    arrfree(experiment->matched_rules);
    arrfree(experiment->values);
    arrfree(experiment->custom_values);
    arrfree(experiment->custom_metrics);
    arrfree(experiment->variants);
    id_map_free(&experiment->custom_metric_ids);
    id_map_free(&experiment->variant_ids);
    arrfree(experiment->notes);
    arrfree(experiment->line_times);
    id_map_free(&experiment->line_ids);
    id_map_free(&experiment->line_time_ids);
}

void id_mapping_chain(struct id_mapping *first, const struct id_mapping *second)
{
    for (int kind = 0; kind < ID_KIND_COUNT; kind++)
        for_each (id, first->ids[kind])
            *id = second->ids[kind][*id];
}

void id_mapping_free(struct id_mapping *mapping)
{
    for (int kind = 0; kind < ID_KIND_COUNT; kind++)
        arrfree(mapping->ids[kind]);
}
