#include "format/piece/writer.h"

#include <endian.h>
#include <zlib.h>

#include "base/containers.h"
#include "format/piece/records.h"

static uint32_t reference(uint32_t id)
{
    return id + 1;
}

void piece_begin(struct byte_writer *piece)
{
    put_text(piece, PIECE_MAGIC);
    put_number(piece, PIECE_VERSION);
}

void piece_end(struct byte_writer *piece)
{
    put_number(piece, PIECE_END);
    /* Not crc32: a measured program may well have a function of that name. */
    uint32_t checksum = htole32((uint32_t)crc32_z(0, piece->bytes, piece->size));
    put_bytes(piece, &checksum, sizeof checksum);
}

void piece_put_summary(struct byte_writer *piece, const struct run_summary *summary)
{
    PUT_NUMBERS(piece, PIECE_SUMMARY, summary->ticks_per_second, summary->first_time, summary->last_time,
                summary->start_date, summary->most_event_ids, summary->has_reused_locations, summary->has_gaps,
                summary->used_metrics);
    PUT_NUMBERS(piece, PIECE_COSTS, summary->overhead_ticks, summary->trace_end);
}

void piece_put_matched_rules(struct byte_writer *piece, const uint8_t *matched, size_t count)
{
    PUT_NUMBERS(piece, PIECE_MATCHED_RULES, count);
    put_bytes(piece, matched, count);
}

void piece_put_strings(struct byte_writer *piece, const struct string_pool *strings)
{
    for (uint32_t id = 0; id < string_pool_count(strings); id++) {
        put_number(piece, PIECE_STRING);
        put_text(piece, strings->entries[id].key);
    }
}

void piece_put_region(struct byte_writer *piece, const struct region *region)
{
    PUT_NUMBERS(piece, PIECE_REGION, (uint32_t)region->begin_line, (uint32_t)region->end_line, region->paradigm,
                region->role, region->argument_count);
    put_text(piece, region->name);
    put_text(piece, region->mangled_name);
    put_text(piece, region->file);
    put_text(piece, region->description);
    if (region->is_dropped)
        put_number(piece, PIECE_DROPPED);
}

void piece_put_system_node(struct byte_writer *piece, const struct system_node *node)
{
    PUT_NUMBERS(piece, PIECE_SYSTEM_NODE, reference(node->parent));
    put_text(piece, node->name);
    put_text(piece, node->class_name);
}

void piece_put_process(struct byte_writer *piece, const struct process *process)
{
    PUT_NUMBERS(piece, PIECE_PROCESS, process->type, process->rank, reference(process->system_node));
    put_text(piece, process->name);
}

void piece_put_location(struct byte_writer *piece, const struct location *location)
{
    PUT_NUMBERS(piece, PIECE_LOCATION, location->type, reference(location->process), location->index_in_process,
                location->trace_id, location->event_count);
    put_text(piece, location->name);
}

/* As runs of equal steps, which makes the world and most splits of it a few bytes at any size. */
static void put_group(struct byte_writer *piece, const struct group *group, uint32_t rank)
{
    const uint64_t *members = group->members;
    size_t count = arrlenu(members);
    PUT_NUMBERS(piece, PIECE_GROUP, group->paradigm, group->is_self, member_count_of(group));
    for_each (run, group->runs)
        PUT_NUMBERS(piece, run->first, run->step, run->count);
    for (size_t first = 0, end; first < count; first = end) {
        uint64_t step = first + 1 < count ? members[first + 1] - members[first] : 0;
        for (end = first + 1; end < count && members[end] - members[end - 1] == step;)
            end++;
        PUT_NUMBERS(piece, members[first] + (group->paradigm == PARADIGM_MPI ? 0 : rank), step, end - first);
    }
}

void piece_put_communication(struct byte_writer *piece, const struct definitions *definitions, uint32_t rank)
{
    for_each (group, definitions->groups)
        put_group(piece, group, rank);
    for_each (communicator, definitions->communicators) {
        PUT_NUMBERS(piece, PIECE_COMMUNICATOR, reference(communicator->group), reference(communicator->remote_group),
                    reference(communicator->parent), communicator->serial);
        put_text(piece, communicator->name);
    }
    for (unsigned kind = 0; kind < OBJECT_KIND_COUNT; kind++) {
        for_each (object, definitions->objects[kind]) {
            PUT_NUMBERS(piece, PIECE_OBJECT, kind, reference(object->communicator),
                        object->serial + (kind == OBJECT_GRID_POINT ? rank : 0), arrlenu(object->shape));
            put_numbers(piece, object->shape, arrlenu(object->shape));
            put_text(piece, object->name);
        }
    }
}

void piece_put_metric(struct byte_writer *piece, const struct custom_metric *custom)
{
    PUT_NUMBERS(piece, PIECE_METRIC, custom->metric.type, custom->metric.includes_callees, custom->source,
                custom->mode);
    put_text(piece, custom->metric.unique_name);
    put_text(piece, custom->metric.unit);
    put_text(piece, custom->metric.description);
}

void piece_put_path(struct byte_writer *piece, struct call_path path, const char *parameters, uint64_t instance)
{
    PUT_NUMBERS(piece, PIECE_PATH, reference(path.parent), reference(path.region), instance);
    put_text(piece, parameters);
}

void piece_put_custom_value(struct byte_writer *piece, uint32_t metric, union value value)
{
    PUT_NUMBERS(piece, PIECE_CUSTOM_VALUE, reference(metric), value.count);
}

void piece_put_values(struct byte_writer *piece, uint32_t location, bool parent_was_visited,
                      const struct raw_values *values)
{
    size_t volume_count = values->volumes ? VOLUME_COUNT : 0;
    PUT_NUMBERS(piece, PIECE_VALUES, reference(location), parent_was_visited, values->visits, values->time,
                values->min_time, values->max_time, volume_count);
    put_numbers(piece, values->volumes, volume_count);
}

void piece_put_note(struct byte_writer *piece, struct attribute note)
{
    put_number(piece, PIECE_NOTE);
    put_text(piece, note.key);
    put_text(piece, note.value);
}

void piece_put_line_time(struct byte_writer *piece, const struct line_time *share)
{
    PUT_NUMBERS(piece, PIECE_LINE_TIME, reference(share->path), (uint32_t)share->place.line, share->time);
    put_text(piece, share->place.file);
}

void piece_put_definitions(struct byte_writer *piece, const struct experiment *experiment)
{
    const struct definitions *definitions = &experiment->profile.definitions;
    piece_begin(piece);
    piece_put_summary(piece, &experiment->summary);
    piece_put_matched_rules(piece, experiment->matched_rules, arrlenu(experiment->matched_rules));
    piece_put_strings(piece, &experiment->event_strings);
    for_each (region, definitions->regions)
        piece_put_region(piece, region);
    for_each (node, definitions->system_nodes)
        piece_put_system_node(piece, node);
    for_each (process, definitions->processes)
        piece_put_process(piece, process);
    for_each (location, definitions->locations)
        piece_put_location(piece, location);
    piece_put_communication(piece, definitions, 0);
    for_each (custom, experiment->custom_metrics)
        piece_put_metric(piece, custom);
    for_each (path, experiment->profile.tree.paths) {
        struct variant variant = variant_of(experiment, path->region);
        piece_put_path(piece, (struct call_path){path->parent, variant.region}, variant.parameters, 0);
    }
    for_each (share, experiment->line_times)
        piece_put_line_time(piece, share);
    for_each (note, experiment->notes)
        piece_put_note(piece, *note);
    piece_end(piece);
}
