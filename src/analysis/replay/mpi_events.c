/* Messages, requests and collectives. */
#include "analysis/replay/state.h"

/* An entry in `requests` has the operation's index above its type. */
enum { REQUEST_TYPE_BITS = 2, REQUEST_TYPE_MASK = (1 << REQUEST_TYPE_BITS) - 1 };

static uint32_t find_mpi_communicator(struct replay *replay, uint64_t id)
{
    uint32_t communicator = trace_index(&replay->analysis->trace, REFERENCE_COMMUNICATOR, id);
    if (communicator != NO_ID && circle_of(&replay->analysis->circles, communicator)->is_mpi)
        return communicator;
    omit(replay, OMITTED_UNDEFINED_REFERENCE);
    return NO_ID;
}

/* The fields are those of any message event: peer, communicator and tag. A link is the first channel of the former
 * two, and saves looking them up again for another tag. */
static uint32_t find_channel(struct replay *replay, const uint64_t *fields)
{
    struct operations *operations = &replay->timeline->operations;
    uint32_t tag = (uint32_t)fields[2], next = (uint32_t)arrlenu(operations->channels);
    uint64_t link_key = pair_key((uint32_t)fields[0], (uint32_t)fields[1]);
    uint32_t link = id_map_get(&replay->links, link_key);
    if (likely(link != NO_ID)) {
        uint32_t id = operations->channels[link].tag == tag ? link : id_map_get(&replay->channels, pair_key(link, tag));
        if (likely(id != NO_ID))
            return id;
        struct channel channel = {operations->channels[link].peer, operations->channels[link].communicator, tag};
        arrput(operations->channels, channel);
        id_map_put(&replay->channels, pair_key(link, tag), next);
        return next;
    }
    const struct circles *circles = &replay->analysis->circles;
    uint32_t communicator = find_mpi_communicator(replay, fields[1]);
    if (communicator == NO_ID)
        return NO_ID;
    uint32_t peer = circle_peer(circles, circle_of(circles, communicator), circles->leaders[replay->timeline->location],
                                (uint32_t)fields[0]);
    if (peer == NO_ID) {
        omit(replay, OMITTED_UNDEFINED_REFERENCE);
        return NO_ID;
    }
    arrput(operations->channels, ((struct channel){peer, communicator, tag}));
    id_map_put(&replay->links, link_key, next);
    return next;
}

static struct completion completed_in(const struct replay *replay, uint32_t call)
{
    return (struct completion){call, replay->timeline->location, false};
}

static void add_loose_end(struct replay *replay, uint64_t request, uint64_t time, enum request_type type, size_t index,
                          bool is_start)
{
    struct loose_end end = {request, time, replay->timeline->location, (uint32_t)index, type, is_start};
    arrput(replay->loose_ends, end);
}

static void add_loose_start(struct replay *replay, uint64_t request, uint32_t entry)
{
    const struct timeline *timeline = replay->timeline;
    enum request_type type = entry & REQUEST_TYPE_MASK;
    uint32_t index = entry >> REQUEST_TYPE_BITS;
    uint32_t call = type == REQUEST_COLLECTIVE ? timeline->operations.collectives[index].call
                                               : timeline->operations.transfers[type][index].call;
    add_loose_end(replay, request, timeline->calls[call].enter, type, index, true);
}

static void start_request(struct replay *replay, uint64_t request, enum request_type type, size_t index)
{
    uint32_t earlier = id_map_get(&replay->requests, request);
    if (unlikely(earlier != NO_ID))
        add_loose_start(replay, request, earlier);
    id_map_put(&replay->requests, request, (uint32_t)index << REQUEST_TYPE_BITS | type);
}

/* The index of the operation that this thread started as `request`, or NO_ID. */
static uint32_t end_request(struct replay *replay, uint64_t request, enum request_type type)
{
    uint32_t entry = id_map_remove(&replay->requests, request);
    if (likely(entry != NO_ID && (entry & REQUEST_TYPE_MASK) == type))
        return entry >> REQUEST_TYPE_BITS;
    if (entry != NO_ID)
        add_loose_start(replay, request, entry);
    return NO_ID;
}

void collect_loose_ends(struct replay *replay)
{
    for (size_t i = 0; replay->requests.slots && i <= replay->requests.mask; i++)
        if (replay->requests.slots[i].id != NO_ID)
            add_loose_start(replay, replay->requests.slots[i].key, replay->requests.slots[i].id);
}

static void count_message(struct replay *replay, enum direction direction, uint64_t bytes)
{
    static const enum analysis_metric metrics[][3] = {
        [SENDS] = {METRIC_SYNCS_SEND, METRIC_COMMS_SEND, METRIC_BYTES_SENT},
        [RECEIVES] = {METRIC_SYNCS_RECEIVE, METRIC_COMMS_RECEIVE, METRIC_BYTES_RECEIVED}};
    add_value(replay->timeline, metrics[direction][bytes > 0], replay->top->path, 1);
    if (bytes > 0 && bytes != UINT64_MAX)
        add_value(replay->timeline, metrics[direction][2], replay->top->path, (double)bytes);
}

