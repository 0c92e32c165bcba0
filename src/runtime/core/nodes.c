#include "runtime/core/nodes.h"

#include <string.h>

#include "format/otf2/encoder.h"
#include "runtime/core/process.h"
#include "runtime/core/recorder.h"

enum { FIRST_HOMES = 2, FORGOTTEN_KEY = 1 };

struct chain all_nodes;
static struct child_slot no_children[1];

static size_t slot_count(uint32_t homes)
{
    return homes ? homes + 2 + homes / 16 : 1;
}

static bool try_to_insert(struct child_table *table, struct child_slot new_slot)
{
    struct child_slot *slot = home_slot(table, new_slot.key), *last = table->slots + slot_count(table->homes) - 1;
    while (slot->key)
        slot++;
    if (slot == last || 2 * table->count >= table->homes)
        return false;
    *slot = new_slot;
    table->count++;
    return true;
}

static bool copy_into(struct child_table *copy, const struct child_table *table)
{
    for (size_t i = 0; i < slot_count(table->homes); i++)
        if (table->slots[i].key > FORGOTTEN_KEY && !try_to_insert(copy, table->slots[i]))
            return false;
    return true;
}

static bool insert(struct recorder *recorder, struct child_table *table, uintptr_t key, child_entry entry)
{
    for (uint32_t homes = table->homes; !try_to_insert(table, (struct child_slot){key, entry});) {
        homes = homes ? 2 * homes : FIRST_HOMES;
        struct child_table larger = {arena_allocate(&recorder->arena, slot_count(homes) * sizeof *larger.slots), homes};
        if (!larger.slots)
            return false;
        if (copy_into(&larger, table))
            *table = larger;
    }
    return true;
}

static uint64_t encode_region(uint32_t id)
{
    uint8_t bytes[2 * sizeof(uint64_t)] = {0};
    size_t size = (size_t)(encode_record(bytes, RECORD_ENTER, (uint64_t[]){id}) - bytes);
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return (word - RECORD_ENTER) | (uint64_t)size << 56;
}

static struct node *new_node(struct recorder *recorder, enum node_kind kind, struct node *parent,
                             struct measured_region *region)
{
    bool has_volumes = region->region.paradigm != PARADIGM_COMPILER;
    struct node *node =
        arena_allocate(&recorder->arena, sizeof *node + (has_volumes ? VOLUME_COUNT : 0) * sizeof(uint64_t));
    if (!node)
        return NULL;
    *node = (struct node){.children = {no_children},
                          .min_time = UINT64_MAX,
                          .traced_region = encode_region(region->link.id),
                          .parent = parent,
                          .region = region,
                          .location = recorder->link.id,
                          .depth = parent ? parent->depth + (kind != NODE_CONTINUED) : 0,
                          .kind = kind,
                          .has_volumes = has_volumes};
    uint64_t depth_limit = process.settings.max_call_path_depth;
    node->is_collapsed = depth_limit && node->depth > depth_limit;
    node->has_flat_children =
        kind == NODE_FLAT || node->is_collapsed || !process.settings.profiling || (parent && parent->has_flat_children);
    chain_add(&all_nodes, &node->link);
    return node;
}

static child_entry add_node(struct recorder *recorder, struct child_table *table, uintptr_t key, unsigned tag,
                            enum node_kind kind, struct node *parent, struct measured_region *region)
{
    struct node *node = region ? new_node(recorder, kind, parent, region) : NULL;
    child_entry entry = node ? (child_entry)node | tag : CHILD_IGNORED;
    if ((node || !region) && insert(recorder, table, key, entry))
        return entry;
    warn_of_missing_memory();
    return CHILD_IGNORED;
}

struct measured_region *region_at_key(struct recorder *recorder, uintptr_t key)
{
    (void)recorder;
    return (struct measured_region *)key;
}

child_entry remember_key(struct recorder *recorder, uintptr_t key, unsigned tag, region_resolver *resolve)
{
    child_entry flat = find_child(&recorder->known_keys, key);
    return flat ? flat : add_node(recorder, &recorder->known_keys, key, tag, NODE_FLAT, NULL, resolve(recorder, key));
}

child_entry learn_child(struct recorder *recorder, struct node *parent, uintptr_t key, unsigned tag,
                        region_resolver *resolve)
{
    child_entry flat = remember_key(recorder, key, tag, resolve);
    if (parent->has_flat_children) {
        parent->children = recorder->known_keys;
        return flat;
    }
    struct measured_region *region = flat == CHILD_IGNORED ? NULL : entry_node(flat)->region;
    parent->has_callees |= region != NULL;
    return add_node(recorder, &parent->children, key, tag, NODE_VISITED, parent, region);
}

struct node *new_root_node(struct recorder *recorder, struct node *program)
{
    recorder->known_keys = recorder->stand_ins = (struct child_table){no_children};
    return new_node(recorder, program ? NODE_CONTINUED : NODE_VISITED, program, builtin_regions.program);
}

static struct node *stand_in(struct recorder *recorder, const void *key, enum node_kind kind, struct node *parent,
                             struct measured_region *region)
{
    child_entry entry = find_child(&recorder->stand_ins, (uintptr_t)key);
    return entry_node(entry ? entry
                            : add_node(recorder, &recorder->stand_ins, (uintptr_t)key, 0, kind, parent, region));
}

struct node *context_node(struct recorder *recorder, struct measured_region *region)
{
    return stand_in(recorder, region, NODE_CONTEXT, recorder->frames[0].node, region);
}

struct node *continued_node(struct recorder *recorder, struct node *original)
{
    return stand_in(recorder, original, NODE_CONTINUED, original, original->region);
}

struct node *add_variant(struct recorder *recorder, struct node *original, uintptr_t key, struct node_variant variant)
{
    struct node_variant *kept = arena_allocate(&recorder->arena, sizeof *kept);
    variant.parameters = arena_copy_text(&recorder->arena, variant.parameters);
    struct node *node =
        kept && variant.parameters ? new_node(recorder, NODE_VISITED, original->parent, original->region) : NULL;
    if (!node || (key && !insert(recorder, &original->children, key, (child_entry)node))) {
        warn_of_missing_memory();
        return NULL;
    }
    *kept = variant;
    node->variant = kept;
    return node;
}

static void forget_in(const struct child_table *table, bool (*is_outdated)(const struct child_slot *))
{
    for (size_t i = 0; i < slot_count(table->homes); i++)
        if (table->slots[i].key > FORGOTTEN_KEY && is_outdated(&table->slots[i]))
            table->slots[i].key = FORGOTTEN_KEY;
}

void forget_keys(struct recorder *recorder, bool (*is_outdated)(const struct child_slot *))
{
    forget_in(&recorder->known_keys, is_outdated);
    for_each_linked (struct node, node, &all_nodes)
        if (node->location == recorder->link.id && node->children.slots != recorder->known_keys.slots)
            forget_in(&node->children, is_outdated);
}
