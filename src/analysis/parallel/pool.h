/* Spreads the locations of a trace over processes, and a process's locations over threads. */
#pragma once

#include "analysis/context.h"

/* Gives each process a range of whole traced processes with about the same number of events, makes empty timelines for
 * this one's, and starts its threads. */
void pool_start(struct analysis *analysis);
void pool_stop(struct analysis *analysis);

/* The process of the analyser that holds a location. */
uint32_t owner_of(const struct analysis *analysis, uint32_t location);

typedef void timeline_task(struct worker *worker, struct timeline *timeline, void *context);

/* Both return when the task has run for each of this process's locations, or for the leader of each of its ranks. */
void run_per_location(struct analysis *analysis, timeline_task *task, void *context);
void run_per_rank(struct analysis *analysis, timeline_task *task, void *context);
