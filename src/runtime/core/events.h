/* Recording an event, on a recorder that the caller has acquired.
 *
 * The first group is the fast path: with a constant mode it is straight code that calls nothing. The second adds the
 * checks and rare cases, for everyone but the compiler's hooks. */
#pragma once

#include "format/otf2/archive_writer.h"
#include "runtime/core/observers.h"

ALWAYS_INLINE bool trace_has_room(const struct recorder *recorder, unsigned mode)
{
    return !(mode & MODE_TRACE) || recorder->trace.next <= recorder->trace.limit;
}

/* Whether the top frame is a live caller of the function whose return address is in `slot`. */
ALWAYS_INLINE bool top_frame_encloses(const struct recorder *recorder, const uintptr_t *slot)
{
    return recorder->top->slot > slot && *recorder->top->slot == recorder->top->return_address;
}

/* Returns where the event's record goes. An event with an earlier time than the last gets the last's. */
ALWAYS_INLINE uint8_t *trace_begin_event(struct trace_buffer *trace, uint64_t time)
{
    trace->event_count++;
    if (time <= trace->last_time)
        return trace->next;
    trace->last_time = time;
    return encode_timestamp(trace->next, time);
}

ALWAYS_INLINE void trace_region(struct trace_buffer *trace, enum record record, const struct node *node, uint64_t time)
{
    uint64_t bytes = node->traced_region;
    uint8_t *at = trace_begin_event(trace, time);
    encode_fixed(at, bytes + record);
    trace->next = at + (bytes >> 56);
}

/* Needs room for a frame and in the trace. */
ALWAYS_INLINE struct frame *push_frame(struct recorder *recorder, struct node *node, const uintptr_t *slot)
{
    struct frame *frame = recorder->top + 1;
    frame->node = node;
    frame->slot = slot;
    frame->return_address = *slot;
    recorder->top = frame;
    return frame;
}

ALWAYS_INLINE void record_enter(struct recorder *recorder, unsigned mode, struct frame *frame, uint64_t time)
{
    if (mode & MODE_PROFILE)
        frame->entered = time;
    if (mode & MODE_TRACE)
        trace_region(&recorder->trace, RECORD_ENTER, frame->node, time);
}

ALWAYS_INLINE void record_leave(struct recorder *recorder, unsigned mode, struct frame *frame, uint64_t time)
{
    if (mode & MODE_PROFILE)
        count_visit(frame->node, time - frame->entered);
    if (mode & MODE_TRACE)
        trace_region(&recorder->trace, RECORD_LEAVE, frame->node, time);
}

/* Makes room in the trace, by a flush if need be. Returns the time that the next event must have. */
uint64_t make_trace_room(struct recorder *recorder, uint64_t time) RUNTIME_API(make_trace_room);

/* Records the time from then to now as TRACE BUFFER FLUSH, and returns its end. */
uint64_t record_overhead(struct recorder *recorder, uint64_t began_at);

/* False when memory has run out. */
bool make_frame_room(struct recorder *recorder) RUNTIME_API(make_frame_room);

/* Leaves the frames that cannot be callers of the function whose return address is in `slot`. That function's own frame
 * stays if `is_returning`. With unwinding, also enters the callers that have no frame yet. */
void leave_dead_frames(struct recorder *recorder, const uintptr_t *slot, bool is_returning)
    RUNTIME_API(leave_dead_frames);

/* The same, but without unwinding. */
void leave_frames_that_ended(struct recorder *recorder, const uintptr_t *slot, bool is_returning);

void leave_frames_above(struct recorder *recorder, const struct frame *frame, uint64_t time)
    RUNTIME_API(leave_frames_above);

/* For those of the user's regions that are about to be left without having been ended. */
void warn_of_open_regions_above(const struct recorder *recorder, const struct frame *frame, const char *what_happened);

/* Makes later calls the children of a node that is not itself entered. False if that is NULL or memory has run out. */
bool enter_context(struct recorder *recorder, struct node *node) RUNTIME_API(enter_context);

ALWAYS_INLINE bool is_tracing(const struct recorder *recorder)
{
    return recorder->mode & MODE_TRACE;
}

/* Whether anyone takes the events beyond enter and leave. */
ALWAYS_INLINE bool wants_records(const struct recorder *recorder)
{
    return recorder->mode & (MODE_TRACE | MODE_FORWARDED);
}

/* `file_offset` becomes an attribute unless it is negative. */
ALWAYS_INLINE void trace_event(struct recorder *recorder, uint64_t time, enum record record, const uint64_t *fields,
                               int64_t file_offset)
{
    if (unlikely(recorder->mode & MODE_FORWARDED)) {
        /* The copy lets the fields stay in registers otherwise. */
        forward_record(recorder, time, record,
                       (uint64_t[MAX_RECORD_FIELDS]){fields[0], fields[1], fields[2], fields[3], fields[4], fields[5]});
        if (!is_tracing(recorder))
            return;
    }
    if (unlikely(!trace_has_room(recorder, MODE_TRACE)))
        time = make_trace_room(recorder, time);
    uint8_t *at = trace_begin_event(&recorder->trace, time);
    if (file_offset >= 0)
        at = encode_number_attribute(at, FILE_OFFSET_ATTRIBUTE, (uint64_t)file_offset);
    recorder->trace.next = encode_record(at, record, fields);
}

