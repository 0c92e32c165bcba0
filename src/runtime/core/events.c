#include "runtime/core/events.h"

#include <signal.h>
#include <string.h>

#include "runtime/core/process.h"
#include "runtime/core/unwinding.h"

static uint64_t later_than(uint64_t time, uint64_t other)
{
    return time > other ? time : other + 1;
}

uint64_t record_overhead(struct recorder *recorder, uint64_t began_at)
{
    /* A checkpoint may have added events meanwhile. */
    began_at = later_than(began_at, recorder->trace.last_time);
    if (!trace_has_room(recorder, recorder->mode))
        began_at = make_trace_room(recorder, began_at);
    uint64_t end = later_than(recorder_now(recorder), began_at);
    TRACE(recorder, began_at, BUFFER_FLUSH, end);
    struct node *flush = child_for_region(recorder, recorder->top->node, builtin_regions.buffer_flush);
    if (flush)
        count_visit(flush, end - began_at);
    return end;
}

uint64_t make_trace_room(struct recorder *recorder, uint64_t time)
{
    struct trace_buffer *trace = &recorder->trace;
    time = later_than(time, trace->last_time);
    if (trace_extend(trace))
        return time;

    trace_flush(trace);
    process.has_flushed = true;
    return record_overhead(recorder, time);
}

bool make_frame_room(struct recorder *recorder)
{
    size_t count = (size_t)(recorder->last_frame - recorder->frames) + 1;
    struct frame *frames = arena_allocate(&recorder->arena, 2 * count * sizeof *frames);
    if (!frames) {
        warn_of_missing_memory();
        return false;
    }
    memcpy(frames, recorder->frames, count * sizeof *frames);
    recorder->top = frames + (recorder->top - recorder->frames);
    recorder->frames = frames;
    recorder->last_frame = frames + 2 * count - 1;
    return true;
}

bool enter_context(struct recorder *recorder, struct node *node)
{
    /* Each thread's work for a recorder begins here. */
    if (unlikely(process.settings.unwinding))
        begin_unwinding(recorder);
    if (!node || (recorder->top == recorder->last_frame && !make_frame_room(recorder)))
        return false;
    push_frame(recorder, node, lasting_slot);
    return true;
}

void leave_frames_above(struct recorder *recorder, const struct frame *frame, uint64_t time)
{
    if (unlikely(is_unwinding(recorder)))
        leave_unwound_frames(recorder, time);
    while (recorder->top > frame)
        if (recorder->top->node->kind == NODE_CONTEXT || recorder->top->node->kind == NODE_CONTINUED)
            recorder->top--;
        else
            leave_top_frame(recorder, time);
}

void warn_of_open_regions_above(const struct recorder *recorder, const struct frame *frame, const char *what_happened)
{
    for (const struct frame *open = recorder->top; open > frame; open--)
        if (open->node->region->region.paradigm == PARADIGM_USER && open->node->kind != NODE_CONTINUED)
            warn_of_misused_region(open->node->region, what_happened);
}

static bool is_on_stack(const stack_t *stack, const uintptr_t *slot)
{
    return (uintptr_t)slot - (uintptr_t)stack->ss_sp < stack->ss_size;
}

/* A signal stack may lie anywhere, so addresses say nothing across its border. */
static bool is_dead(const struct frame *frame, const uintptr_t *slot, bool is_returning, const stack_t *signal_stack)
{
    if (is_on_stack(signal_stack, frame->slot) != is_on_stack(signal_stack, slot))
        return is_on_stack(signal_stack, frame->slot);
    if (frame->slot == slot)
        return !is_returning;
    return frame->slot < slot || *frame->slot != frame->return_address;
}

void leave_frames_that_ended(struct recorder *recorder, const uintptr_t *slot, bool is_returning)
{
    stack_t signal_stack = {0};
    sigaltstack(NULL, &signal_stack);
    const struct frame *survivor = recorder->top;
    if (!is_in_coroutine(recorder))
        recorder->floor = 0;
    bool was_told = detours_of(recorder) & DETOUR_UNWOUND;
    const uintptr_t *lowest_live_slot = was_told ? lowest_slot_of_callers(slot) : slot;
    const struct frame *floor = recorder->frames + (recorder->floor ? recorder->floor - 1 : 0);
    for (const struct frame *frame = recorder->top; frame > floor; frame--) {
        if (frame->slot == lasting_slot)
            continue;
        if (is_dead(frame, slot, is_returning, &signal_stack) ||
            (frame->slot > slot && frame->slot < lowest_live_slot)) {
            survivor = frame - 1;
            continue;
        }
        if (frame->slot == slot && frame < survivor)
            survivor = frame;
        break;
    }
    if (was_told)
        atomic_fetch_and(&recorder->detours, ~DETOUR_UNWOUND);
    else if (is_returning && survivor->slot == slot && !process.has_gaps)
        warn_of_open_regions_above(recorder, survivor,
                                   "was still open when the function that began it returned, and ends there");
    if (survivor < recorder->top)
        leave_frames_above(recorder, survivor, was_told ? recorder->unwound_at : recorder_now(recorder));
}

void leave_dead_frames(struct recorder *recorder, const uintptr_t *slot, bool is_returning)
{
    if (is_unwinding(recorder))
        follow_stack(recorder, slot, is_returning);
    else
        leave_frames_that_ended(recorder, slot, is_returning);
}
