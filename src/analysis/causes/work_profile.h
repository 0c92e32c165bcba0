/* The work on each call path in an interval of a timeline. */
#pragma once

#include "analysis/causes/claims.h"

/* Can be filled again and again; a zeroed one is empty. */
struct work_profile {
    uint32_t *paths; /* local ones, each at most once */
    size_t count;
    int64_t *ticks; /* by local path; never negative, and 0 for all others */
    size_t capacity;
};

/* The time that this takes is bounded by the number of call paths, however long the interval is. */
void measure_work(struct work_profile *profile, const struct timeline *timeline, struct checkpoints *checkpoints,
                  const struct interval *interval, uint32_t end_call);

void work_profile_free(struct work_profile *profile);
