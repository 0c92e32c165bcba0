/* Which work made which calls wait directly. Kept only with details. */
#pragma once

#include "analysis/causes/work_profile.h"

struct blame {
    uint32_t cause, site; /* call paths of the analysis: the work, and the waiting */
    enum analysis_metric metric;
    uint64_t ticks;
    struct worst_wait {
        uint64_t ticks;
        uint32_t location, call;
    } worst;
};

/* What one worker has found, so a pair of cause and site may be in several. */
struct blames {
    struct blame *all; /* growable array */
    struct id_map sites, by_pair;
    char padding[64];
};

/* Blames `share` of the causer's excess work for the claim's wait. */
void add_blame(const struct worker *worker, const struct timeline *causer, const struct claim *claim,
               const struct work_profile *excess_work, double share);

/* The same for a part of a wait whose cause is known, as a global path. */
void blame_path(const struct worker *worker, const struct timeline *waiter, const struct wait *wait, uint32_t cause,
                uint64_t ticks);

void blames_free(struct analysis *analysis);
