/* A thread's call tree. Only that thread changes it, and nothing in it is ever freed.
 *
 * A node finds its children by key: the address of a hook's or a wrapper's call site, or of a region. Two keys for one
 * region make two nodes, which merge at the end. */
#pragma once

#include "model/experiment.h"
#include "runtime/core/regions.h"

struct recorder;

/* The address of a node, with a tag of the adapter's in the bits of CHILD_TAG; or one of the first two. */
typedef uintptr_t child_entry;
enum { CHILD_UNKNOWN = 0, CHILD_IGNORED = 1, CHILD_TAG = 8 };

/* Open addressing. A probe never wraps around: spare slots follow the last home, and the very last stays free. */
struct child_table {
    struct child_slot {
        uintptr_t key;
        child_entry entry;
    } * slots;
    uint32_t homes, count;
};

enum node_kind {
    NODE_VISITED,
    NODE_CONTEXT,   /* never entered; it only holds its children, as THREADS does */
    NODE_CONTINUED, /* never entered; stands for `parent`, a node of another thread */
    NODE_FLAT,      /* stands for its region wherever no call path is kept; not in the profile */
};

/* Tells a node from its siblings with the same region. */
struct node_variant {
    uint64_t instance; /* of a dynamic region, or 0 */
    const char *parameters;
};

struct node {
    struct child_table children;
    uint64_t visits, time, min_time, max_time;
    uint64_t traced_region; /* an Enter or Leave record without its first byte; its size is in the top byte */
    struct node *parent;
    struct measured_region *region;
    union value *custom_values; /* by metric; the element before the first holds their number */
    const struct node_variant *variant;
    struct link link;
    uint32_t location, depth;
    uint32_t path_id;     /* in the piece that is being written */
    uint8_t kind;         /* enum node_kind */
    bool has_callees;     /* changes while other threads read the bits below */
    bool leads_to_events; /* the budget's, like the two counts below */
    bool has_flat_children : 1, is_collapsed : 1, has_volumes : 1;
    uint32_t reviewed_visits, recent_visits;
    uint64_t volumes[]; /* from FIRST_VOLUME on */
};

extern struct chain all_nodes;

ALWAYS_INLINE struct child_slot *home_slot(const struct child_table *table, uintptr_t key)
{
    return &table->slots[(uint64_t)((uint32_t)key * 0x9e3779b1U) * table->homes >> 32];
}

ALWAYS_INLINE child_entry find_child(const struct child_table *table, uintptr_t key)
{
    const struct child_slot *slot = home_slot(table, key);
    for (; unlikely(slot->key != key); slot++)
        if (!slot->key)
            return CHILD_UNKNOWN;
    return slot->entry;
}

ALWAYS_INLINE struct node *entry_node(child_entry entry)
{
    return (struct node *)(entry & ~(child_entry)(CHILD_IGNORED | CHILD_TAG));
}

ALWAYS_INLINE void count_visit(struct node *node, uint64_t duration)
{
    if (unlikely(duration > node->max_time)) {
        /* A clock that stepped back gives a huge duration. */
        duration = (int64_t)duration < 0 ? 0 : duration;
        node->max_time = duration > node->max_time ? duration : node->max_time;
    }
    if (unlikely(duration < node->min_time))
        node->min_time = duration;
    node->time += duration;
    node->visits++;
}

/* One call site may stand for several regions. An adapter tells them apart by a kind above the bits of any address,
 * from a range of its own. */
enum {
    FIRST_MPI_KIND = 1,
    FIRST_OPENMP_KIND = 0x4000,
    FIRST_PTHREAD_KIND = 0x5000,
    FIRST_HASHED_KIND = 0x8000,
    KIND_SHIFT = 48
};

ALWAYS_INLINE uintptr_t site_key(unsigned kind, uintptr_t site)
{
    return (uintptr_t)kind << KIND_SHIFT | site;
}

ALWAYS_INLINE unsigned key_kind(uintptr_t key)
{
    return (unsigned)(key >> KIND_SHIFT);
}

ALWAYS_INLINE uintptr_t key_site(uintptr_t key)
{
    return key & (((uintptr_t)1 << KIND_SHIFT) - 1);
}

/* Tells what a key stands for; asked once for each thread and key. NULL means that it is not recorded. */
typedef struct measured_region *region_resolver(struct recorder *recorder, uintptr_t key);

/* For a key that is the address of its region. */
struct measured_region *region_at_key(struct recorder *recorder, uintptr_t key) RUNTIME_API(region_at_key);

/* The flat node of a key, asking `resolve` if the thread has not met it. */
child_entry remember_key(struct recorder *recorder, uintptr_t key, unsigned tag, region_resolver *resolve);

/* For when find_child fails. Gives CHILD_IGNORED also when memory has run out. */
child_entry learn_child(struct recorder *recorder, struct node *parent, uintptr_t key, unsigned tag,
                        region_resolver *resolve) RUNTIME_API(learn_child);

/* NULL when memory has run out, as below. */
ALWAYS_INLINE struct node *child_for_region(struct recorder *recorder, struct node *parent,
                                            struct measured_region *region)
{
    child_entry entry = find_child(&parent->children, (uintptr_t)region);
    return entry_node(likely(entry) ? entry : learn_child(recorder, parent, (uintptr_t)region, 0, region_at_key));
}

/* The root of the recorder's tree: the program itself, or a stand-in for that node of the main thread. */
struct node *new_root_node(struct recorder *recorder, struct node *program);

/* The child of the root that holds the recorder's threads or tasks. */
struct node *context_node(struct recorder *recorder, struct measured_region *region) RUNTIME_API(context_node);

/* The recorder's stand-in for a node of another thread. */
struct node *continued_node(struct recorder *recorder, struct node *original) RUNTIME_API(continued_node);

/* A sibling of `original` that its children table finds by `key`, unless that is 0. Copies the parameters. */
struct node *add_variant(struct recorder *recorder, struct node *original, uintptr_t key, struct node_variant variant);

/* Makes the thread ask again about these keys. */
void forget_keys(struct recorder *recorder, bool (*is_outdated)(const struct child_slot *));
