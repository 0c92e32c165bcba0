#include "runtime/core/output/snapshot.h"

#include "format/piece/state.h"
#include "format/piece/writer.h"
#include "runtime/core/budget.h"
#include "runtime/core/lines.h"
#include "runtime/core/metrics.h"
#include "runtime/core/output/overhead.h"
#include "runtime/core/output/provenance.h"
#include "runtime/core/process.h"

enum { NAMES_IN_POSITION = 8 };

struct chain all_accelerators;
void (*put_awaited_messages)(struct byte_writer *piece, const struct recorder *recorder, awaited_message_writer *put);

/* Calls `put` on each item of a chain, oldest first. */
static void put_chain(struct byte_writer *piece, struct chain *chain, size_t link_offset,
                      void (*put)(struct byte_writer *, void *))
{
    struct link *newest = atomic_load(&chain->newest);
    size_t count = newest ? newest->id + 1 : 0;
    struct link **links = count ? pages_allocate(count * sizeof *links) : NULL;
    if (!links) {
        piece->failed |= count > 0;
        return;
    }
    for (struct link *link = newest; link; link = link->older)
        links[link->id] = link;
    for (size_t id = 0; id < count; id++)
        put(piece, linked_item(links[id], link_offset));
    pages_free(links, count * sizeof *links);
}

static void put_region(struct byte_writer *piece, void *item)
{
    const struct measured_region *measured = item;
    struct region region = measured->region;
    region.is_dropped = measured->namesakes && measured->namesakes->standing == STANDING_DROPPED;
    piece_put_region(piece, &region);
}

static void put_metric(struct byte_writer *piece, void *item)
{
    piece_put_metric(piece, &((struct defined_metric *)item)->custom);
}

static void put_location(struct byte_writer *piece, void *item)
{
    const struct recorder *recorder = item;
    const struct accelerator *accelerator = recorder->accelerator;
    enum location_type type = recorder->holds_only_metrics ? LOCATION_METRIC : LOCATION_THREAD;
    piece_put_location(piece, &(struct location){.name = recorder->name,
                                                 .type = accelerator ? LOCATION_STREAM : type,
                                                 .process = accelerator ? 1 + accelerator->link.id : 0,
                                                 .index_in_process = recorder->link.id,
                                                 .trace_id = trace_id(recorder->link.id),
                                                 .event_count = recorder->trace.stored_events});
}

static uint32_t next_path_id;

static uint32_t path_of(struct byte_writer *piece, struct node *node);

static uint32_t put_path(struct byte_writer *piece, const struct node *node)
{
    uint32_t parent = node->parent ? path_of(piece, node->parent) : NO_ID;
    const struct measured_region *region = node->is_collapsed ? builtin_regions.collapse : node->region;
    struct node_variant variant = node->variant ? *node->variant : (struct node_variant){0};
    piece_put_path(piece, (struct call_path){parent, region->link.id}, variant.parameters, variant.instance);
    return next_path_id++;
}

static uint32_t path_of(struct byte_writer *piece, struct node *node)
{
    if (node->path_id == NO_ID)
        node->path_id = node->kind == NODE_CONTINUED ? path_of(piece, node->parent) : put_path(piece, node);
    return node->path_id;
}

static void put_values(struct byte_writer *piece, const struct node *node, struct raw_values values)
{
    piece_put_values(piece, node->location, !node->parent || node->parent->kind == NODE_VISITED, &values);
}

/* Nodes come parents first. One that was never entered, or only as its variants, gets no path. */
static void put_node(struct byte_writer *piece, void *item)
{
    struct node *node = item;
    node->path_id = NO_ID;
    bool has_values = node->visits || node->time || node->custom_values || node->has_callees;
    if (node->kind != NODE_VISITED || !has_values)
        return;
    path_of(piece, node);
    put_values(piece, node,
               (struct raw_values){node->visits, node->time, node->max_time ? node->min_time : 0, node->max_time,
                                   node->has_volumes ? node->volumes : NULL});
    for (uint32_t metric = 0; metric < custom_value_count(node); metric++)
        if (node->custom_values[metric].count)
            piece_put_custom_value(piece, metric, node->custom_values[metric]);
}

/* A call that is still open for the first time has no path yet. */
static void put_line_times(struct byte_writer *piece)
{
    for_each_linked (struct line_share, share, &all_line_shares)
        if (share->node->kind == NODE_VISITED && share->node->path_id != NO_ID)
            piece_put_line_time(piece, &(struct line_time){share->node->path_id, *share->place, share->time});
}

