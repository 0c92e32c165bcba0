/* Writes a profile as a CUBE4 archive. */
#pragma once

#include "format/cube/encoding.h"

/* Fetches the values in batches of bounded size, so that no process need hold them all. The file appears only when it
 * is complete. Adds the standard attributes and the `Process x Thread` topology. A call path's id in the file is its
 * place in depth_first_order (model/tree_order.h). */
bool cube_write(const char *path, const struct profile *profile, struct row_source values, struct error *error);

/* Whether a fetched row of zeros is written all the same: pyCubexR fails on a missing row of some metrics. */
bool cube_keeps_zero_rows(const struct metric *metric);

/* Values of any of Cube's types, as a file has them. */
struct encoded_source {
    const struct encoding *encodings; /* by metric */
    /* Sets `*row` to NULL for one that is left out. */
    bool (*fetch)(void *context, uint32_t metric, uint32_t path, const void **row, struct error *error);
    void *context;
};

bool cube_write_encoded(const char *path, const struct profile *profile, struct encoded_source values,
                        struct error *error);
