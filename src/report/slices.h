/* A profile's values with or without callees and sub-metrics, by call path or by region, by location or in total.
 *
 * The call paths must be in depth-first order. The tree of tasks does not count for its parent. Minima and maxima
 * combine as such, and a zero among them stands for no value. */
#pragma once

#include "report/values.h"

struct slice {
    uint32_t metric;
    bool with_callees, without_submetrics;
};

struct slices {
    struct values values;
    bool sums_extremes; /* in rows with callees; to be set before the first is read */
    const struct profile *profile;
    uint32_t *subtree_ends, *depths; /* by path */
    bool *is_in_tasks;               /* by path */

    /* Users know a path by its id in the file, which need not follow the order of the tree. */
    uint32_t *numbers, *paths_by_number;

    uint32_t *first_of_region, *next_of_region; /* lists of paths */
    bool *is_recursion;                         /* by path: its region is open already */
    bool *is_kept;                              /* by path: its row with callees is computed only once */
    struct metric_cache *caches;                /* by metric */
    double *stored_row, *path_row;
};

void slices_init(struct slices *slices, const struct profile *profile, struct row_source source);
void slices_free(struct slices *slices);

void slices_path_row(struct slices *slices, struct slice slice, uint32_t path, double *row);
double slices_path_total(struct slices *slices, struct slice slice, uint32_t path);

/* Recursive calls count once. */
void slices_region_row(struct slices *slices, struct slice slice, uint32_t region, double *row);
double slices_region_total(struct slices *slices, struct slice slice, uint32_t region);

/* Of all roots, with their callees. */
double slices_grand_total(struct slices *slices, uint32_t metric);

static inline bool is_additive(enum value_type type)
{
    return type != VALUE_MINIMUM && type != VALUE_MAXIMUM;
}

static inline bool is_integral(enum value_type type)
{
    return type == VALUE_UINT64 || type == VALUE_INT64;
}

static inline const struct region *path_region(const struct profile *profile, uint32_t path)
{
    return &profile->definitions.regions[profile->tree.paths[path].region];
}

static inline bool slices_is_leaf(const struct slices *slices, uint32_t path)
{
    return slices->subtree_ends[path] == path + 1;
}

#define for_each_callee(callee, slices, path)                                   \
    for (uint32_t callee = (path) + 1; (callee) < (slices)->subtree_ends[path]; \
         (callee) = (slices)->subtree_ends[callee])