static void put_open_frames(struct byte_writer *piece, const struct recorder *recorder, uint64_t now)
{
    for (const struct frame *frame = recorder->frames; frame <= recorder->top; frame++) {
        const struct node *node = frame->node;
        if (node->kind != NODE_VISITED)
            continue;
        uint64_t time = now > frame->entered ? now - frame->entered : 0;
        put_path(piece, node);
        /* Its volumes are out already if it has other values. */
        put_values(piece, node,
                   (struct raw_values){1, time, time, time,
                                       node->has_volumes && node->path_id == NO_ID ? node->volumes : NULL});
    }
}

static void put_thread_state(struct byte_writer *piece, void *item)
{
    struct recorder *recorder = item;
    trace_put_state(piece, &recorder->trace, recorder->link.id);
    const char *names[NAMES_IN_POSITION];
    size_t first = NAMES_IN_POSITION;
    for (const struct frame *frame = recorder->top; frame > recorder->frames && first > 0; frame--)
        if (frame->node->kind == NODE_VISITED || frame->node->kind == NODE_FLAT) {
            first--;
            names[first] = first == 0 && frame > recorder->frames + 1 ? "..." : frame->node->region->region.name;
        }
    piece_put_position(piece, names + first, NAMES_IN_POSITION - first);
    if (put_awaited_messages)
        put_awaited_messages(piece, recorder, piece_put_awaited);
}

static void put_state(struct byte_writer *piece, const char *ending, uint64_t ticks_per_second, uint64_t now)
{
    piece_put_process_state(
        piece, &(struct process_state){process.transport.rank, process.transport.size, process.settings.profiling,
                                       process.settings.tracing, process.settings.profile_base_name,
                                       process.end_time && !*ending ? "its normal end" : ending, ticks_per_second,
                                       process.begin_time, now, process.clock_offsets[0]});
    put_chain(piece, &all_recorders, offsetof(struct recorder, link), put_thread_state);
}

static void put_accelerator(struct byte_writer *piece, void *item)
{
    const struct accelerator *accelerator = item;
    piece_put_process(
        piece, &(struct process){accelerator->name, PROCESS_ACCELERATOR, process.transport.rank, .system_node = 1});
}

static void put_system(struct byte_writer *piece)
{
    char name[32] = "Process";
    if (process.is_mpi_rank)
        snprintf(name, sizeof name, "MPI Rank %u", process.transport.rank);
    piece_put_system_node(piece, &(struct system_node){process.settings.machine_name, "machine", NO_ID});
    piece_put_system_node(piece, &(struct system_node){process.host, "node", 0});
    piece_put_process(piece, &(struct process){name, PROCESS_HOST, process.transport.rank, .system_node = 1});
    put_chain(piece, &all_accelerators, offsetof(struct accelerator, link), put_accelerator);
    put_chain(piece, &all_recorders, offsetof(struct recorder, link), put_location);
}

void take_snapshot(struct byte_writer *piece, const char *ending)
{
    uint64_t now = process.end_time ? process.end_time : clock_now(), ticks_per_second = clock_ticks_per_second();
    struct clock_offset offsets[2] = {process.clock_offsets[0], process.clock_offsets[1]};
    if (offsets[1].time == 0)
        offsets[1] = (struct clock_offset){offsets[0].time + 1, offsets[0].offset};
    uint64_t stopped_at = trace_pool_stop_time();
    piece_begin(piece);
    piece_put_summary(piece,
                      &(struct run_summary){.ticks_per_second = ticks_per_second,
                                            .first_time = apply_clock_offsets(offsets, process.begin_time),
                                            .last_time = apply_clock_offsets(offsets, now),
                                            .start_date = clock_start_date(),
                                            .has_reused_locations = process.has_reused_locations,
                                            .has_gaps = process.has_gaps,
                                            .overhead_ticks = estimate_overhead(),
                                            .trace_end = stopped_at ? apply_clock_offsets(offsets, stopped_at) : 0});
    if (process.filter)
        piece_put_matched_rules(piece, filter_matched_rules(process.filter), filter_rule_count(process.filter));
    piece_put_strings(piece, &process.event_strings);
    put_chain(piece, &all_regions, offsetof(struct measured_region, link), put_region);
    put_system(piece);
    piece_put_communication(piece, &process.definitions, process.transport.rank);
    put_chain(piece, &all_metrics, offsetof(struct defined_metric, link), put_metric);
    next_path_id = 0;
    put_chain(piece, &all_nodes, offsetof(struct node, link), put_node);
    put_line_times(piece);
    put_provenance(piece);
    for_each_linked (struct recorder, recorder, &all_recorders)
        if (process.settings.profiling)
            put_open_frames(piece, recorder, now);
    if (ending)
        put_state(piece, ending, ticks_per_second, now);
    piece_end(piece);
}
