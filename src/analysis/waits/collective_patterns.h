/* Who waits for whom in each kind of collective operation. */
#pragma once

#include "analysis/waits/collective_instance.h"

enum pattern {
    PATTERN_BARRIER,
    PATTERN_N_TO_N,
    PATTERN_ONE_TO_N,
    PATTERN_N_TO_ONE,
    PATTERN_SCAN,
    /* The following need not make anyone wait, so they say nothing about the clocks. */
    PATTERN_IRREGULAR, /* the trace does not show who exchanges data with whom */
    PATTERN_NEIGHBORS,
    PATTERN_LOOSE_BARRIER, /* a barrier if it behaves like one */
    PATTERN_WORLD,         /* MPI_Init and MPI_Finalize, which count as barriers however they behave */
};

struct operation {
    enum pattern pattern;
    const struct contribution **members;
    uint32_t count;
    uint32_t first_group_count; /* less than `count` only on an intercommunicator */
    const struct grid_dimension *grid;
    bool is_meeting;
    /* For each member: the latest one that it depends on, possibly itself, or NO_ID if it is not involved. */
    uint32_t *awaited;
};

/* Fills in `awaited` and `is_meeting`. */
void find_awaited(struct operation *operation);

/* Calls require_order for what the operation proves. */
void order_operation(struct worker *worker, struct timeline *coordinator, const struct operation *operation);
