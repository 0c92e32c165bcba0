/* What a region means for synchronisation, from its role, paradigm and name. */
#pragma once

#include "model/definitions.h"

enum region_kind {
    KIND_PLAIN,
    KIND_SLEEP,
    KIND_PARALLEL,
    KIND_TASKS,       /* the root of the tasks' call paths */
    KIND_MEASUREMENT, /* time that the measurement took */
    KIND_DEVICE_IDLE, /* the gaps between a stream's commands */
    FIRST_CALL_KIND,  /* a visit to any of the following becomes a call in the timeline */
    KIND_EXPLICIT_BARRIER = FIRST_CALL_KIND,
    KIND_IMPLICIT_BARRIER,
    KIND_CRITICAL,
    KIND_OMP_LOCK,
    KIND_MUTEX,
    KIND_CONDITION,
    KIND_THREAD_JOIN,
    KIND_STREAM, /* what a stream's commands lie in */
    KIND_KERNEL, /* the call is the gap before a command */
    KIND_COPY,
    KIND_KERNEL_LAUNCH,
    KIND_COPY_LAUNCH,
    KIND_DEVICE_CALL,   /* launches or waits only if its attributes say so */
    KIND_BLOCKING_COPY, /* this and the next may wait */
    KIND_DEVICE_SYNC,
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

static inline bool is_team_barrier(enum region_kind kind)
{
    return kind == KIND_EXPLICIT_BARRIER || kind == KIND_IMPLICIT_BARRIER;
}

static inline bool is_command(enum region_kind kind)
{
    return kind == KIND_KERNEL || kind == KIND_COPY;
}

static inline bool is_device_call(enum region_kind kind)
{
    return kind >= KIND_KERNEL_LAUNCH && kind <= KIND_DEVICE_SYNC;
}

static inline bool concerns_device(enum region_kind kind)
{
    return kind >= KIND_STREAM && kind <= KIND_DEVICE_SYNC;
}

/* The kind of each region; both are growable arrays. Gives regions the paradigm and role that their names show, where
 * the tool that wrote the trace did not. */
uint8_t *classify_all_regions(struct region *regions, bool has_streams);
