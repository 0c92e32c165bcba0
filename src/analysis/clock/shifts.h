/* Applies a clock correction to a timeline. */
#pragma once

#include "analysis/context.h"
#include "analysis/details.h"

/* The time of a call's start or end, by its node. */
static inline uint64_t node_time(const struct timeline *timeline, size_t node)
{
    return node % 2 ? timeline->calls[node / 2].leave : timeline->calls[node / 2].enter;
}

/* `shifts` has the amount for each node of each local location, since an operation may end on another thread. Between
 * two calls, time is stretched evenly. */
void shift_timeline(const struct analysis *analysis, struct timeline *timeline, uint64_t *const *shifts);

/* For a timeline that has been shifted. Takes over its shifts. */
void shift_details(struct timeline *timeline, uint64_t *shifts);

/* Moves steps that were read from the trace to where the correction, if there was one, has put their calls. */
void correct_steps(const struct timeline *timeline, struct step *steps);
