/* The call paths of a run. A path's id is its index, and a parent comes before its children, so a loop over ids walks
 * the tree without recursion, however deep it is. A zeroed tree is empty. */
#pragma once

#include "base/id_map.h"

struct call_path {
    uint32_t parent; /* NO_ID for a root */
    uint32_t region;
};

struct call_tree {
    struct call_path *paths; /* growable array */
    struct id_map children;  /* by parent and region */
};

/* Appends a path even if an equal one exists: in a file, siblings may differ only in their parameters. */
uint32_t call_tree_add(struct call_tree *tree, uint32_t parent, uint32_t region);

/* The path to `region` below `parent`, or NO_ID. Of equal siblings, the last. */
static inline uint32_t call_tree_find(const struct call_tree *tree, uint32_t parent, uint32_t region)
{
    return id_map_get(&tree->children, pair_key(parent, region));
}

/* The same, but added if it is new. */
static inline uint32_t call_tree_child(struct call_tree *tree, uint32_t parent, uint32_t region)
{
    uint32_t id = call_tree_find(tree, parent, region);
    return id != NO_ID ? id : call_tree_add(tree, parent, region);
}

void call_tree_free(struct call_tree *tree);