void on_send(struct replay *replay, const struct event *event)
{
    struct transfer **sends = &replay->timeline->operations.transfers[SENDS];
    uint32_t call = call_of_event(replay, event->time);
    struct transfer send = {event->time, find_channel(replay, event->fields), call, completed_in(replay, call)};
    send.completion.is_empty = event->fields[3] == 0;
    replay->call.started = event->time;
    if (event->record == RECORD_MPI_ISEND) {
        send.completion.call = NO_ID;
        start_request(replay, event->fields[4], REQUEST_SEND, arrlenu(*sends));
    }
    arrput(*sends, send);
    count_message(replay, SENDS, event->fields[3]);
    if (unlikely(replay->timeline->details) && send.channel != NO_ID) {
        uint32_t peer = replay->timeline->operations.channels[send.channel].peer;
        add_traffic(replay->timeline->details, (struct traffic){replay->top->path, peer, false, 1, event->fields[3]});
    }
}

void on_receive(struct replay *replay, const struct event *event)
{
    struct transfer **receives = &replay->timeline->operations.transfers[RECEIVES];
    uint32_t call = call_of_event(replay, event->time), posted = NO_ID;
    struct transfer receive = {event->time, find_channel(replay, event->fields), call, completed_in(replay, call)};
    receive.completion.is_empty = event->fields[3] == 0;
    if (event->record == RECORD_MPI_IRECV) {
        posted = end_request(replay, event->fields[4], REQUEST_RECEIVE);
        if (unlikely(posted == NO_ID))
            add_loose_end(replay, event->fields[4], event->time, REQUEST_RECEIVE, arrlenu(*receives), false);
    }
    if (unlikely(replay->timeline->details))
        set_receive_size(replay->timeline->details, posted == NO_ID ? arrlenu(*receives) : posted, event->fields[3]);
    if (posted == NO_ID) {
        arrput(*receives, receive);
    } else {
        receive.call = (*receives)[posted].call;
        (*receives)[posted] = receive;
    }
    count_message(replay, RECEIVES, event->fields[3]);
}

static void cancel_request(struct replay *replay, const struct event *event)
{
    uint32_t entry = id_map_remove(&replay->requests, event->fields[0]);
    if (entry == NO_ID)
        add_loose_end(replay, event->fields[0], event->time, REQUEST_CANCELLED, 0, false);
    else if ((entry & REQUEST_TYPE_MASK) == REQUEST_SEND)
        replay->timeline->operations.transfers[SENDS][entry >> REQUEST_TYPE_BITS].channel = NO_ID;
}

void on_request(struct replay *replay, const struct event *event)
{
    struct operations *operations = &replay->timeline->operations;
    uint32_t call = call_of_event(replay, event->time);
    uint64_t request = event->fields[0];
    if (event->record == RECORD_MPI_IRECV_REQUEST) {
        start_request(replay, request, REQUEST_RECEIVE, arrlenu(operations->transfers[RECEIVES]));
        arrput(operations->transfers[RECEIVES], ((struct transfer){0, NO_ID, call, completed_in(replay, NO_ID)}));
    } else if (event->record == RECORD_MPI_ISEND_COMPLETE) {
        uint32_t send = end_request(replay, request, REQUEST_SEND);
        if (likely(send != NO_ID))
            operations->transfers[SENDS][send].completion.call = call;
        else
            add_loose_end(replay, request, event->time, REQUEST_SEND, call, false);
    } else if (event->record == RECORD_NON_BLOCKING_COLLECTIVE_REQUEST) {
        start_request(replay, request, REQUEST_COLLECTIVE, arrlenu(operations->collectives));
        struct collective started = {
            .begin = replay->timeline->calls[call].enter, .call = call, .sequence = SEQUENCE_UNKNOWN};
        arrput(operations->collectives, started);
    } else {
        cancel_request(replay, event);
    }
}

void on_collective_begin(struct replay *replay, const struct event *event)
{
    /* Outside a known region, the two events bound the call. */
    if (replay->call.id == NO_ID) {
        advance(replay, event->time);
        open_call(replay);
        replay->call.ends_with_collective = true;
    }
    replay->call.has_events = replay->call.has_collective = true;
    replay->call.started = replay->call.collective_begin = event->time;
}

static void count_collective(struct replay *replay, uint64_t sent, uint64_t received)
{
    static const enum analysis_metric metrics[2][2] = {{METRIC_SYNCS_COLLECTIVE, METRIC_COMMS_DESTINATION},
                                                       {METRIC_COMMS_SOURCE, METRIC_COMMS_EXCHANGE}};
    add_value(replay->timeline, metrics[sent > 0][received > 0], replay->top->path, 1);
    if (sent > 0 && sent != UINT64_MAX)
        add_value(replay->timeline, METRIC_BYTES_OUT, replay->top->path, (double)sent);
    if (received > 0 && received != UINT64_MAX)
        add_value(replay->timeline, METRIC_BYTES_IN, replay->top->path, (double)received);
}

