/* The loop over one location's events. */
#include "analysis/progress_bar.h"
#include "analysis/replay/state.h"

enum { EVENTS_PER_REPORT = 1 << 16 };

static void on_program_begin(struct replay *replay, const struct event *event)
{
    replay->timeline->program = trace_index(&replay->analysis->trace, REFERENCE_STRING, event->fields[0]);
    replay->timeline->argument_count = (uint32_t)event->fields[1];
    replay->progress[ROOT_PATH].visits++;
    replay->frames[0].is_idle = false;
}

static void on_rare_event(struct replay *replay, const struct event *event)
{
    switch (event->record) {
    case RECORD_BUFFER_FLUSH:
        on_flush(replay, event);
        break;
    case RECORD_MEASUREMENT_ON_OFF:
        on_recording_switch(replay, event);
        break;
    case RECORD_PROGRAM_BEGIN:
        on_program_begin(replay, event);
        break;
    case RECORD_PROGRAM_END:
        advance(replay, event->time);
        break;
    case RECORD_COMM_CREATE:
        replay->call.created_communicator =
            trace_index(&replay->analysis->trace, REFERENCE_COMMUNICATOR, event->fields[0]);
        break;
    case RECORD_RMA_COLLECTIVE_END ... RECORD_RMA_ACQUIRE_LOCK:
    case RECORD_RMA_RELEASE_LOCK:
        on_window_event(replay, event);
        break;
    case RECORD_RMA_PUT ... RECORD_RMA_OP_COMPLETE_NON_BLOCKING:
        if (is_stream(replay->analysis, replay->timeline->location))
            on_stream_access(replay, event);
        if (event->record <= RECORD_RMA_ATOMIC)
            on_window_event(replay, event);
        break;
    case RECORD_THREAD_FORK:
        on_fork(replay, event);
        break;
    case RECORD_THREAD_TEAM_END:
        on_team_end(replay, event);
        break;
    case RECORD_THREAD_ACQUIRE_LOCK:
    case RECORD_THREAD_RELEASE_LOCK:
    case RECORD_OMP_ACQUIRE_LOCK:
    case RECORD_OMP_RELEASE_LOCK:
    case RECORD_THREAD_CREATE ... RECORD_THREAD_END:
        on_handover(replay, event);
        break;
    case RECORD_THREAD_TASK_SWITCH:
    case RECORD_OMP_TASK_SWITCH:
        on_task_switch(replay, event);
        break;
    case RECORD_THREAD_TASK_COMPLETE:
    case RECORD_OMP_TASK_COMPLETE:
        on_task_complete(replay, event);
        break;
    case RECORD_CALLING_CONTEXT_ENTER ... RECORD_CALLING_CONTEXT_SAMPLE:
        if (replay->team.phase == TEAM_STEADY || event->record != RECORD_CALLING_CONTEXT_SAMPLE)
            on_calling_context(replay, event);
        break;
    case RECORD_METRIC:
        on_metric(replay, event);
        break;
    default:
        break;
    }
}

/* Tools are careless about a trace's length, but a timestamp far beyond it is damage, and would swamp all results. */
static uint64_t find_time_limit(const struct trace *trace, uint64_t first_time)
{
    const uint64_t longest = 1ULL << 56;
    double span = 100 * ((double)trace->length + 60 * (double)trace->ticks_per_second);
    bool is_plausible = trace->length > 0 && span < (double)longest && first_time - trace->start_time < (uint64_t)span;
    return minimum(first_time, INT64_MAX) + (is_plausible ? (uint64_t)span : longest);
}

