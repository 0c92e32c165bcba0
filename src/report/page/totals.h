/* The own value of each metric and node, over all locations. These are never rounded. */
#pragma once

#include "report/page/own_values.h"
#include "report/page/row_codec.h"

struct cell {
    uint32_t node;
    float weight; /* how much its values by location matter */
    struct row_summary summary;
};

/* A growable array with a growable array for each metric: its cells that are not zero, the last node first. */
struct cell **find_totals(struct own_values *own);
void free_totals(struct cell **totals);
