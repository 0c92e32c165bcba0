/* Writes a profile as a CUBE4 archive. */
#pragma once

#include "model/profile.h"

/* Fetches the values in batches of bounded size, so that no process need hold them all. The file appears only when it
 * is complete. Adds the standard attributes and the `Process x Thread` topology. A call path's id in the file is its
 * place in depth_first_order (model/tree_order.h). */
bool cube_write(const char *path, const struct profile *profile, struct row_source values, struct error *error);

/* Whether a fetched row of zeros is written all the same: pyCubexR fails on a missing row of some metrics. */
bool cube_keeps_zero_rows(const struct metric *metric);
