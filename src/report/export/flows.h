/* One rank's ends of messages, as flow events. The n-th send between two ranks with one communicator and tag meets the
 * n-th receive that was posted for it, so both ends get the same id without knowing of each other. */
#pragma once

#include "analysis/circles.h"
#include "report/export/track.h"

/* Set `circles`, and zero the rest. */
struct flows {
    const struct circles *circles;
    struct id_map sent, received; /* counts by channel */

    struct flow_end *receives; /* growable array in order of posting; those before `next` are done */
    size_t next;
    uint32_t first_number;       /* of receives[0] */
    struct id_map open_requests; /* to their numbers */
};

/* Takes the rank's events in order of time, as track_advance leaves them. */
void flows_add(struct flows *flows, const struct track *track, const struct event *event);

/* Writes what still waits, and frees the rest. Call it before the tracks are closed. */
void flows_finish(struct flows *flows);
