/* Completes an event file of our runtime's that breaks off in the middle of a run. */
#pragma once

#include "format/piece/state.h"

#define NO_CUT UINT64_MAX

struct repaired_events {
    uint64_t count, last_time;
    bool has_lost_events; /* the file was shorter than the thread's state says, or damaged */
};

/* Keeps the stored chunks, adds the state's own, and ends every region, task, team and thread that is then open: at
 * `time`, or right after the last event if some are missing. Discards all after `cut_time`. Creates the file if need
 * be. May be repeated. */
bool repair_event_file(const char *path, const struct thread_state *state, uint64_t time, uint64_t cut_time,
                       struct repaired_events *result, struct error *error);
