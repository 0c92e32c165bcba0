/* Cuts a location's time into calls and what lies between them. */
#include "analysis/replay/state.h"

/* Indices have 32 bits, and two of them are taken for other uses. */
enum { MAX_RECORDS = 1 << 30 };

static void end_polling(struct replay *replay)
{
    struct operations *operations = &replay->timeline->operations;
    arrlast(operations->pollings).end_poll = arrlenu(operations->polls);
    arrlast(operations->pollings).end_slice = (uint32_t)arrlenu(replay->timeline->slices);
    replay->polling.is_running = false;
    cut_slices(replay);
}

void close_call(struct replay *replay)
{
    if (unlikely(replay->polling.is_running))
        end_polling(replay);
    if (replay->call.id == NO_ID)
        return;
    replay->timeline->calls[replay->call.id].leave = replay->now;
    replay->call.id = NO_ID;
    cut_slices(replay);
}

void limit_records(struct replay *replay)
{
    if (unlikely(replay->first_open_slice >= MAX_RECORDS))
        record_stream_reject(&replay->decoder.stream, "the limit of 2^30 records for a location is reached");
}

/* Begins a call on the innermost path, at the present time. */
uint32_t open_call(struct replay *replay)
{
    struct timeline *timeline = replay->timeline;
    close_call(replay);
    cut_slices(replay);
    replay->call.id = (uint32_t)arrlenu(timeline->calls);
    replay->call.started = replay->now;
    replay->call.collective_begin = NEVER;
    replay->call.created_communicator = NO_ID;
    replay->call.has_events = replay->call.has_collective = false;
    replay->call.ends_with_collective = replay->call.is_inner_barrier = false;
    arrput(timeline->calls, ((struct call){replay->now, replay->now, replay->first_open_slice}));
    add_ticks(replay, replay->top->path, 0);
    limit_records(replay);
    return replay->call.id;
}

/* A call of no length, which marks a moment. */
uint32_t instant_call(struct replay *replay, uint64_t time)
{
    advance(replay, time);
    uint32_t call = open_call(replay);
    close_call(replay);
    return call;
}

/* An event outside any region that is known to synchronise can make others wait, but shows no waiting of its own. */
uint32_t call_of_event(struct replay *replay, uint64_t time)
{
    if (unlikely(replay->call.id == NO_ID))
        return instant_call(replay, time);
    replay->call.has_events = true;
    return replay->call.id;
}

static void begin_poll(struct replay *replay)
{
    struct timeline *timeline = replay->timeline;
    if (replay->polling.is_running) {
        replay->call.id = arrlast(timeline->operations.pollings).call;
    } else {
        struct polling polling = {.call = open_call(replay), .first_poll = arrlenu(timeline->operations.polls)};
        arrput(timeline->operations.pollings, polling);
        replay->polling.is_running = true;
    }
    replay->polling.enter = replay->now;
}

static void end_poll(struct replay *replay)
{
    struct timeline *timeline = replay->timeline;
    for (uint64_t enter = replay->polling.enter; enter < replay->now;) {
        uint32_t ticks = (uint32_t)minimum(replay->now - enter, UINT32_MAX);
        arrput(timeline->operations.polls, ((struct poll){enter, ticks, replay->top->path}));
        enter += ticks;
    }
    timeline->calls[replay->call.id].leave = replay->now;
    if (replay->call.has_events)
        end_polling(replay);
    replay->call.id = NO_ID;
}

void begin_call_region(struct replay *replay, enum region_kind kind)
{
    replay->timeline->has_blocking_probe |= kind == KIND_PROBE;
    if (kind == KIND_POLL)
        begin_poll(replay);
    else if (unlikely(concerns_device(kind)))
        begin_device_region(replay, kind);
    else
        open_call(replay);
}

void end_call_region(struct replay *replay, enum region_kind kind)
{
    if (unlikely(concerns_device(kind))) {
        end_device_region(replay, kind);
        return;
    }
    /* A barrier is always counted, or the threads of a team would fall out of step. */
    if (is_team_barrier(kind))
        end_barrier(replay);
    if (replay->call.id == NO_ID)
        return;
    if (kind == KIND_POLL && replay->polling.is_running) {
        end_poll(replay);
        return;
    }
    if (kind > KIND_MPI)
        end_mpi_call(replay, kind);
    close_call(replay);
}
