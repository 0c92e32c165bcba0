/* The call stack, and the time spent on it. */
#include "analysis/replay/state.h"

/* A Leave looks no further down for its region, so that stray ones cannot cost the depth of the stack each. */
enum { LONGEST_SEARCH = 1000 };

uint32_t child_path(struct replay *replay, uint32_t parent, uint32_t region)
{
    struct timeline *timeline = replay->timeline;
    uint32_t path = call_tree_child(&timeline->tree, parent, region);
    if (path == arrlenu(timeline->paths)) {
        uint8_t kind = parent == NO_ID ? KIND_PLAIN : replay->analysis->region_kinds[region];
        if (unlikely(replay->analysis->has_streams) && parent != NO_ID)
            kind = kind_beside_devices(replay->analysis, timeline, parent, region);
        bool is_in_mpi = kind >= FIRST_MPI_KIND || (parent != NO_ID && timeline->paths[parent].is_in_mpi);
        bool is_parallel =
            kind == KIND_PARALLEL || kind == KIND_TASKS || (parent != NO_ID && timeline->paths[parent].is_parallel);
        arrput(timeline->paths, ((struct path_traits){NO_ID, kind, is_parallel, is_in_mpi}));
        arrput(replay->progress, ((struct path_progress){.kind = kind}));
    }
    return path;
}

bool is_dropped(const struct replay *replay, uint32_t region_in_file)
{
    const struct trace *trace = &replay->analysis->trace;
    uint32_t region = trace->notes[NOTE_DROPPED] ? trace_index(trace, REFERENCE_REGION, region_in_file) : NO_ID;
    return region != NO_ID && trace->definitions.regions[region].is_dropped;
}

uint32_t find_entered_path(struct replay *replay, uint32_t region_in_file)
{
    if (is_dropped(replay, region_in_file))
        return NO_ID;
    uint32_t region = trace_index(&replay->analysis->trace, REFERENCE_REGION, region_in_file);
    if (region == NO_ID)
        region = replay->analysis->artificial[ARTIFICIAL_UNDEFINED];
    uint32_t path = child_path(replay, replay->top->path, region);
    id_map_put(&replay->children, pair_key(replay->top->path, region_in_file), path);
    return path;
}

void push_frame(struct replay *replay, struct frame frame)
{
    arrput(replay->frames, frame);
    replay->top = &arrlast(replay->frames);
}

void pop_frames(struct replay *replay, size_t depth)
{
    arrsetlen(replay->frames, depth);
    replay->top = &replay->frames[depth - 1];
}

void add_ticks_slowly(struct replay *replay, uint32_t path, uint64_t ticks)
{
    struct timeline *timeline = replay->timeline;
    if (replay->progress[path].slice < replay->first_open_slice) {
        replay->progress[path].slice = (uint32_t)arrlenu(timeline->slices);
        arrput(timeline->slices, ((struct slice){path, 0}));
    }
    struct slice *slice = &timeline->slices[replay->progress[path].slice];
    set_slice_ticks(timeline, slice, slice_ticks(timeline, slice) + ticks);
}

/* A flush before the real operation of a call postpones it, so the call is made to begin afterwards. Whoever waited
 * for it then finds the flush among the causes. */
static void postpone_call(struct replay *replay)
{
    struct timeline *timeline = replay->timeline;
    struct call *call = &timeline->calls[replay->call.id];
    call->enter = replay->now;
    call->slice = replay->first_open_slice = (uint32_t)arrlenu(timeline->slices);
    add_ticks(replay, replay->top->path, 0);
}

/* While steps are recorded, all time is spent through here. */
static void step_until(struct replay *replay, uint64_t time)
{
    if (unlikely(replay->step_limit))
        add_step(replay, replay->top->is_idle ? NO_ID : replay->top->path);
    spend_until(replay, time);
}

