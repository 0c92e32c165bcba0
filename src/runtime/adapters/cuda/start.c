#include "runtime/adapters/cuda/adapter.h"
#include "runtime/core/measurement.h"
#include "runtime/core/process.h"

static void CUPTIAPI on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
    (void)unused;
    if (measurement_is_over())
        return;
    if (domain == CUPTI_CB_DOMAIN_RUNTIME_API || domain == CUPTI_CB_DOMAIN_DRIVER_API)
        on_call(domain, id, data);
    else if (domain == CUPTI_CB_DOMAIN_RESOURCE && id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING)
        flush_activities();
}

static bool succeeded(CUptiResult result, const char *what)
{
    const char *reason = "unknown error";
    if (result != CUPTI_SUCCESS) {
        cuptiGetResultString(result, &reason);
        print_diagnostic("warning: rank %u: CUDA's %s are not measured, since CUPTI says %s", process.transport.rank,
                         what, reason);
    }
    return result == CUPTI_SUCCESS;
}

/* Launches are followed even where their calls get no regions. */
static CUptiResult follow_calls(CUpti_SubscriberHandle subscriber)
{
    uint64_t features = process.settings.cuda_features;
    CUptiResult result =
        cuptiEnableCallback(true, subscriber, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING);
    if (result == CUPTI_SUCCESS && (features & DEVICE_CALLS || !(features & DEVICE_DRIVER_CALLS)))
        result = cuptiEnableDomain(true, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API);
    if (result == CUPTI_SUCCESS && features & DEVICE_DRIVER_CALLS)
        result = cuptiEnableDomain(true, subscriber, CUPTI_CB_DOMAIN_DRIVER_API);
    return result;
}

void start_cuda(void)
{
    static atomic_bool has_started;
    if (!process.settings.cuda_features || measurement_is_over() || atomic_exchange(&has_started, true))
        return;
    /* There can be one subscriber only, and the activity records are then its own too. */
    CUpti_SubscriberHandle subscriber;
    if (!succeeded(cuptiSubscribe(&subscriber, on_callback, NULL), "calls, kernels and copies"))
        return;
    succeeded(follow_calls(subscriber), "calls");
    succeeded(start_activities(), "kernels and copies");
}
