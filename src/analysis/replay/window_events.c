/* One-sided communication. Transfers to and from devices use the same events, and are only counted. */
#include "analysis/replay/state.h"

enum { LOCK_EXCLUSIVE = 0, SYNC_MEMORY = 2 };

/* NO_ID for a window that is not MPI's. */
static uint32_t find_mpi_window(struct replay *replay, uint64_t id)
{
    const struct trace *trace = &replay->analysis->trace;
    uint32_t window = trace_index(trace, REFERENCE_WINDOW, id);
    if (window == NO_ID)
        omit(replay, OMITTED_UNDEFINED_REFERENCE);
    uint32_t communicator = window == NO_ID ? NO_ID : trace->window_communicators[window];
    return communicator != NO_ID && circle_of(&replay->analysis->circles, communicator)->is_mpi ? window : NO_ID;
}

static void add_window_call(struct replay *replay, struct window_call call)
{
    arrput(replay->timeline->operations.window_calls, call);
    replay->latest_window_call = call;
}

/* The event's first two fields are the window and the target. Returns the target's leader, or NO_ID. */
static uint32_t add_targeted_call(struct replay *replay, const struct event *event, enum window_action action)
{
    const struct analysis *analysis = replay->analysis;
    uint32_t window = find_mpi_window(replay, event->fields[0]), target = NO_ID;
    if (window == NO_ID)
        return NO_ID;
    if (event->fields[1] != NO_ID || action == WINDOW_ACCESS) {
        const struct circle *circle = circle_of(&analysis->circles, analysis->trace.window_communicators[window]);
        target = circle_peer(&analysis->circles, circle, analysis->circles.leaders[replay->timeline->location],
                             (uint32_t)event->fields[1]);
        if (target == NO_ID) {
            omit(replay, OMITTED_UNDEFINED_REFERENCE);
            return NO_ID;
        }
    }
    uint32_t call = call_of_event(replay, event->time);
    if (action == WINDOW_UNLOCK) {
        /* The call may itself wait for the lock, and the next holder waits for the moment of release. */
        add_window_call(replay, (struct window_call){call, window, target, WINDOW_FLUSH});
        call = instant_call(replay, event->time);
    }
    add_window_call(replay, (struct window_call){call, window, target, action});
    return target;
}

static void keep_access(struct replay *replay, struct message access)
{
    struct details *details = replay->timeline->details;
    if (!details || access.peer == NO_ID || access.bytes == 0 || access.bytes == UINT64_MAX)
        return;
    arrput(details->accesses, access);
    add_traffic(details, (struct traffic){replay->top->path, access.peer, access.tag == TAG_OF_GET, 1, access.bytes});
}

static void on_access(struct replay *replay, const struct event *event)
{
    const uint64_t *fields = event->fields;
    uint64_t put = event->record == RECORD_RMA_ATOMIC ? fields[3] : event->record == RECORD_RMA_PUT ? fields[2] : 0;
    uint64_t got = event->record == RECORD_RMA_ATOMIC ? fields[4] : event->record == RECORD_RMA_GET ? fields[2] : 0;
    if (put && put != UINT64_MAX)
        add_value(replay->timeline, METRIC_BYTES_PUT, replay->top->path, (double)put);
    if (got && got != UINT64_MAX)
        add_value(replay->timeline, METRIC_BYTES_GOT, replay->top->path, (double)got);
    uint32_t target = add_targeted_call(replay, event, WINDOW_ACCESS);
    keep_access(replay, (struct message){event->time, event->time, put, target, TAG_OF_PUT});
    keep_access(replay, (struct message){event->time, event->time, got, target, TAG_OF_GET});
}

static void on_window_collective(struct replay *replay, const struct event *event)
{
    struct collective collective = ended_collective(replay, event->time);
    collective.operation = (uint8_t)event->fields[0];
    collective.sequence = SEQUENCE_WINDOW;
    collective.scope = find_mpi_window(replay, event->fields[2]);
    if (collective.scope == NO_ID)
        return;
    arrput(replay->timeline->operations.collectives, collective);
    if (collective.operation == COLLECTIVE_BARRIER)
        add_window_call(replay, (struct window_call){collective.call, collective.scope, NO_ID, WINDOW_FENCE});
}

static void on_group_sync(struct replay *replay, const struct event *event)
{
    uint32_t window = find_mpi_window(replay, event->fields[1]);
    uint32_t group = trace_index(&replay->analysis->trace, REFERENCE_GROUP, event->fields[2]);
    enum region_kind kind = replay->progress[replay->top->path].kind;
    enum window_action action = kind == KIND_WINDOW_POST       ? WINDOW_POST
                                : kind == KIND_WINDOW_START    ? WINDOW_START
                                : kind == KIND_WINDOW_COMPLETE ? WINDOW_COMPLETE
                                                               : WINDOW_WAIT;
    bool is_sure = action != WINDOW_WAIT || kind == KIND_WAIT || (kind == KIND_POLL && event->fields[0] & SYNC_MEMORY);
    if (window != NO_ID && group != NO_ID && is_sure)
        add_window_call(replay, (struct window_call){call_of_event(replay, event->time), window, group, action});
}

/* A flush names neither window nor target. It is taken to go with the access before it. */
void end_window_flush(struct replay *replay)
{
    struct window_call call = replay->latest_window_call;
    if (arrlen(replay->timeline->operations.window_calls) > 0 && call.action == WINDOW_ACCESS)
        add_window_call(replay, (struct window_call){replay->call.id, call.window, call.partner, WINDOW_FLUSH});
}

void on_window_event(struct replay *replay, const struct event *event)
{
    switch (event->record) {
    case RECORD_RMA_COLLECTIVE_END:
        on_window_collective(replay, event);
        break;
    case RECORD_RMA_GROUP_SYNC:
        on_group_sync(replay, event);
        break;
    case RECORD_RMA_REQUEST_LOCK:
    case RECORD_RMA_ACQUIRE_LOCK:
        add_targeted_call(replay, event,
                          event->fields[3] == LOCK_EXCLUSIVE ? WINDOW_LOCK_EXCLUSIVE : WINDOW_LOCK_SHARED);
        break;
    case RECORD_RMA_RELEASE_LOCK:
        add_targeted_call(replay, event, WINDOW_UNLOCK);
        break;
    default:
        on_access(replay, event);
    }
}
