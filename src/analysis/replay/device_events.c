/* The commands on a device's stream, and the host's calls that launch them or wait for them. */
#include <otf2/OTF2_GeneralDefinitions.h>

#include "analysis/replay/state.h"

static enum region_kind top_kind(const struct replay *replay)
{
    return replay->progress[replay->top->path].kind;
}

/* The time since the last command becomes a call. */
static uint32_t add_gap(struct replay *replay, uint64_t end)
{
    struct timeline *timeline = replay->timeline;
    close_call(replay);
    uint64_t start = timeline->calls ? maximum(replay->device.idle_since, arrlast(timeline->calls).leave) : end;
    uint32_t path = child_path(replay, STREAM_PATH, replay->analysis->artificial[ARTIFICIAL_DEVICE_IDLE]);
    end = maximum(start, end);
    cut_slices(replay);
    arrput(timeline->calls, ((struct call){start, end, replay->first_open_slice}));
    add_ticks(replay, path, end - start);
    cut_slices(replay);
    limit_records(replay);
    return (uint32_t)arrlenu(timeline->calls) - 1;
}

static uint64_t number_attribute(const struct replay *replay, enum trace_attribute name, uint64_t otherwise)
{
    for_each (value, decoder_attributes(&replay->decoder))
        if (value->attribute == replay->analysis->trace.attributes[name])
            return value->bits;
    return otherwise;
}

static void begin_command(struct replay *replay)
{
    struct command command = {number_attribute(replay, ATTRIBUTE_LAUNCH, 0), add_gap(replay, replay->now), NO_ID};
    arrput(replay->timeline->operations.commands, command);
    add_ticks(replay, replay->top->path, 0);
}

/* Score-P has no region for a copy: it lasts from an access to a window until that is complete. */
void on_stream_access(struct replay *replay, const struct event *event)
{
    if (top_kind(replay) == KIND_COPY && replay->top->region == NO_ID)
        leave_top(replay, event->time);
    if (top_kind(replay) != KIND_STREAM || (event->record != RECORD_RMA_PUT && event->record != RECORD_RMA_GET))
        return;
    enum artificial_region copy = event->record == RECORD_RMA_GET ? ARTIFICIAL_COPY_IN : ARTIFICIAL_COPY_OUT;
    uint32_t path = child_path(replay, replay->top->path, replay->analysis->artificial[copy]);
    enter_path(replay, event->time, (struct frame){path, NO_ID, NO_ID});
    replay->progress[path].visits--; /* they stay those of the run's profile */
}

void finish_stream(struct replay *replay)
{
    if (!replay->top->is_idle)
        replay->device.idle_since = replay->now;
    add_gap(replay, replay->device.idle_since);
}

/* Score-P names the stream in an attribute whose type is a location. */
static void read_stream(const struct replay *replay, struct device_call *call)
{
    const struct analysis *analysis = replay->analysis;
    uint32_t own = replay->timeline->location;
    for_each (value, decoder_attributes(&replay->decoder)) {
        uint64_t id = value->bits;
        if (value->attribute == analysis->trace.attributes[ATTRIBUTE_AWAITED_STREAM])
            id = id << 32 | (uint32_t)analysis->trace.definitions.locations[own].trace_id;
        else if (value->type != OTF2_TYPE_LOCATION)
            continue;
        uint32_t stream = trace_index(&analysis->trace, REFERENCE_LOCATION, id);
        if (stream != NO_ID && is_stream(analysis, stream) &&
            analysis->circles.leaders[stream] == analysis->circles.leaders[own])
            call->stream = stream;
    }
}

static struct device_call *add_device_call(struct replay *replay, enum region_kind kind)
{
    struct device_call call = {.call = open_call(replay), .stream = NO_ID, .may_wait = kind >= KIND_BLOCKING_COPY};
    arrput(replay->timeline->operations.device_calls, call);
    return &arrlast(replay->timeline->operations.device_calls);
}

static bool is_in_device_call(const struct replay *replay)
{
    return is_device_call(replay->progress[replay->top[-1].path].kind);
}

/* A call of a runtime may pass its work on to one of the driver. Only the inner one then counts as the launch. */
static void begin_device_call(struct replay *replay, enum region_kind kind)
{
    struct device_call *calls = replay->timeline->operations.device_calls;
    uint8_t launches = kind == KIND_KERNEL_LAUNCH                               ? KIND_KERNEL
                       : kind == KIND_COPY_LAUNCH || kind == KIND_BLOCKING_COPY ? KIND_COPY
                                                                                : KIND_PLAIN;
    if (!is_in_device_call(replay))
        replay->device.outermost_call = (uint32_t)arrlenu(calls);
    else if (launches != KIND_PLAIN && replay->device.outermost_call < arrlenu(calls))
        calls[replay->device.outermost_call].launches = KIND_PLAIN;
    replay->device.first_part = (uint32_t)arrlenu(calls);
    struct device_call *call = add_device_call(replay, kind);
    call->launches = launches;
    read_stream(replay, call);
}

/* A call that has others inside it is in several parts. It launches in the first, and may wait in any. */
static void end_device_call(struct replay *replay)
{
    struct device_call *calls = replay->timeline->operations.device_calls;
    bool is_inner = is_in_device_call(replay);
    size_t first = is_inner ? replay->device.first_part : replay->device.outermost_call;
    for (size_t i = first; i < arrlenu(calls); i++) {
        if (i == first)
            calls[i].launch = number_attribute(replay, ATTRIBUTE_LAUNCH, calls[i].launch);
        calls[i].awaited = number_attribute(replay, ATTRIBUTE_AWAITED_LAUNCH, calls[i].awaited);
        read_stream(replay, &calls[i]);
    }
    close_call(replay);
    if (!is_inner)
        return;
    replay->device.first_part = (uint32_t)arrlenu(calls);
    /* The outer call goes on, although its callee has yet to be taken off the stack. */
    replay->top--;
    add_device_call(replay, top_kind(replay));
    replay->top++;
}

void begin_device_region(struct replay *replay, enum region_kind kind)
{
    if (kind == KIND_STREAM)
        replay->top->is_idle = true;
    else if (is_command(kind))
        begin_command(replay);
    else
        begin_device_call(replay, kind);
}

void end_device_region(struct replay *replay, enum region_kind kind)
{
    if (is_command(kind))
        replay->device.idle_since = replay->now;
    else if (kind != KIND_STREAM)
        end_device_call(replay);
}

enum region_kind kind_beside_devices(const struct analysis *analysis, const struct timeline *timeline, uint32_t parent,
                                     uint32_t region)
{
    enum region_kind kind = analysis->region_kinds[region];
    if (!is_stream(analysis, timeline->location))
        return is_device_call(kind) && timeline->paths[parent].is_in_mpi ? KIND_PLAIN : kind;
    if (kind == KIND_DEVICE_IDLE || kind == KIND_MEASUREMENT)
        return kind;
    if (parent != ROOT_PATH && timeline->paths[parent].kind != KIND_STREAM)
        return KIND_PLAIN;
    /* Score-P can fill the gaps with an artificial region. */
    enum role role = analysis->trace.definitions.regions[region].role;
    return role == ROLE_ARTIFICIAL ? KIND_STREAM : role == ROLE_DATA_TRANSFER ? KIND_COPY : KIND_KERNEL;
}
