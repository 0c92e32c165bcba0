/* Orders for a forest that is kept as a growable array of structs with a `parent` field, parents first. Siblings stay
 * in order of id. Each result lists all ids, and is to be freed. */
#pragma once

#include "base/containers.h"

struct forest {
    const uint32_t *first_parent;
    size_t stride, count;
};

#define FOREST_OF(array) ((struct forest){(array) ? &(array)->parent : NULL, sizeof *(array), arrlenu(array)})

static inline uint32_t forest_parent(struct forest forest, size_t id)
{
    return *(const uint32_t *)((const char *)forest.first_parent + id * forest.stride);
}

/* Each node, then the subtrees of its children. */
uint32_t *depth_first_order(struct forest forest);

/* Each root, then the children of each of its nodes side by side, taking the nodes depth first. */
uint32_t *siblings_first_order(struct forest forest);