/* The collective that the present call ends at `time`. */
struct collective ended_collective(struct replay *replay, uint64_t time)
{
    uint64_t begin =
        replay->call.id == NO_ID || replay->call.collective_begin == NEVER ? 0 : replay->call.collective_begin;
    uint32_t call = call_of_event(replay, time);
    if (replay->call.id != NO_ID && replay->call.ends_with_collective) {
        advance(replay, time);
        close_call(replay);
    }
    begin = maximum(begin, replay->timeline->calls[call].enter);
    return (struct collective){begin, maximum(begin, time), call, completed_in(replay, call), .root = ROOT_NONE};
}

static enum sequence sequence_of(const struct replay *replay, const struct event *event)
{
    if (event->record == RECORD_NON_BLOCKING_COLLECTIVE_COMPLETE)
        return SEQUENCE_NONBLOCKING;
    if (event->fields[0] < COLLECTIVE_CREATE_HANDLE)
        return SEQUENCE_BLOCKING;
    enum region_kind kind = replay->progress[replay->top->path].kind;
    bool makes_communicator = kind == KIND_DERIVE_COMMUNICATOR || kind == KIND_FOUND_COMMUNICATOR;
    return event->fields[0] == COLLECTIVE_CREATE_HANDLE && makes_communicator ? SEQUENCE_CREATION : SEQUENCE_UNKNOWN;
}

void on_collective_end(struct replay *replay, const struct event *event)
{
    struct collective **collectives = &replay->timeline->operations.collectives;
    struct collective collective = ended_collective(replay, event->time);
    collective.operation = (uint8_t)event->fields[0];
    collective.scope = find_mpi_communicator(replay, event->fields[1]);
    collective.root = (uint32_t)event->fields[2];
    collective.sends = event->fields[3] > 0;
    collective.receives = event->fields[4] > 0;
    collective.sequence = collective.scope == NO_ID ? SEQUENCE_UNKNOWN : sequence_of(replay, event);
    if (collective.operation < COLLECTIVE_CREATE_HANDLE)
        count_collective(replay, event->fields[3], event->fields[4]);
    uint32_t started = NO_ID;
    if (event->record == RECORD_NON_BLOCKING_COLLECTIVE_COMPLETE) {
        started = end_request(replay, event->fields[5], REQUEST_COLLECTIVE);
        if (started == NO_ID)
            add_loose_end(replay, event->fields[5], event->time, REQUEST_COLLECTIVE, arrlenu(*collectives), false);
    }
    if (started == NO_ID) {
        arrput(*collectives, collective);
    } else {
        collective.begin = (*collectives)[started].begin;
        collective.call = (*collectives)[started].call;
        (*collectives)[started] = collective;
    }
}

static void add_whole_call(struct replay *replay, enum sequence sequence, uint32_t scope, uint32_t root)
{
    uint32_t call = replay->call.id;
    struct collective collective = {replay->timeline->calls[call].enter,
                                    replay->now,
                                    call,
                                    completed_in(replay, call),
                                    scope,
                                    root,
                                    .sequence = sequence};
    arrput(replay->timeline->operations.collectives, collective);
}

static void end_creation(struct replay *replay, enum region_kind kind)
{
    uint32_t created = replay->call.created_communicator;
    uint32_t parent = created == NO_ID ? NO_ID : replay->analysis->trace.definitions.communicators[created].parent;
    if (kind == KIND_DERIVE_COMMUNICATOR && parent != NO_ID)
        add_whole_call(replay, SEQUENCE_DERIVATION, parent, created);
    else if (created != NO_ID)
        add_whole_call(replay, SEQUENCE_FOUNDING, created, ROOT_NONE);
    replay->timeline->has_anonymous_creation |= kind == KIND_DERIVE_COMMUNICATOR && parent == NO_ID;
}

void end_mpi_call(struct replay *replay, enum region_kind kind)
{
    struct timeline *timeline = replay->timeline;
    if (kind == KIND_INIT && timeline->init_call == NO_ID) {
        timeline->init_call = replay->call.id;
        add_whole_call(replay, SEQUENCE_INIT, 0, ROOT_NONE);
    } else if (kind == KIND_FINALIZE && timeline->finalize_call == NO_ID) {
        timeline->finalize_call = replay->call.id;
        add_whole_call(replay, SEQUENCE_FINALIZE, 0, ROOT_NONE);
    } else if ((kind == KIND_DERIVE_COMMUNICATOR || kind == KIND_FOUND_COMMUNICATOR) && !replay->call.has_collective) {
        end_creation(replay, kind);
    } else if (kind == KIND_MATCHED_RECEIVE && !replay->call.has_events) {
        /* Some tools record nothing of a message that a probe has matched. */
        timeline->blind_time = minimum(timeline->blind_time, timeline->calls[replay->call.id].enter);
    } else if (kind == KIND_WINDOW_FLUSH) {
        end_window_flush(replay);
    }
}
