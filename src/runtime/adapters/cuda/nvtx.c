/* NVTX's pushed ranges, as regions of the user's. This needs no CUPTI. */
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include "base/string_pool.h"
#include "runtime/adapters/device/ranges.h"
#include "runtime/core/measurement.h"
#include "runtime/core/shelter.h"

bool start_nvtx(NvtxGetExportTableFunc_t get_table) RUNTIME_API(start_nvtx);

static _Thread_local struct range_stack ranges;

static int NVTX_API push_text(const char *text)
{
    return push_range(&ranges, &(struct region){text && *text ? text : "unnamed range", .file = "NVTX",
                                                .paradigm = PARADIGM_USER, .role = ROLE_CODE});
}

static int NVTX_API push_wide_text(const wchar_t *text)
{
    char narrow[256] = "";
    return push_text(text && snprintf(narrow, sizeof narrow, "%ls", text) > 0 ? narrow : NULL);
}

static int NVTX_API push_event(const nvtxEventAttributes_t *event)
{
    switch (event ? event->messageType : NVTX_MESSAGE_UNKNOWN) {
    case NVTX_MESSAGE_TYPE_ASCII:
        return push_text(event->message.ascii);
    case NVTX_MESSAGE_TYPE_UNICODE:
        return push_wide_text(event->message.unicode);
    case NVTX_MESSAGE_TYPE_REGISTERED:
        return push_text((const char *)event->message.registered);
    default:
        return push_text(NULL);
    }
}

static int NVTX_API pop(void)
{
    return pop_range(&ranges);
}

static int NVTX_API push_in_domain(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event)
{
    (void)domain;
    return push_event(event);
}

static int NVTX_API pop_in_domain(nvtxDomainHandle_t domain)
{
    (void)domain;
    return pop();
}

/* The handle is our copy of the text. */
static nvtxStringHandle_t NVTX_API register_text(nvtxDomainHandle_t domain, const char *text)
{
    static struct string_pool texts;
    (void)domain;
    if (measurement_is_over())
        return NULL;
    lock_process();
    const char *copy = string_pool_add(&texts, text);
    unlock_process();
    return (nvtxStringHandle_t)copy;
}

/* NVTX makes the functions that we leave alone do nothing. */
bool start_nvtx(NvtxGetExportTableFunc_t get_table)
{
    static const struct {
        NvtxCallbackModule module;
        unsigned index;
        void *function;
    } functions[] = {
        {NVTX_CB_MODULE_CORE, NVTX_CBID_CORE_RangePushA, push_text},
        {NVTX_CB_MODULE_CORE, NVTX_CBID_CORE_RangePushW, push_wide_text},
        {NVTX_CB_MODULE_CORE, NVTX_CBID_CORE_RangePushEx, push_event},
        {NVTX_CB_MODULE_CORE, NVTX_CBID_CORE_RangePop, pop},
        {NVTX_CB_MODULE_CORE2, NVTX_CBID_CORE2_DomainRangePushEx, push_in_domain},
        {NVTX_CB_MODULE_CORE2, NVTX_CBID_CORE2_DomainRangePop, pop_in_domain},
        {NVTX_CB_MODULE_CORE2, NVTX_CBID_CORE2_DomainRegisterStringA, register_text},
    };
    const NvtxExportTableCallbacks *callbacks = get_table(NVTX_ETID_CALLBACKS);
    for (size_t i = 0; callbacks && i < COUNT_OF(functions); i++) {
        NvtxFunctionTable table;
        unsigned size;
        if (callbacks->GetModuleFunctionTable(functions[i].module, &table, &size) && functions[i].index < size)
            *table[functions[i].index] = (NvtxFunctionPointer)functions[i].function;
    }
    return callbacks != NULL;
}
