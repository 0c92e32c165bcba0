/* What the user is told about an analysis, in the terminal and in the result's attributes. */
#pragma once

#include "analysis/context.h"
#include "model/profile.h"

struct summary {
    uint64_t event_count;
    uint64_t violations, remaining_violations, largest_correction;
    uint64_t measurement_ticks; /* of waiting that the measurement caused */
    uint64_t launch_links[LINK_COUNT];
    char **omissions; /* growable array, on rank 0 */
    char **texts;     /* growable array, for the attributes */
};

/* Collective. Fills in all but the figures on clocks. */
void summary_collect(struct summary *summary, struct analysis *analysis);

/* A growable array, whose texts belong to the summary. */
struct attribute *summary_attributes(struct summary *summary, const struct analysis *analysis);

void print_summary(const struct summary *summary, const struct analysis *analysis, const char *result_path);
void summary_free(struct summary *summary);
