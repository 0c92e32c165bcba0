/* The post-processed metrics that are no sums of others: idle threads and imbalances. */
#pragma once

#include "report/values.h"

enum derivation {
    NOT_DERIVED,
    DERIVE_IDLE_THREADS,
    DERIVE_LIMITED_PARALLELISM,
    DERIVE_OVERLOAD,
    DERIVE_SINGLE_PARTICIPANT,
    DERIVE_UNDERLOAD,
    DERIVE_NON_PARTICIPATION,
    DERIVE_SINGULARITY,
    DERIVE_CRITICAL_IMBALANCE,
};

struct derived;

/* The call paths must be in depth-first order. `classes` are by region; it and `input` must outlive the result. */
struct derived *derived_create(struct values *input, const uint64_t *classes, bool with_idle_threads);
void derived_free(struct derived *derived);

/* Whether the metric means anything for this run. */
bool derived_applies(const struct derived *derived, enum derivation derivation);

bool derived_has_row(const struct derived *derived, enum derivation derivation, uint32_t path);
void derived_add_row(struct derived *derived, enum derivation derivation, uint32_t path, double factor, double *row);