/* False if the event has to wait for another location. */
ALWAYS_INLINE bool on_event(struct replay *replay, const struct event *event)
{
    if (unlikely(event->time > replay->time_limit)) {
        record_stream_reject(&replay->decoder.stream, "a timestamp lies far beyond the end of the run");
        return true;
    }
    if (unlikely(replay->analysis->trace.notes[NOTE_DROPPED]) &&
        (event->record == RECORD_ENTER || event->record == RECORD_LEAVE) &&
        is_dropped(replay, (uint32_t)event->fields[0]))
        return true;
    if (unlikely(replay->team.phase == TEAM_JOINING) && !continues_join(replay, event))
        finish_join(replay, event->time);
    switch (event->record) {
    case RECORD_ENTER:
    case RECORD_LEAVE:
        if (unlikely(event->time < replay->now))
            omit(replay, OMITTED_BACKWARD_TIME);
        if (event->record == RECORD_LEAVE)
            leave_region(replay, event->time, (uint32_t)event->fields[0]);
        else
            enter_path(
                replay, event->time,
                (struct frame){entered_path(replay, (uint32_t)event->fields[0]), (uint32_t)event->fields[0], NO_ID});
        break;
    case RECORD_MPI_SEND:
    case RECORD_MPI_ISEND:
        on_send(replay, event);
        break;
    case RECORD_MPI_RECV:
    case RECORD_MPI_IRECV:
        on_receive(replay, event);
        break;
    case RECORD_MPI_IRECV_REQUEST:
    case RECORD_MPI_ISEND_COMPLETE:
    case RECORD_MPI_REQUEST_CANCELLED:
    case RECORD_NON_BLOCKING_COLLECTIVE_REQUEST:
        on_request(replay, event);
        break;
    case RECORD_MPI_COLLECTIVE_BEGIN:
    case RECORD_RMA_COLLECTIVE_BEGIN:
        on_collective_begin(replay, event);
        break;
    case RECORD_MPI_COLLECTIVE_END:
    case RECORD_NON_BLOCKING_COLLECTIVE_COMPLETE:
        on_collective_end(replay, event);
        break;
    case RECORD_THREAD_TEAM_BEGIN:
        return on_team_begin(replay, event);
    default:
        on_rare_event(replay, event);
    }
    return true;
}

/* Most events enter or leave a function of the program. False for all others. */
ALWAYS_INLINE bool on_plain_event(struct replay *replay, const struct event *event)
{
    if (unlikely(replay->has_pending_work || event->time - replay->now >= LONG_SLICE))
        return false;
    uint32_t region = (uint32_t)event->fields[0];
    if (event->record == RECORD_LEAVE) {
        if (replay->top->type != FRAME_REGION || replay->top->region != region)
            return false;
        spend_until(replay, event->time);
        replay->top--;
        stbds_header(replay->frames)->length--;
        return true;
    }
    if (event->record != RECORD_ENTER || replay->top->type == FRAME_TASK)
        return false;
    uint32_t path = entered_path(replay, region);
    if (unlikely(path == NO_ID))
        return false;
    enum region_kind kind = replay->progress[path].kind;
    spend_until(replay, event->time);
    replay->progress[path].visits++;
    replay->top = arraddnptr(replay->frames, 1);
    *replay->top = (struct frame){path, region, NO_ID, kind >= FIRST_CALL_KIND ? FRAME_CALL : FRAME_REGION};
    if (kind >= FIRST_CALL_KIND)
        begin_call_region(replay, kind);
    return true;
}

static void report_progress(struct replay *replay, uint64_t event_count)
{
    if (replay->progress_bar)
        progress_bar_advance(replay->progress_bar, event_count);
    /* Where events are dense, marks are too. */
    if (replay->timeline->details)
        replay->marking.next_time = 0;
}

/* Inlined twice, so that an analysis without details does not pay for them. */
ALWAYS_INLINE void run_events(struct replay *replay, struct event event, bool has_details)
{
    uint64_t count = replay->timeline->event_count;
    do {
        if (has_details && unlikely(count >= replay->event_limit))
            break;
        if (has_details && unlikely(event.time >= replay->marking.next_time) && replay->timeline->details)
            consider_mark(replay, &event, count);
        if (!on_plain_event(replay, &event) && unlikely(!on_event(replay, &event))) {
            replay->held_event = event;
            replay->is_held = true;
            break;
        }
        if (unlikely(++count % EVENTS_PER_REPORT == 0))
            report_progress(replay, EVENTS_PER_REPORT);
    } while (decode_event(&replay->decoder, &event));
    replay->timeline->event_count = count;
}

bool replay_events(struct replay *replay)
{
    struct event event = replay->held_event;
    if (!replay->is_held && !decode_event(&replay->decoder, &event))
        return true;
    if (!replay->time_limit) {
        replay->time_limit = find_time_limit(&replay->analysis->trace, event.time);
        /* A worker's time begins with its master's fork. */
        replay->now = event.record == RECORD_THREAD_TEAM_BEGIN || event.time > replay->time_limit ? 0 : event.time;
    }
    replay->is_held = false;
    if (replay->analysis->options->keeps_details)
        run_events(replay, event, true);
    else
        run_events(replay, event, false);
    if (!replay->is_held)
        report_progress(replay, replay->timeline->event_count % EVENTS_PER_REPORT);
    return !replay->is_held;
}
