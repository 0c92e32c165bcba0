/* The result of partitur model: as JSON (see docs/model.md), and from that as text and as a page. */
#pragma once

#include <stdio.h>

#include "report/comparison/study.h"

enum parameter_kind { PARAMETER_RANKS, PARAMETER_THREADS, PARAMETER_SIZE };

struct scales {
    enum parameter_kind kind;
    double *sizes; /* growable array by group, ascending */
    double target; /* to predict for; 0 asks for the default */
};

/* Makes a group of the runs of each size. `given_sizes` are by run, or NULL to count ranks or threads. Refuses too few.
 */
bool group_by_size(struct study *study, const double *given_sizes, struct scales *scales, struct error *error);

json_t *describe_models(struct study *study, const struct scales *scales);
void print_models(const json_t *result, FILE *stream);
bool write_models_page(json_t *models, const char *path, struct error *error);
