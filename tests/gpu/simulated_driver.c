/* These definitions come before libcupti's. Its own cuptiActivityGetNextRecord steps through the buffers, so that the
 * records have to have the sizes that it expects. */
#include "simulated_driver.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST_CALL = 4 };

static CUpti_CallbackFunc subscriber;
static CUpti_TimestampCallbackFunc read_clock;
static CUpti_BuffersCallbackRequestFunc request_buffer;
static CUpti_BuffersCallbackCompleteFunc complete_buffer;
static bool domains[CUPTI_CB_DOMAIN_SIZE], kinds[CUPTI_ACTIVITY_KIND_COUNT] = {[CUPTI_ACTIVITY_KIND_INVALID] = true};
static uint8_t *buffer;
static size_t capacity, used, dropped_count, depth;

static struct call {
    CUpti_CallbackDomain domain;
    CUpti_CallbackId id;
    CUpti_CallbackData data;
} calls[DEEPEST_CALL];

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,readability-non-const-parameter)

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *handle, CUpti_CallbackFunc callback, void *data)
{
    *handle = data;
    subscriber = callback;
    return getenv("HAS_OTHER_SUBSCRIBER") ? CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED : CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(uint32_t enable, CUpti_SubscriberHandle handle, CUpti_CallbackDomain domain)
{
    (void)handle;
    domains[domain] = enable;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle handle, CUpti_CallbackDomain domain,
                                CUpti_CallbackId id)
{
    (void)id;
    return cuptiEnableDomain(enable, handle, domain);
}

CUptiResult cuptiActivitySetAttribute(CUpti_ActivityAttribute attribute, size_t *size, void *value)
{
    (void)attribute, (void)size, (void)value;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc function)
{
    read_clock = function;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete)
{
    request_buffer = request;
    complete_buffer = complete;
    return CUPTI_SUCCESS;
}

/* The clock must be registered first, and the two kinds of kernel records exclude each other. */
CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
    kinds[kind] = true;
    if (kinds[CUPTI_ACTIVITY_KIND_KERNEL] && kinds[CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL])
        return CUPTI_ERROR_NOT_COMPATIBLE;
    return read_clock ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_OPERATION;
}

CUptiResult cuptiActivityFlushAll(uint32_t flag)
{
    (void)flag;
    if (buffer)
        complete_buffer(NULL, 0, buffer, capacity, used);
    buffer = NULL;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t stream, size_t *dropped)
{
    (void)context, (void)stream;
    *dropped = dropped_count;
    dropped_count = 0;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetStreamIdEx(CUcontext context, CUstream stream, uint8_t is_per_thread, uint32_t *id)
{
    (void)context, (void)is_per_thread;
    *id = (uint32_t)(uintptr_t)stream;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetContextId(CUcontext context, uint32_t *id)
{
    *id = (uint32_t)(uintptr_t)context;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetDeviceId(CUcontext context, uint32_t *id)
{
    (void)context;
    *id = 0;
    return CUPTI_SUCCESS;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name,readability-non-const-parameter)

void load_tool(void)
{
    const char *path = getenv("CUDA_INJECTION64_PATH");
    int (*initialize)(void) = path ? dlsym(dlopen(path, RTLD_NOW), "InitializeInjection") : NULL;
    if (path && !(initialize && initialize()))
        abort();
    /* The tool has been loaded in the middle of this call. */
    calls[depth++] =
        (struct call){CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuInit, {.functionName = "cuInit"}};
    leave(0);
}

static void call_back(struct call *call, CUpti_ApiCallbackSite site)
{
    call->data.callbackSite = site;
    if (domains[call->domain])
        subscriber(NULL, call->domain, call->id, &call->data);
}

uint32_t enter(CUpti_CallbackDomain domain, CUpti_CallbackId id, const char *name, const void *parameters)
{
    static uint32_t correlation;
    struct call *call = &calls[depth++];
    *call = (struct call){
        domain,
        id,
        {.functionName = name, .functionParams = parameters, .context = (CUcontext)1, .correlationId = ++correlation}};
    call_back(call, CUPTI_API_ENTER);
    return correlation;
}

void leave(int result)
{
    struct call *call = &calls[--depth];
    call->data.functionReturnValue = &result;
    call_back(call, CUPTI_API_EXIT);
    call->data.functionReturnValue = NULL;
}

uint64_t now(void)
{
    static uint64_t without_tool;
    return read_clock ? read_clock() : (without_tool += 1000);
}

void add_record(const void *record, size_t size)
{
    if (!kinds[((const CUpti_Activity *)record)->kind])
        return;
    if (buffer && used + size > capacity)
        cuptiActivityFlushAll(0);
    if (!buffer) {
        request_buffer(&buffer, &capacity, &(size_t){0});
        used = 0;
    }
    memcpy(buffer + used, record, size);
    used += size;
}

void drop_records(size_t count)
{
    dropped_count += count;
}