static void spend_flush(struct replay *replay, uint64_t time)
{
    step_until(replay, replay->flush_start);
    uint32_t path = child_path(replay, replay->top->path, replay->analysis->artificial[ARTIFICIAL_FLUSH]);
    replay->progress[path].visits++;
    push_frame(replay, (struct frame){path, NO_ID, NO_ID});
    step_until(replay, minimum(replay->flush_stop, time));
    pop_frames(replay, stack_depth(replay) - 1);
    replay->flush_stop = 0;
    if (replay->call.id != NO_ID && replay->top->type == FRAME_CALL && replay->flush_start <= replay->call.started &&
        replay->progress[replay->top->path].kind != KIND_POLL)
        postpone_call(replay);
}

/* The event that filled a buffer comes after the flush in the file, but may carry the time of its start. So a flush is
 * charged only when time moves past that. */
void advance(struct replay *replay, uint64_t time)
{
    if (replay->flush_stop && time > replay->flush_start)
        spend_flush(replay, time);
    step_until(replay, time);
    replay->has_pending_work = replay->flush_stop || replay->team.phase != TEAM_STEADY || replay->step_limit;
}

void on_flush(struct replay *replay, const struct event *event)
{
    if (replay->flush_stop)
        spend_flush(replay, event->time);
    replay->flush_start = event->time;
    replay->flush_stop = event->fields[0] > event->time ? event->fields[0] : 0;
    replay->has_pending_work = true;
}

void enter_path(struct replay *replay, uint64_t time, struct frame frame)
{
    replay->progress[frame.path].visits++;
    if (unlikely(replay->has_pending_work) && start_team(replay, time, &frame))
        return;
    advance(replay, time);
    if (unlikely(replay->top->type == FRAME_TASK))
        name_task_stub(replay, frame.path, true);
    enum region_kind kind = replay->progress[frame.path].kind;
    frame.type = kind >= FIRST_CALL_KIND ? FRAME_CALL : frame.type;
    push_frame(replay, frame);
    if (kind >= FIRST_CALL_KIND)
        begin_call_region(replay, kind);
}

void leave_top(struct replay *replay, uint64_t time)
{
    advance(replay, time);
    if (replay->top->type == FRAME_TEAM_ROOT) {
        begin_join(replay);
        return;
    }
    if (replay->top->type == FRAME_CALL)
        end_call_region(replay, replay->progress[replay->top->path].kind);
    pop_frames(replay, stack_depth(replay) - 1);
}

void close_frames(struct replay *replay, size_t depth)
{
    if (stack_depth(replay) <= depth)
        return;
    for (size_t i = depth; i < stack_depth(replay); i++)
        if (replay->frames[i].type < FRAME_OFF && replay->frames[i].context == NO_ID)
            omit(replay, OMITTED_OPEN_REGION);
    close_call(replay);
    pop_frames(replay, depth);
}

void leave_region(struct replay *replay, uint64_t time, uint32_t region_in_file)
{
    const struct frame *frame = replay->top;
    while (frame->type < FIRST_BASE_FRAME && frame->region != region_in_file && replay->top - frame < LONGEST_SEARCH)
        frame--;
    if (unlikely(frame->type >= FIRST_BASE_FRAME || frame->region != region_in_file)) {
        omit(replay, OMITTED_STRAY_LEAVE);
        return;
    }
    if (unlikely(frame != replay->top)) {
        size_t depth = (size_t)(frame - replay->frames) + 1;
        advance(replay, time);
        close_frames(replay, depth);
    }
    leave_top(replay, time);
}

void on_recording_switch(struct replay *replay, const struct event *event)
{
    bool is_off = replay->top->type == FRAME_OFF;
    if (event->fields[0] == RECORDING_OFF && !is_off) {
        omit(replay, OMITTED_RECORDING_GAP);
        replay->timeline->gap_time = minimum(replay->timeline->gap_time, event->time);
        uint32_t path = child_path(replay, replay->top->path, replay->analysis->artificial[ARTIFICIAL_OFF]);
        enter_path(replay, event->time, (struct frame){path, NO_ID, NO_ID, FRAME_OFF});
    } else if (event->fields[0] != RECORDING_OFF && is_off) {
        leave_top(replay, event->time);
    }
}
