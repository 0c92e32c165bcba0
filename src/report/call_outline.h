/* The shape of a call tree whose paths are in depth-first order. All arrays are by path, unless they say otherwise. */
#pragma once

#include "model/profile.h"

/* Keeping one row for about this many paths bounds both the memory and the work for a row with callees. */
enum { PATHS_PER_KEPT_ROW = 32 };

struct call_outline {
    uint32_t *subtree_ends, *depths;
    bool *is_kept; /* its row with callees is computed only once */

    /* Users know a path by its id in the file, which need not follow the order of the tree. */
    uint32_t *numbers, *paths_by_number;
};

struct call_outline outline_calls(const struct profile *profile);
void call_outline_free(struct call_outline *outline);

static inline bool is_leaf(const struct call_outline *outline, uint32_t path)
{
    return outline->subtree_ends[path] == path + 1;
}

#define for_each_callee(callee, outline, path)                                   \
    for (uint32_t callee = (path) + 1; (callee) < (outline)->subtree_ends[path]; \
         (callee) = (outline)->subtree_ends[callee])
