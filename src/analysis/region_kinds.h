/* What a region means for synchronisation, from its role, paradigm and name. */
#pragma once

#include "model/definitions.h"

enum region_kind {
    KIND_PLAIN,
    KIND_PARALLEL,
    KIND_TASKS,       /* the root of the tasks' call paths */
    KIND_MEASUREMENT, /* time that the measurement took */
    FIRST_CALL_KIND,  /* a visit to any of the following becomes a call in the timeline */
    KIND_EXPLICIT_BARRIER = FIRST_CALL_KIND,
    KIND_IMPLICIT_BARRIER,
    KIND_CRITICAL,
    KIND_OMP_LOCK,
    KIND_MUTEX,
    KIND_CONDITION,
    KIND_THREAD_JOIN,
    FIRST_MPI_KIND,
    KIND_MPI = FIRST_MPI_KIND, /* any other call that may communicate */
    KIND_INIT,
    KIND_FINALIZE,
    KIND_BLOCKING_SEND, /* may wait for its receiver */
    KIND_START,
    KIND_WAIT,
    KIND_POLL,
    KIND_PROBE,
    KIND_MATCHED_RECEIVE,
    KIND_NEIGHBOR_COLLECTIVE,
    KIND_DERIVE_COMMUNICATOR, /* collective over the parent */
    KIND_FOUND_COMMUNICATOR,  /* collective over the new one */
    KIND_WINDOW_POST,
    KIND_WINDOW_START,
    KIND_WINDOW_COMPLETE,
    KIND_WINDOW_FLUSH,
};

/* The kind of each region; both are growable arrays. Gives regions the paradigm and role that their names show, where
 * the tool that wrote the trace did not. */
uint8_t *classify_all_regions(struct region *regions);
