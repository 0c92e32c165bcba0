/* A profile's values with or without callees, by location or in total.
 *
 * The call paths must be in depth-first order. The tree of tasks does not count for its parent. Minima and maxima
 * combine as such, and a zero among them stands for no value. */
#pragma once

#include "report/call_outline.h"
#include "report/values.h"

struct slice {
    uint32_t metric;
    bool with_callees;
};

struct slices {
    struct values values;
    const struct profile *profile;
    struct call_outline outline;
    bool *is_in_tasks;           /* by path */
    struct metric_cache *caches; /* by metric */
    double *stored_row;
};

void slices_init(struct slices *slices, const struct profile *profile, struct row_source source);
void slices_free(struct slices *slices);

void slices_path_row(struct slices *slices, struct slice slice, uint32_t path, double *row);
double slices_path_total(struct slices *slices, struct slice slice, uint32_t path);
