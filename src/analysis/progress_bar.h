/* Shows on a terminal how far a stage of the analysis has come. Any thread may advance it. */
#pragma once

#include <stdatomic.h>

#include "analysis/context.h"

struct progress_bar {
    const char *title; /* NULL if nothing is shown */
    uint64_t total;
    atomic_uint_fast64_t done;
    atomic_uint shown_percent;
};

/* Under several processes, rank 0 shows its own share. */
void progress_bar_start(struct progress_bar *bar, const struct analysis *analysis, const char *title, uint64_t total);
void progress_bar_advance(struct progress_bar *bar, uint64_t amount);

/* Erases it. */
void progress_bar_end(struct progress_bar *bar);
