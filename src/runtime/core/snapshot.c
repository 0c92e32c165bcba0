#include "runtime/core/snapshot.h"

#include "format/piece/writer.h"
#include "runtime/core/metrics.h"
#include "runtime/core/process.h"
#include "runtime/core/recorder.h"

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
    piece_put_region(piece, &((struct measured_region *)item)->region);
}

static void put_metric(struct byte_writer *piece, void *item)
{
    piece_put_metric(piece, &((struct defined_metric *)item)->custom);
}

static void put_location(struct byte_writer *piece, void *item)
{
    const struct recorder *recorder = item;
    piece_put_location(piece, &(struct location){.name = recorder->name,
                                                 .type = LOCATION_THREAD,
                                                 .process = 0,
                                                 .index_in_process = recorder->link.id,
                                                 .trace_id = trace_id(recorder->link.id),
                                                 .event_count = recorder->trace.stored_events});
}

static uint32_t next_path_id;

/* A node without visits gets its path only when a descendant has some. */
static uint32_t put_path(struct byte_writer *piece, struct node *node)
{
    if (node->path_id != NO_ID)
        return node->path_id;
    uint32_t parent = node->parent ? put_path(piece, node->parent) : NO_ID;
    if (node->kind == NODE_CONTINUED)
        return node->path_id = parent;
    const struct measured_region *region = node->is_collapsed ? builtin_regions.collapse : node->region;
    piece_put_path(piece, (struct call_path){parent, region->link.id}, node->variant ? node->variant->parameters : NULL,
                   node->variant ? node->variant->instance : 0);
    return node->path_id = next_path_id++;
}

static void put_node(struct byte_writer *piece, void *item)
{
    struct node *node = item;
    node->path_id = NO_ID;
    bool is_root = node->link.id == 0;
    if (node->kind != NODE_VISITED || (node->visits == 0 && node->time == 0 && !is_root))
        return;
    put_path(piece, node);
    struct raw_values values = {node->visits, node->time, node->min_time, node->max_time,
                                node->has_volumes ? node->volumes : NULL};
    piece_put_values(piece, node->location, is_root || node->parent->kind == NODE_VISITED, &values);
    for (uint32_t metric = 0; metric < custom_value_count(node); metric++)
        if (node->custom_values[metric].count)
            piece_put_custom_value(piece, metric, node->custom_values[metric]);
}

static void put_system(struct byte_writer *piece)
{
    char name[32] = "Process";
    if (process.is_mpi_rank)
        snprintf(name, sizeof name, "MPI Rank %u", process.transport.rank);
    piece_put_system_node(piece, &(struct system_node){process.settings.machine_name, "machine", NO_ID});
    piece_put_system_node(piece, &(struct system_node){process.host, "node", 0});
    piece_put_process(piece, &(struct process){name, PROCESS_HOST, process.transport.rank, .system_node = 1});
    put_chain(piece, &all_recorders, offsetof(struct recorder, link), put_location);
}

void take_snapshot(struct byte_writer *piece, uint64_t begin, uint64_t end)
{
    piece_begin(piece);
    piece_put_summary(piece, &(struct run_summary){.ticks_per_second = clock_ticks_per_second(),
                                                   .first_time = apply_clock_offsets(process.clock_offsets, begin),
                                                   .last_time = apply_clock_offsets(process.clock_offsets, end),
                                                   .start_date = clock_start_date(),
                                                   .has_reused_locations = process.has_reused_locations,
                                                   .has_gaps = process.has_gaps});
    if (process.filter)
        piece_put_matched_rules(piece, filter_matched_rules(process.filter), filter_rule_count(process.filter));
    piece_put_strings(piece, &process.event_strings);
    put_chain(piece, &all_regions, offsetof(struct measured_region, link), put_region);
    put_system(piece);
    piece_put_communication(piece, &process.definitions, process.transport.rank);
    put_chain(piece, &all_metrics, offsetof(struct defined_metric, link), put_metric);
    next_path_id = 0;
    put_chain(piece, &all_nodes, offsetof(struct node, link), put_node);
    piece_end(piece);
}
