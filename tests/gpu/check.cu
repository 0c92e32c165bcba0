// The program of `make gpu-check`. With BARE_CUPTI, it traces its activities and throws the records away.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <nvtx3/nvToolsExt.h>
#ifdef BARE_CUPTI
#include <cupti.h>
#endif

#define CHECK(call) \
    ((call) == 0 ? (void)0 : (fprintf(stderr, "%s: %s\n", #call, cudaGetErrorString(cudaGetLastError())), exit(1)))

enum {
    SLOW_LAUNCHES = 10,
    QUICK_LAUNCHES = 1000,
    GRAPH_LAUNCHES = 5,
    BYTES = 1 << 20,
    ROUNDS = 100,
    CYCLES = 20000000
};

__global__ void slow(long long cycles)
{
    for (long long begin = clock64(); clock64() - begin < cycles;)
        continue;
}

__global__ void quick()
{
}
__global__ void in_graph()
{
}

static void launch_graph(cudaStream_t stream)
{
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    in_graph<<<1, 1, 0, stream>>>();
    in_graph<<<1, 1, 0, stream>>>();
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiate(&executable, graph, 0));
    for (int i = 0; i < GRAPH_LAUNCHES; i++)
        CHECK(cudaGraphLaunch(executable, stream));
}

// Prints the seconds that CUDA's events give for the slow kernels.
static void work()
{
    static char host[BYTES];
    void *device;
    cudaStream_t first, second;
    cudaEvent_t begin, end;
    cudaFuncAttributes attributes;
    CHECK(cudaMalloc(&device, BYTES));
    CHECK(cudaStreamCreate(&first));
    CHECK(cudaStreamCreate(&second));
    CHECK(cudaEventCreate(&begin));
    CHECK(cudaEventCreate(&end));
    CHECK(cudaFuncGetAttributes(&attributes, slow)); // loads it before it is timed
    CHECK(cudaMemcpy(device, host, BYTES, cudaMemcpyHostToDevice));
    nvtxRangePushA("timed");
    CHECK(cudaEventRecord(begin, first));
    for (int i = 0; i < SLOW_LAUNCHES; i++)
        slow<<<1, 1, 0, first>>>(CYCLES);
    CHECK(cudaEventRecord(end, first));
    CHECK(cudaEventSynchronize(end));
    nvtxRangePop();
    for (int i = 0; i < QUICK_LAUNCHES; i++)
        quick<<<1, 1, 0, second>>>();
    CHECK(cudaStreamSynchronize(second));
    launch_graph(second);
    CHECK(cudaMemcpy(host, device, BYTES, cudaMemcpyDeviceToHost));
    CHECK(cudaFree(device));
    float milliseconds;
    CHECK(cudaEventElapsedTime(&milliseconds, begin, end));
    printf("%g\n", milliseconds / 1e3);
}

// Prints the median of the seconds per launch.
static void time_launches()
{
    double seconds[ROUNDS];
    for (double &each : seconds) {
        CHECK(cudaDeviceSynchronize());
        auto begin = std::chrono::steady_clock::now();
        for (int i = 0; i < QUICK_LAUNCHES; i++)
            quick<<<1, 1>>>();
        each = std::chrono::duration<double>(std::chrono::steady_clock::now() - begin).count() / QUICK_LAUNCHES;
    }
    CHECK(cudaDeviceSynchronize());
    std::sort(seconds, seconds + ROUNDS);
    printf("%g\n", seconds[ROUNDS / 2]);
}

int main(int argc, char **argv)
{
#ifdef BARE_CUPTI
    CHECK(cuptiActivityRegisterCallbacks(
        [](uint8_t **buffer, size_t *size, size_t *most_records) {
            *buffer = static_cast<uint8_t *>(malloc(*size = BYTES));
            *most_records = 0;
        },
        [](CUcontext, uint32_t, uint8_t *buffer, size_t, size_t) { free(buffer); }));
    for (auto kind : {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_RUNTIME})
        CHECK(cuptiActivityEnable(kind));
#endif
    const char *task = argc > 1 ? argv[1] : "work";
    if (strcmp(task, "work") == 0)
        work();
    else if (strcmp(task, "launches") == 0)
        time_launches();
}
