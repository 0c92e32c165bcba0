/* Where the critical path enters this process's share of the locations, going backwards. */
#pragma once

#include "analysis/context.h"

/* The beginning of a call, or the end of a timeline for the number of calls. */
struct position {
    uint32_t location, call;
};

/* The latest wait before a position at which the path leaves that location, or NO_ID. It begins at MPI_Init. */
uint32_t wait_to_follow(struct timeline *timeline, uint32_t call);

/* Collective. The path runs back from `end`. Returns a growable array. */
struct position *find_path_entries(const struct analysis *analysis, struct position end);
