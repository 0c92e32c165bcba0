/* Functions that the overhead budget has dropped. Their counts are partial, so they vanish from the results as if a
 * filter had excluded them: their callees become their callers', and so does their time. */
#pragma once

#include "model/experiment.h"

/* In an id, for a call path that has become a part of the one with that id. */
#define FOLDED_PATH (1U << 31)

/* Under a budget, the calls of pthread_mutex_lock that found the mutex taken. They keep this name only if the others
 * were dropped. */
#define CONTENDED_LOCK_REGION "pthread_mutex_lock (contended)"

/* Once all processes' definitions are merged. `region_ids` holds each region's id in the results, and is adjusted. */
void settle_library_calls(struct definitions *definitions, uint32_t *region_ids);

/* Takes the dropped functions out of the call tree. `path_ids` is filled with the new id for each old one. */
void fold_dropped_paths(struct experiment *experiment, uint32_t *path_ids);

/* The same for an experiment that has all its values at hand. Custom values are discarded. */
void fold_dropped_paths_and_values(struct experiment *experiment);

uint32_t count_dropped_functions(const struct definitions *definitions);
