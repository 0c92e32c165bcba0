#include "report/export/flows.h"

#include <inttypes.h>

#include "base/containers.h"

/* A receive that stays open while so many others complete no longer holds them back, which bounds the memory. */
enum { MOST_HELD_RECEIVES = 1 << 16 };

enum { PEER_FIELD, COMMUNICATOR_FIELD, TAG_FIELD, SIZE_FIELD, REQUEST_FIELD };

struct flow_end {
    const struct track *track; /* NULL for one that gets no event */
    uint64_t channel, bytes, request;
    int64_t time;
    uint32_t tag;
    bool is_open;
};

/* SplitMix64's finaliser. */
static uint64_t mix(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static struct flow_end end_of(const struct flows *flows, const struct track *track, const struct event *event,
                              bool is_send)
{
    uint32_t communicator =
        trace_index(track->writer->trace, REFERENCE_COMMUNICATOR, event->fields[COMMUNICATOR_FIELD]);
    if (communicator == NO_ID)
        return (struct flow_end){0};
    uint32_t own = flows->circles->leaders[track->location], tag = (uint32_t)event->fields[TAG_FIELD];
    uint32_t peer =
        circle_peer(flows->circles, circle_of(flows->circles, communicator), own, (uint32_t)event->fields[PEER_FIELD]);
    uint64_t ranks = is_send ? pair_key(own, peer) : pair_key(peer, own);
    return (struct flow_end){peer == NO_ID ? NULL : track, mix(mix(ranks + 1) + pair_key(communicator, tag)),
                             event->fields[SIZE_FIELD], .time = track->now, .tag = tag};
}

static void put_end(struct id_map *counts, const struct flow_end *end, char phase)
{
    if (!end->track)
        return;
    uint32_t earlier = id_map_get(counts, end->channel) + 1;
    id_map_put(counts, end->channel, earlier);
    track_begin_event(end->track, phase, end->time);
    fprintf(end->track->writer->stream,
            ",\"cat\":\"mpi\",\"name\":\"message\",\"bp\":\"e\",\"id\":\"0x%" PRIx64
            "\",\"args\":{\"tag\":%u,\"bytes\":%" PRIu64 "}}",
            mix(end->channel + earlier), end->tag, end->bytes);
}

/* A receive has its number once all that were posted before it are complete. */
static void release_receives(struct flows *flows, size_t most_held)
{
    for (; flows->next < arrlenu(flows->receives); flows->next++) {
        const struct flow_end *receive = &flows->receives[flows->next];
        if (receive->is_open && arrlenu(flows->receives) - flows->next <= most_held)
            break;
        if (receive->is_open)
            id_map_remove(&flows->open_requests, receive->request);
        put_end(&flows->received, receive, 'f');
    }
    if (flows->next > arrlenu(flows->receives) / 2) {
        arrdeln(flows->receives, 0, flows->next);
        flows->first_number += (uint32_t)flows->next;
        flows->next = 0;
    }
}

/* The place that the request was posted at, or NULL. */
static struct flow_end *close_request(struct flows *flows, uint64_t request)
{
    uint32_t number = id_map_remove(&flows->open_requests, request);
    return number == NO_ID ? NULL : &flows->receives[number - flows->first_number];
}

static void cancel(struct flows *flows, uint64_t request)
{
    struct flow_end *posted = close_request(flows, request);
    if (posted)
        posted->is_open = false;
}

static void receive(struct flows *flows, const struct track *track, const struct event *event)
{
    struct flow_end *place =
        event->record == RECORD_MPI_IRECV ? close_request(flows, event->fields[REQUEST_FIELD]) : NULL;
    if (!place)
        place = arraddnptr(flows->receives, 1);
    *place = end_of(flows, track, event, false);
    /* One that is held comes after the end of its call in the file, and at the same time would fall outside it. */
    if (place != &flows->receives[flows->next])
        place->time--;
}

void flows_add(struct flows *flows, const struct track *track, const struct event *event)
{
    if (event->record == RECORD_MPI_SEND || event->record == RECORD_MPI_ISEND) {
        struct flow_end end = end_of(flows, track, event, true);
        put_end(&flows->sent, &end, 's');
    } else if (event->record == RECORD_MPI_REQUEST_CANCELLED) {
        cancel(flows, event->fields[0]);
    } else if (event->record == RECORD_MPI_IRECV_REQUEST) {
        cancel(flows, event->fields[0]);
        id_map_put(&flows->open_requests, event->fields[0], flows->first_number + (uint32_t)arrlenu(flows->receives));
        arrput(flows->receives, ((struct flow_end){.request = event->fields[0], .is_open = true}));
    } else {
        receive(flows, track, event);
    }
    release_receives(flows, MOST_HELD_RECEIVES);
}

void flows_finish(struct flows *flows)
{
    release_receives(flows, 0);
    arrfree(flows->receives);
    id_map_free(&flows->sent);
    id_map_free(&flows->received);
    id_map_free(&flows->open_requests);
}
