/* What had to happen before each call could end, whether it waited for that or not. Kept only with details. */
#pragma once

#include "analysis/context.h"

/* Nodes are numbered as in clock/ordering.h. */
struct dependency {
    uint32_t node, location;
    uint32_t source_node, source;
};

struct dependencies {
    /* A growable array for each location: those that its task has found; once sorted, those of its nodes, in order. */
    struct dependency **of_location;
    bool is_sorted;
    double *node_times; /* for each forecast in turn, since fresh pages cost more than the replay */
};

void dependencies_start(struct analysis *analysis);
void dependencies_sort(struct analysis *analysis);
void dependencies_free(struct analysis *analysis);

static inline uint32_t first_hub(const struct timeline *timeline)
{
    return 2 * (uint32_t)arrlenu(timeline->calls);
}