/* The fields follow the record's layout, and are evaluated only if wanted. Further ones are for plug-ins. */
#define TRACE(recorder, time, record, ...)                                                                      \
    do {                                                                                                        \
        if (wants_records(recorder))                                                                            \
            trace_event(recorder, time, RECORD_##record, (const uint64_t[MAX_RECORD_FIELDS]){__VA_ARGS__}, -1); \
    } while (0)

/* The caller checks wants_records. The offset is negative where the call has none. */
ALWAYS_INLINE void trace_transfer(struct recorder *recorder, uint64_t time, uint32_t handle, unsigned mode,
                                  unsigned flags, uint64_t bytes, uint64_t id, int64_t offset)
{
    trace_event(recorder, time, RECORD_IO_OPERATION_BEGIN,
                (const uint64_t[]){handle, mode, flags, bytes, id, offset < 0 ? UINT64_MAX : (uint64_t)offset}, offset);
}

ALWAYS_INLINE void settle_frames(struct recorder *recorder, const uintptr_t *slot)
{
    if (unlikely(!top_frame_encloses(recorder, slot) || detours_of(recorder)))
        leave_dead_frames(recorder, slot, false);
}

/* The node for a call from the innermost live frame, or NULL if the call is not to be recorded. */
ALWAYS_INLINE struct node *find_callee(struct recorder *recorder, const uintptr_t *slot, uintptr_t key, unsigned tag,
                                       region_resolver *resolve)
{
    settle_frames(recorder, slot);
    child_entry entry = find_child(&recorder->top->node->children, key);
    return entry_node(likely(entry) ? entry : learn_child(recorder, recorder->top->node, key, tag, resolve));
}

/* False if the node is NULL or memory has run out. */
ALWAYS_INLINE bool enter_node(struct recorder *recorder, struct node *node, const uintptr_t *slot, uint64_t time)
{
    if (unlikely(!node || (recorder->top == recorder->last_frame && !make_frame_room(recorder))))
        return false;
    if (unlikely(recorder->mode & MODE_OBSERVED))
        observe_event(recorder, node, true, time);
    if (unlikely(!trace_has_room(recorder, recorder->mode)))
        time = make_trace_room(recorder, time);
    record_enter(recorder, recorder->mode, push_frame(recorder, node, slot), time);
    recorder->last_event_at = time;
    return true;
}

/* Whether the returning function has a frame, which is then the top one. */
ALWAYS_INLINE bool return_to_frame(struct recorder *recorder, const uintptr_t *slot)
{
    if (unlikely(recorder->top->slot != slot || detours_of(recorder)))
        leave_dead_frames(recorder, slot, true);
    return recorder->top->slot == slot;
}

ALWAYS_INLINE void leave_top_frame(struct recorder *recorder, uint64_t time)
{
    if (unlikely(recorder->mode & MODE_OBSERVED))
        observe_event(recorder, recorder->top->node, false, time);
    if (is_tracing(recorder)) {
        if (unlikely(!trace_has_room(recorder, MODE_TRACE)))
            time = make_trace_room(recorder, time);
        /* A flush since `time` was read belongs to this frame. */
        time = time > recorder->trace.last_time ? time : recorder->trace.last_time;
    }
    record_leave(recorder, recorder->mode, recorder->top--, time);
    recorder->last_event_at = time;
}

/* For a wrapper that released the recorder during the real call. NULL if the measurement has ended meanwhile. */
ALWAYS_INLINE struct recorder *resume_wrapped_call(const uintptr_t *slot, uint64_t *time)
{
    struct recorder *recorder = recorder_acquire();
    if (unlikely(recorder && !return_to_frame(recorder, slot))) {
        recorder_release(recorder);
        return NULL;
    }
    if (recorder)
        *time = recorder_now(recorder);
    return recorder;
}

ALWAYS_INLINE void leave_wrapped_call(struct recorder *recorder, uint64_t time)
{
    leave_top_frame(recorder, time);
    recorder_release(recorder);
}

/* Both, where nothing is recorded in between. */
ALWAYS_INLINE void end_wrapped_call(const uintptr_t *slot)
{
    uint64_t time;
    struct recorder *recorder = resume_wrapped_call(slot, &time);
    if (recorder)
        leave_wrapped_call(recorder, time);
}

/* The top frame must not be a compiler's function, which has no volumes. */
ALWAYS_INLINE void add_volume(struct recorder *recorder, enum measured_metric metric, uint64_t bytes)
{
    recorder->top->node->volumes[metric - FIRST_VOLUME] += bytes;
}
