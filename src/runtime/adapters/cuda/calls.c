/* Calls of CUDA's runtime and driver. Those that they make on their own behalf are part of the outer call. */
#include <string.h>

#include "base/containers.h"
#include "runtime/adapters/cuda/adapter.h"
#include "runtime/core/allocations.h"
#include "runtime/core/process.h"
#include "runtime/core/spin_lock.h"

enum effect {
    NO_EFFECT,
    AWAITS_DEVICE,
    AWAITS_STREAM,  /* first: the stream */
    AWAITS_EVENT,   /* first: the event */
    RECORDS_EVENT,  /* first: the event, second: the stream */
    ALLOCATES,      /* first: where the address goes, second: the size */
    ALLOCATES_ROWS, /* first: where the address goes, second: where the pitch goes, third: the height */
    FREES,          /* first: the address */
    AWAITS_AND_FREES,
};

struct function {
    uint8_t effect;
    uint8_t first, second, third; /* offsets of parameters, all of which are eight bytes long */
    bool has_stream_per_thread;
};

// clang-format off
#define AT(name, parameter) offsetof(name##_params, parameter)
#define ROW(prefix, name, effect, first, second, third, per_thread) \
    [prefix##name] = {effect, AT(name, first), AT(name, second), AT(name, third), per_thread}
#define RUNTIME(name, effect, first, second) ROW(CUPTI_RUNTIME_TRACE_CBID_, name, effect, first, second, first, false)
#define RUNTIME_PTSZ(name, effect, first, second) ROW(CUPTI_RUNTIME_TRACE_CBID_, name, effect, first, second, first, true)
#define DRIVER(name, effect, first, second) ROW(CUPTI_DRIVER_TRACE_CBID_, name, effect, first, second, first, false)
#define DRIVER_PTSZ(name, effect, first, second) ROW(CUPTI_DRIVER_TRACE_CBID_, name, effect, first, second, first, true)

static const struct function runtime_functions[] = {
    [CUPTI_RUNTIME_TRACE_CBID_cudaDeviceSynchronize_v3020] = {AWAITS_DEVICE},
    [CUPTI_RUNTIME_TRACE_CBID_cudaThreadSynchronize_v3020] = {AWAITS_DEVICE},
    RUNTIME(cudaStreamSynchronize_v3020, AWAITS_STREAM, stream, stream),
    RUNTIME_PTSZ(cudaStreamSynchronize_ptsz_v7000, AWAITS_STREAM, stream, stream),
    RUNTIME(cudaEventSynchronize_v3020, AWAITS_EVENT, event, event),
    RUNTIME(cudaEventRecord_v3020, RECORDS_EVENT, event, stream),
    RUNTIME_PTSZ(cudaEventRecord_ptsz_v7000, RECORDS_EVENT, event, stream),
    RUNTIME(cudaEventRecordWithFlags_v11010, RECORDS_EVENT, event, stream),
    RUNTIME_PTSZ(cudaEventRecordWithFlags_ptsz_v11010, RECORDS_EVENT, event, stream),
    RUNTIME(cudaMalloc_v3020, ALLOCATES, devPtr, size),
    RUNTIME(cudaMallocManaged_v6000, ALLOCATES, devPtr, size),
    RUNTIME(cudaMallocAsync_v11020, ALLOCATES, devPtr, size),
    RUNTIME_PTSZ(cudaMallocAsync_ptsz_v11020, ALLOCATES, devPtr, size),
    RUNTIME(cudaMallocFromPoolAsync_v11020, ALLOCATES, ptr, size),
    RUNTIME_PTSZ(cudaMallocFromPoolAsync_ptsz_v11020, ALLOCATES, ptr, size),
    ROW(CUPTI_RUNTIME_TRACE_CBID_, cudaMallocPitch_v3020, ALLOCATES_ROWS, devPtr, pitch, height, false),
    RUNTIME(cudaFree_v3020, AWAITS_AND_FREES, devPtr, devPtr),
    RUNTIME(cudaFreeAsync_v11020, FREES, devPtr, devPtr),
    RUNTIME_PTSZ(cudaFreeAsync_ptsz_v11020, FREES, devPtr, devPtr),
};

static const struct function driver_functions[] = {
    [CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize] = {AWAITS_DEVICE},
#if CUDA_VERSION >= 13000
    [CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize_v2] = {AWAITS_DEVICE},
#endif
    DRIVER(cuStreamSynchronize, AWAITS_STREAM, hStream, hStream),
    DRIVER_PTSZ(cuStreamSynchronize_ptsz, AWAITS_STREAM, hStream, hStream),
    DRIVER(cuEventSynchronize, AWAITS_EVENT, hEvent, hEvent),
    DRIVER(cuEventRecord, RECORDS_EVENT, hEvent, hStream),
    DRIVER_PTSZ(cuEventRecord_ptsz, RECORDS_EVENT, hEvent, hStream),
    DRIVER(cuEventRecordWithFlags, RECORDS_EVENT, hEvent, hStream),
    DRIVER_PTSZ(cuEventRecordWithFlags_ptsz, RECORDS_EVENT, hEvent, hStream),
    DRIVER(cuMemAlloc_v2, ALLOCATES, dptr, bytesize),
    DRIVER(cuMemAllocManaged, ALLOCATES, dptr, bytesize),
    DRIVER(cuMemAllocAsync, ALLOCATES, dptr, bytesize),
    DRIVER_PTSZ(cuMemAllocAsync_ptsz, ALLOCATES, dptr, bytesize),
    DRIVER(cuMemAllocFromPoolAsync, ALLOCATES, dptr, bytesize),
    DRIVER_PTSZ(cuMemAllocFromPoolAsync_ptsz, ALLOCATES, dptr, bytesize),
    ROW(CUPTI_DRIVER_TRACE_CBID_, cuMemAllocPitch_v2, ALLOCATES_ROWS, dptr, pPitch, Height, false),
    DRIVER(cuMemFree_v2, AWAITS_AND_FREES, dptr, dptr),
    DRIVER(cuMemFreeAsync, FREES, dptr, dptr),
    DRIVER_PTSZ(cuMemFreeAsync_ptsz, FREES, dptr, dptr),
};
// clang-format on

static _Thread_local struct outer_call {
    unsigned depth;
    bool launches;
    uint32_t correlation;
    struct function function;
    struct device_call call;
    struct device_wait wait;
    struct allocation freed;
    struct recorder *recorder; /* the thread's, while it is set aside */
} outer_call;

static struct spin_lock lock;
static struct id_map event_ids;
static struct device_wait *event_waits; /* growable array */

/* A graph's commands run on streams of the driver's choice. */
static atomic_bool has_launched_graph;

static struct function describe(CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    if (domain == CUPTI_CB_DOMAIN_RUNTIME_API)
        return id < COUNT_OF(runtime_functions) ? runtime_functions[id] : (struct function){NO_EFFECT};
    return id < COUNT_OF(driver_functions) ? driver_functions[id] : (struct function){NO_EFFECT};
}

static uintptr_t word_at(const void *base, size_t offset)
{
    uintptr_t word;
    memcpy(&word, (const char *)base + offset, sizeof word);
    return word;
}

/* NULL for the legacy stream, which waits for others too. */
static struct stream *stream_at(const CUpti_CallbackData *data, size_t offset, bool has_stream_per_thread)
{
    CUstream handle = (CUstream)word_at(data->functionParams, offset);
    struct stream_name name = {PARADIGM_CUDA};
    bool is_known = !has_launched_graph && handle != CU_STREAM_LEGACY && (handle || has_stream_per_thread) &&
                    data->context &&
                    cuptiGetStreamIdEx(data->context, handle, has_stream_per_thread, &name.number) == CUPTI_SUCCESS &&
                    cuptiGetContextId(data->context, &name.context) == CUPTI_SUCCESS &&
                    cuptiGetDeviceId(data->context, &name.device) == CUPTI_SUCCESS;
    return is_known ? find_stream(name) : NULL;
}

static void note_event(uintptr_t event, struct device_wait wait)
{
    spin_lock(&lock);
    uint32_t id = id_map_get(&event_ids, event);
    if (id == NO_ID) {
        id_map_put(&event_ids, event, (uint32_t)arrlenu(event_waits));
        arrput(event_waits, wait);
    } else {
        event_waits[id] = wait;
    }
    spin_unlock(&lock);
}

/* A graph or another process may have recorded the event unseen. */
static struct device_wait wait_for_event(uintptr_t event)
{
    spin_lock(&lock);
    uint32_t id = has_launched_graph ? NO_ID : id_map_get(&event_ids, event);
    struct device_wait wait = id == NO_ID ? (struct device_wait){latest_launch()} : event_waits[id];
    spin_unlock(&lock);
    return wait;
}

static struct device_wait follow_waiting(const struct function *function, const CUpti_CallbackData *data)
{
    switch (function->effect) {
    case AWAITS_DEVICE:
    case AWAITS_AND_FREES:
        return (struct device_wait){latest_launch()};
    case AWAITS_STREAM:
        return (struct device_wait){latest_launch(), stream_at(data, function->first, function->has_stream_per_thread)};
    case AWAITS_EVENT:
        return wait_for_event(word_at(data->functionParams, function->first));
    case RECORDS_EVENT:
        note_event(
            word_at(data->functionParams, function->first),
            (struct device_wait){latest_launch(), stream_at(data, function->second, function->has_stream_per_thread)});
        return (struct device_wait){0};
    default:
        return (struct device_wait){0};
    }
}

/* There are hundreds of these, and each release adds some. Those that only edit a graph launch nothing. */
static void follow_launching(struct outer_call *outer, const char *name, bool is_recorded)
{
    bool is_of_graph = strstr(name, "Graph"), copies = !is_of_graph && strstr(name, "Memcpy");
    outer->launches = copies || strstr(name, "Launch") || (!is_of_graph && strstr(name, "Memset"));
    if (!outer->launches)
        return;
    if (is_of_graph)
        has_launched_graph = true;
    if (is_recorded)
        begin_launch(&outer->call);
    if (copies && !strstr(name, "Async"))
        outer->wait.launch = outer->call.launch.id;
    remember_launch(outer->correlation, outer->call.launch);
}

static void enter_call(struct outer_call *outer, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                       const CUpti_CallbackData *data)
{
    uint64_t features = process.settings.cuda_features;
    *outer = (struct outer_call){.depth = 1, .correlation = data->correlationId, .function = describe(domain, id)};
    enum effect effect = outer->function.effect;
    bool has_region =
        features & (DEVICE_CALLS | DEVICE_DRIVER_CALLS) || (features & DEVICE_MEMORY && effect >= ALLOCATES);
    struct region region = {has_region ? data->functionName : NULL, .file = "CUDA", .paradigm = PARADIGM_CUDA,
                            .role = ROLE_WRAPPER};
    bool is_recorded = device_call_begin(&outer->call, &region, OWN_SLOT(), true);
    if (effect == NO_EFFECT)
        follow_launching(outer, data->functionName, is_recorded);
    else if (process.settings.tracing)
        outer->wait = follow_waiting(&outer->function, data);
    if (effect == FREES || effect == AWAITS_AND_FREES)
        outer->freed = forget_allocation(MEMORY_DEVICE, (void *)word_at(data->functionParams, outer->function.first));
    /* The runtime is usually linked statically, so that its locks and threads would pass for the program's. */
    if (is_recorded) {
        outer->recorder = current_recorder;
        current_recorder = &closed_recorder;
    }
}

static void record_memory(const struct outer_call *outer, const void *parameters)
{
    const struct function *function = &outer->function;
    struct recorder *recorder = allocations_start(MEMORY_DEVICE) ? device_call_resume(&outer->call) : NULL;
    if (!recorder)
        return;
    if (function->effect == ALLOCATES || function->effect == ALLOCATES_ROWS) {
        uint64_t size = word_at(parameters, function->second);
        if (function->effect == ALLOCATES_ROWS)
            size = word_at((void *)size, 0) * word_at(parameters, function->third);
        void *address = (void *)word_at((void *)word_at(parameters, function->first), 0);
        record_allocation(recorder, MEMORY_DEVICE, address, size, recorder_now(recorder));
    } else {
        record_release(recorder, MEMORY_DEVICE, outer->freed, recorder_now(recorder));
    }
    recorder_release(recorder);
}

static void leave_call(struct outer_call *outer, const CUpti_CallbackData *data)
{
    enum effect effect = outer->function.effect;
    if (outer->recorder)
        current_recorder = outer->recorder;
    /* Both libraries say 0 for success. */
    if (effect >= ALLOCATES && process.settings.cuda_features & DEVICE_MEMORY &&
        *(const int *)data->functionReturnValue == 0)
        record_memory(outer, data->functionParams);
    device_call_end(&outer->call, outer->wait);
    if (effect == AWAITS_DEVICE || effect == AWAITS_STREAM || effect == AWAITS_EVENT)
        flush_activities_now_and_then();
}

void on_call(CUpti_CallbackDomain domain, CUpti_CallbackId id, const CUpti_CallbackData *data)
{
    struct outer_call *outer = &outer_call;
    if (data->callbackSite == CUPTI_API_EXIT) {
        /* The call that has loaded us has no beginning. */
        if (outer->depth == 1)
            leave_call(outer, data);
        outer->depth -= outer->depth > 0;
    } else if (outer->depth++ == 0) {
        enter_call(outer, domain, id, data);
    } else if (outer->launches && data->correlationId != outer->correlation) {
        remember_launch(data->correlationId, outer->call.launch);
    }
}
