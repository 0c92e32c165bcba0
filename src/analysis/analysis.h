/* The trace analyser. It streams each location's events into a compact timeline (replay/), matches the timelines'
 * synchronisation in bulk (waits/), and follows the waits back to their causes (causes/). Any number of threads and
 * processes share that work (parallel/), and the result does not depend on how many. */
#pragma once

#include "base/error.h"
#include "transport/transport.h"

/* Attributes of scout.cubex. Those on what was left out are numbered from 1. */
#define CLOCKS_ATTRIBUTE "Partitur::Clocks"
#define OMISSION_ATTRIBUTE "Partitur::LeftOut::"

struct analysis_options {
    bool statistics, critical_path, root_causes, late_receivers, time_correction;
    bool is_verbose, shows_progress;
    unsigned threads; /* at most this many in each process */
};

/* Collective. Writes scout.cubex and trace.stat beside the trace at `path`. Rank 0 prints what was done and what was
 * left out. On a failure all ranks return false, and rank 0 has the error. */
bool analyse_trace(const char *path, const struct analysis_options *options, const struct transport *transport,
                   struct error *error);
