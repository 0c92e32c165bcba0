#include "model/tree_order.h"

uint32_t *depth_first_order(struct forest forest)
{
    /* First the number of a node's descendants; once the node is placed, the place of its next child. */
    uint32_t *slots = allocate(forest.count, sizeof *slots);
    for (size_t id = forest.count; id-- > 0;)
        if (forest_parent(forest, id) != NO_ID)
            slots[forest_parent(forest, id)] += slots[id] + 1;

    uint32_t *order = allocate(forest.count, sizeof *order), next_root = 0;
    for (uint32_t id = 0; id < forest.count; id++) {
        uint32_t parent = forest_parent(forest, id);
        uint32_t *next = parent == NO_ID ? &next_root : &slots[parent], place = *next;
        *next += slots[id] + 1;
        order[place] = id;
        slots[id] = place + 1;
    }
    free(slots);
    return order;
}

uint32_t *siblings_first_order(struct forest forest)
{
    /* First the number of a node's children; once the node is placed, the place of its next child. */
    uint32_t *slots = allocate(forest.count, sizeof *slots);
    for (size_t id = 0; id < forest.count; id++)
        if (forest_parent(forest, id) != NO_ID)
            slots[forest_parent(forest, id)]++;

    uint32_t *walk = depth_first_order(forest), *order = allocate(forest.count, sizeof *order), next_free = 0;
    for (size_t i = 0; i < forest.count; i++) {
        uint32_t id = walk[i], parent = forest_parent(forest, id), child_count = slots[id];
        order[parent == NO_ID ? next_free++ : slots[parent]++] = id;
        slots[id] = next_free;
        next_free += child_count;
    }
    free(walk);
    free(slots);
    return order;
}
