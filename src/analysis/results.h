/* Writes the values of all timelines as one CUBE4 archive. */
#pragma once

#include "analysis/context.h"
#include "model/profile.h"

/* Collective. Rank 0 writes the file, and fetches a few rows at a time from the others. `attributes` is a growable
 * array. The values in the timelines are used up. */
bool write_results(struct analysis *analysis, const struct attribute *attributes, const char *path,
                   struct error *error);
