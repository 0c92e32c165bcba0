#include "runtime/adapters/device/calls.h"

#include "runtime/adapters/user/names.h"
#include "runtime/core/process.h"
#include "runtime/core/shelter.h"

static _Atomic uint64_t last_launch;
static _Thread_local const struct region *wanted_region __attribute__((tls_model("initial-exec"))); /* for `resolve` */

static struct measured_region *resolve(struct recorder *recorder, uintptr_t key)
{
    (void)key;
    const struct region *region = wanted_region;
    bool is_filtered = false;
    if (process.filter && (region->paradigm == PARADIGM_CUDA || region->paradigm == PARADIGM_USER)) {
        lock_process();
        is_filtered = filter_apply(process.filter, region->name, "", region->file) == FILTER_EXCLUDES;
        unlock_process();
    }
    return is_filtered ? NULL : define_region(&recorder->arena, *region);
}

bool device_call_begin(struct device_call *call, const struct region *region, const uintptr_t *slot, bool is_lasting)
{
    *call = (struct device_call){is_lasting ? lasting_slot : slot};
    struct recorder *recorder = recorder_acquire();
    if (!recorder)
        return false;
    struct node *node = NULL;
    if (region->name) {
        wanted_region = region;
        uint64_t hash = hash_text((uintptr_t)region->file, region->name, strlen(region->name));
        node = find_callee(recorder, slot, hashed_key(hash), 0, resolve);
    } else {
        settle_frames(recorder, slot);
    }
    call->launch.caller = recorder->top->node->region;
    call->launch.began_at = recorder_now(recorder);
    if (enter_node(recorder, node, call->slot, call->launch.began_at)) {
        call->node = node;
        call->depth = (size_t)(recorder->top - recorder->frames);
        if (call->launch.began_at < recorder->trace.last_time)
            call->launch.began_at = recorder->trace.last_time;
    }
    recorder_release(recorder);
    return true;
}

/* The region may have ended with the function that began it. What is still open inside it ends now. */
static bool return_to_lasting_frame(struct recorder *recorder, const struct device_call *call)
{
    settle_frames(recorder, OWN_SLOT());
    if ((size_t)(recorder->top - recorder->frames) < call->depth || recorder->frames[call->depth].node != call->node)
        return false;
    leave_frames_above(recorder, recorder->frames + call->depth, recorder_now(recorder));
    return true;
}

struct recorder *device_call_resume(const struct device_call *call)
{
    struct recorder *recorder = call->node ? recorder_acquire() : NULL;
    if (!recorder)
        return NULL;
    if (call->slot == lasting_slot ? return_to_lasting_frame(recorder, call) : return_to_frame(recorder, call->slot))
        return recorder;
    recorder_release(recorder);
    return NULL;
}

/* As leave_top_frame does when tracing. */
static void leave_with_attributes(struct recorder *recorder, uint64_t time, const struct number_attribute *attributes,
                                  size_t count)
{
    struct trace_buffer *trace = &recorder->trace;
    if (recorder->mode & MODE_OBSERVED)
        observe_event(recorder, recorder->top->node, false, time);
    if (!trace_has_room(recorder, MODE_TRACE))
        time = make_trace_room(recorder, time);
    time = time > trace->last_time ? time : trace->last_time;
    uint8_t *at = encode_number_attributes(trace_begin_event(trace, time), attributes, count);
    trace->next = encode_record(at, RECORD_LEAVE, (uint64_t[MAX_RECORD_FIELDS]){recorder->top->node->region->link.id});
    record_leave(recorder, recorder->mode & ~MODE_TRACE, recorder->top--, time);
    recorder->last_event_at = time;
}

uint64_t device_call_end(const struct device_call *call, struct device_wait wait)
{
    struct recorder *recorder = device_call_resume(call);
    if (!recorder)
        return clock_now();
    struct number_attribute attributes[3];
    size_t count = 0;
    if (is_tracing(recorder)) {
        uint32_t location = wait.launch && wait.stream ? location_of_stream(wait.stream) : NO_ID;
        if (call->launch.id)
            attributes[count++] = (struct number_attribute){LAUNCH_ATTRIBUTE, call->launch.id};
        if (wait.launch)
            attributes[count++] = (struct number_attribute){AWAITED_LAUNCH_ATTRIBUTE, wait.launch};
        if (location != NO_ID)
            attributes[count++] = (struct number_attribute){AWAITED_STREAM_ATTRIBUTE, location};
    }
    uint64_t time = recorder_now(recorder);
    if (count)
        leave_with_attributes(recorder, time, attributes, count);
    else
        leave_top_frame(recorder, time);
    recorder_release(recorder);
    return time;
}

void begin_launch(struct device_call *call)
{
    call->launch.id = ++last_launch;
}

uint64_t latest_launch(void)
{
    return last_launch;
}
