/* Shares work step by step, where a step ends with each call that all ranks, or all threads, make equally often. That
 * fits where visits do not correspond, as in a single construct or a loop whose length varies. */
#pragma once

#include "analysis/forecast/changes.h"

/* Among the locations from `first` to before `end`. `gains` are those of apply_change. */
void share_by_steps(const struct analysis *analysis, const struct change *change, const struct timeline *first,
                    const struct timeline *end, double **gains);
