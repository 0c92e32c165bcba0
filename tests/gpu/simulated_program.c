/* The calls and activity records of a CUDA program, for the scenario that the argument names. */
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "simulated_driver.h"

#if CUDA_VERSION >= 13000
typedef CUpti_ActivityKernel10 kernel_record;
#else
typedef CUpti_ActivityKernel9 kernel_record;
#endif
#if CUDA_VERSION >= 12080
typedef CUpti_ActivityMemcpy6 copy_record;
#else
typedef CUpti_ActivityMemcpy5 copy_record;
#endif

#define RUNTIME(name, version, ...)                                                        \
    enter(CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_##name##_##version, #name, \
          &(name##_##version##_params){__VA_ARGS__})
#define DRIVER(name, ...) \
    enter(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_##name, #name, &(name##_params){__VA_ARGS__})
#define ADD(type, ...) add_record(&(type){.contextId = 1, __VA_ARGS__}, sizeof(type))

enum { FIRST = 13, SECOND = 14, MICROSECOND = 1000, MILLISECOND = 1000000, MANY = 140000 };

static void pass(uint64_t nanoseconds)
{
    for (uint64_t end = now() + nanoseconds; now() < end;)
        continue;
}

static void add_kernel(const char *name, uint32_t stream, uint32_t correlation, uint64_t start, uint64_t end)
{
    kernel_record record = {
        CUPTI_ACTIVITY_KIND_KERNEL,   .start = start, .end = end, .contextId = 1, .streamId = stream,
        .correlationId = correlation, .name = name};
    add_record(&record, sizeof record);
    record.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
    add_record(&record, sizeof record);
}

/* Returns the correlation id of the driver's call inside the runtime's. */
static uint32_t launch(void)
{
    RUNTIME(cudaLaunchKernel, v7000, 0);
    static pthread_mutex_t runtime_lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&runtime_lock);
    uint32_t correlation = DRIVER(cuLaunchKernel, 0);
    pthread_mutex_unlock(&runtime_lock);
    leave(0);
    leave(0);
    return correlation;
}

static void run_kernel(const char *name, uint32_t stream, uint64_t duration)
{
    uint32_t correlation = launch();
    uint64_t start = now();
    add_kernel(name, stream, correlation, start, start + duration);
}

static void use_memory(void)
{
    void *block = (void *)0x1000, *rows = (void *)0x2000;
    size_t pitch = 512;
    RUNTIME(cudaMalloc, v3020, &block, 4096);
    DRIVER(cuMemAlloc_v2, (CUdeviceptr *)&block, 4096);
    leave(0);
    leave(0);
    RUNTIME(cudaMalloc, v3020, NULL, SIZE_MAX);
    leave(cudaErrorMemoryAllocation);
    RUNTIME(cudaMallocPitch, v3020, &rows, &pitch, 500, 2);
    leave(0);
    RUNTIME(cudaFree, v3020, block);
    leave(0);
}

static void transfer(void)
{
    uint32_t correlation = RUNTIME(cudaMemsetAsync, v3020, 0);
    leave(0);
    uint64_t start = now();
    ADD(CUpti_ActivityMemset4, .kind = CUPTI_ACTIVITY_KIND_MEMSET, .start = start, .end = start + MICROSECOND,
        .streamId = FIRST, .correlationId = correlation);
    pass(MILLISECOND);
    correlation = RUNTIME(cudaMemcpyPeerAsync, v4000, 0);
    leave(0);
    start = now();
    ADD(CUpti_ActivityMemcpyPtoP4, .kind = CUPTI_ACTIVITY_KIND_MEMCPY2, .bytes = 64, .start = start,
        .end = start + MICROSECOND, .streamId = FIRST, .correlationId = correlation);
    pass(MILLISECOND);
    correlation = RUNTIME(cudaMemcpy, v3020, 0);
    start = now();
    ADD(copy_record, .kind = CUPTI_ACTIVITY_KIND_MEMCPY, .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_HTOD, .bytes = 4096,
        .start = start, .end = start + MICROSECOND, .streamId = FIRST, .runtimeCorrelationId = correlation);
    pass(MILLISECOND);
    leave(0);
}

static void compute(void)
{
    nvtxRangePushA("step");
    run_kernel("_Z4slowPf", FIRST, 3 * (uint64_t)MILLISECOND);
    RUNTIME(cudaEventRecord, v3020, (cudaEvent_t)8, (cudaStream_t)FIRST);
    leave(0);
    run_kernel("_Z5quickPf", SECOND, MICROSECOND);
    RUNTIME(cudaEventSynchronize, v3020, (cudaEvent_t)8);
    pass(4 * (uint64_t)MILLISECOND);
    leave(0);
    nvtxRangePop();
    nvtxDomainHandle_t domain = nvtxDomainCreateA("library");
    nvtxDomainRangePushEx(domain,
                          &(nvtxEventAttributes_t){.messageType = NVTX_MESSAGE_TYPE_REGISTERED,
                                                   .message.registered = nvtxDomainRegisterStringA(domain, "finish")});
    DRIVER(cuStreamSynchronize, (CUstream)SECOND);
    leave(0);
    nvtxDomainRangePop(domain);
    nvtxRangePop();
}

/* Three kernels side by side on one stream, whose records come in reverse. */
static void launch_graph(void)
{
    RUNTIME(cudaGraphAddMemcpyNode, v10000, 0);
    leave(0);
    uint32_t correlation = RUNTIME(cudaGraphLaunch, v10000, 0);
    leave(0);
    uint64_t start = now();
    for (uint64_t i = 3; i > 0; i--)
        add_kernel("node", FIRST, correlation, start + i * 10 * MICROSECOND, start + MILLISECOND);
    RUNTIME(cudaStreamSynchronize, v3020, (cudaStream_t)FIRST);
    pass(2 * (uint64_t)MILLISECOND);
    leave(0);
}

static void lose_records(void)
{
    drop_records(5);
    add_kernel("unfinished", FIRST, launch(), 0, 0);
    add_kernel("running", FIRST, launch(), now(), 0);
    add_kernel("too_early", FIRST, launch(), now() - MILLISECOND, now());
    add_kernel(NULL, SECOND, 0, now(), now() + MICROSECOND);
    add_record(&(kernel_record){CUPTI_ACTIVITY_KIND_INVALID}, sizeof(kernel_record));
    pass(2 * (uint64_t)MILLISECOND);
}

int main(int argc, char **argv)
{
    const char *scenario = argc > 1 ? argv[1] : "";
    load_tool();
    if (strcmp(scenario, "graph") == 0) {
        launch_graph();
    } else if (strcmp(scenario, "losses") == 0) {
        lose_records();
    } else if (strcmp(scenario, "many") == 0) {
        for (int i = 0; i < MANY; i++)
            run_kernel("tiny", FIRST, 0);
    } else if (strcmp(scenario, "parent") == 0) {
        return system(argv[0]); // NOLINT(cert-env33-c)
    } else {
        use_memory();
        transfer();
        compute();
    }
    return 0;
}
