/* What the analysis keeps of one location only for the report's timeline and matrix, under `keeps_details`. Times are
 * ticks on the corrected clock. All arrays are growable arrays. */
#pragma once

#include "analysis/timeline.h"

/* A trace of at most this many events keeps all its steps, which spares it a second reading. */
enum { SMALL_TRACE_EVENTS = 3 * 1000 * 1000 };

/* From `time` on, `path` is the innermost call path. */
struct __attribute__((packed, aligned(4))) step {
    uint64_t time;
    uint32_t path; /* NO_ID while the location is idle */
};

/* Cuts the slices like a call does, so that they tell when the work was done in code that rarely synchronises. */
struct mark {
    uint64_t time;
    uint64_t event_count; /* before it */
    uint32_t slice;       /* the first after it */
};

/* A message, or an access to a window. */
struct message {
    uint64_t send_time, receive_time;
    uint64_t bytes;
    uint32_t peer; /* a location */
    uint32_t tag;
};

/* No message has these tags. */
#define TAG_OF_PUT (NO_ID - 1)
#define TAG_OF_GET NO_ID

/* All that one call path moved to or from one rank. */
struct traffic {
    uint32_t path;
    uint32_t peer : 31; /* a leader */
    bool is_fetched : 1;
    uint64_t messages, bytes;
};

struct span {
    uint64_t from, to;
};

struct details {
    struct mark *marks; /* the first is at the first event */
    struct step *steps; /* all of them, or none */
    struct message *received, *accesses;
    struct traffic *traffic;
    struct span *critical; /* its parts of the critical path, the latest first */

    /* For the analysis itself. */
    struct id_map traffic_by_path_and_peer;
    uint64_t *receive_sizes; /* by transfer */
    uint64_t *shifts;        /* by which the clock was corrected at each call's start and end; NULL if it was not */
    struct seek_point *seek_points;
    struct fork *forks; /* that made it a worker, with its own call paths */
};

/* In a run of polls, only a part of that time is waiting. */
static inline struct span span_of_wait(const struct timeline *timeline, const struct wait *wait)
{
    uint64_t enter = timeline->calls[wait->call].enter;
    return (struct span){enter, enter + (wait->metric == METRIC_POLLING_WAIT ? wait->part : wait->duration)};
}

void add_traffic(struct details *details, struct traffic traffic);
void set_receive_size(struct details *details, size_t transfer, uint64_t bytes);
void details_free(struct details *details);
