/* A profile's values as CubeLib 4.4 computes them, for the commands that stand in for its tools. Some of those are
 * wrong; docs/cube-tools.md lists which. Everything else uses report/slices.h.
 *
 * A row has a value for each location, and a total is one value, both in the metric's encoding. */
#pragma once

#include "format/cube/reader.h"
#include "report/arithmetic/forms.h"
#include "report/slices.h"

struct view {
    uint32_t metric;
    bool with_callees, without_submetrics;
    bool is_total; /* over all locations, instead of a row */
};

struct arithmetic {
    struct cube *cube;
    const struct profile *profile;
    struct call_outline outline;
    struct values values; /* has any failure */
    double factor;        /* for arithmetic_share; to be set before it is used */

    uint32_t *first_of_region, *next_of_region; /* lists of paths, in order of number */
    bool *is_recursion;                         /* by path: its region is open already */
    struct kept_sums *kept;                     /* by metric */
    void *stored_row, *own_row, *path_row, *submetric_row;
};

/* Changes the cube's profile into what Cube sees: compound values are not opaque, a profile of tuples has no visits,
 * and the tree of tasks is a callee like any other. */
void arithmetic_init(struct arithmetic *arithmetic, struct cube *cube);
void arithmetic_free(struct arithmetic *arithmetic);

/* Room for a row of any metric; to be freed. */
void *arithmetic_new_row(const struct arithmetic *arithmetic);

/* As cube_dump and cube_calltree have them. */
void arithmetic_path(struct arithmetic *arithmetic, struct view view, uint32_t path, void *values);

/* For a metric that is stored without callees: adds the total of a callee that is not shown to its caller's. */
void arithmetic_add_hidden(struct arithmetic *arithmetic, uint32_t metric, uint32_t callee, void *total);

/* With callees, it is those alone. False if there are none. */
bool arithmetic_region(struct arithmetic *arithmetic, struct view view, uint32_t region, void *values);

/* As cube_stat has them: each path's own value on each location becomes a number, and those are added. */
void arithmetic_numbers(struct arithmetic *arithmetic, struct view view, uint32_t path, double *row);

/* As cube_mean and cube_cut have them: each path's own value is multiplied by the factor, and those are added. */
void arithmetic_share(struct arithmetic *arithmetic, struct view view, uint32_t path, void *row);
