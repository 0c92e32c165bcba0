/* The trace analyser. It streams each location's events into a compact timeline (replay/), matches the timelines'
 * synchronisation in bulk (waits/), and follows the waits back to their causes (causes/). Any number of threads and
 * processes share that work (parallel/), and the result does not depend on how many. */
#pragma once

#include "base/error.h"
#include "transport/transport.h"

/* Attributes of scout.cubex. Those on what was left out are numbered from 1. */
#define CLOCKS_ATTRIBUTE "Partitur::Clocks"
#define LAUNCHES_ATTRIBUTE "Partitur::Launches" /* how commands without identifiers were linked to the host */
#define OMISSION_ATTRIBUTE "Partitur::LeftOut::"

struct analysis_options {
    bool statistics, critical_path, root_causes, late_receivers, time_correction;
    bool keeps_details; /* that only a report needs; for a single process */
    enum { SAY_NOTHING, SAY_SUMMARY, SAY_STAGES } verbosity;
    bool shows_progress;
    unsigned threads; /* at most this many in each process */
    bool writes_results;
    const char *result_folder; /* NULL for the trace's */
};

struct analysis;

/* Collective. Writes scout.cubex and trace.stat, and rank 0 prints what was done and what was left out. On a failure
 * all ranks return NULL, and rank 0 has the error. The options and the transport must outlive the result. */
struct analysis *analyse_trace(const char *path, const struct analysis_options *options,
                               const struct transport *transport, struct error *error);
void analysis_free(struct analysis *analysis);
