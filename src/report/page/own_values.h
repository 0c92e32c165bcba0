/* The values of one node of the outline, without its callees and without each metric's children. The page only ever
 * adds these up, so a rounded one is never subtracted from another. */
#pragma once

#include "report/page/outline.h"

struct own_values {
    struct values *values;
    const struct outline *outline;
    uint32_t *used_metrics;             /* growable array: those that are not empty */
    uint32_t *first_child, *next_child; /* by metric */
    bool *is_loaded;                    /* by metric */
    double *whole_rows;                 /* by metric and location, with the metric's children */
    double *row;
};

void own_values_init(struct own_values *own, struct values *values, const struct outline *outline);
void own_values_free(struct own_values *own);

void own_values_load(struct own_values *own, uint32_t node);

/* Of the loaded node, and valid until the next call. NULL promises zeros. What is no finite number reads as zero. */
const double *own_values_row(struct own_values *own, uint32_t metric);

void combine_rows(enum value_type type, double *result, const double *row, size_t length);
