/* What results say about the measurement behind them: as attributes of a profile, as properties of a trace, and again
 * as attributes of that trace's analysis. */
#pragma once

#include "model/experiment.h"

#define PARTIAL_ATTRIBUTE "Partitur::Partial"   /* what is missing, if the run did not finish */
#define OVERHEAD_ATTRIBUTE "Partitur::Overhead" /* an estimate, in seconds summed over locations */
#define DROPPED_ATTRIBUTE "Partitur::Dropped"   /* how many functions the budget has dropped, if any */
#define COVERS_ATTRIBUTE "Partitur::Covers"     /* "FROM TO TOTAL" in seconds, if the trace has met its limit */
#define SAMPLING_ATTRIBUTE "Partitur::Sampling" /* the period in seconds, if functions were sampled */
#define RUN_ATTRIBUTE "Partitur::Run::"         /* begins those that say how the run was made, in words */

enum run_note {
    NOTE_PARTIAL,
    NOTE_OVERHEAD,
    NOTE_DROPPED,
    NOTE_COVERS,
    NOTE_SAMPLING,
    NOTE_COMMAND,
    NOTE_HOSTS,
    NOTE_MPI,
    NOTE_COMPILER,
    NOTE_THREADS,
    NOTE_SETTINGS,
    RUN_NOTE_COUNT,
};

extern const char *const run_note_keys[RUN_NOTE_COUNT];

/* To be freed. NULL if there is nothing to say. */
char *run_note_text(const struct experiment *experiment, enum run_note note, bool is_for_trace);
