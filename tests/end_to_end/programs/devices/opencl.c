/* Gives an OpenCL device the work that its argument names. With USE_MPI, rank 1 runs a slow kernel that the others
 * wait for. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef USE_MPI
#include <mpi.h>
#endif

#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d\n", __LINE__), exit(1)))

enum { SLOW_STEPS = 20000000, MANY = 30000 };

static const char *source = "kernel void quick(global float *x) { x[0] += 1; }"
                            "kernel void slow(global float *x, int n) { float v = x[1];"
                            "    for (int i = 0; i < n; i++) v = v * 0.5f + 1; x[1] = v; }";
static cl_device_id device;
static cl_context context;
static cl_kernel quick, slow;
static cl_mem buffer;
static float data[256];

static void set_up(void)
{
    cl_platform_id platform;
    CHECK(clGetPlatformIDs(1, &platform, NULL) == CL_SUCCESS);
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    CHECK(clBuildProgram(program, 1, &device, "", NULL, NULL) == CL_SUCCESS);
    buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof data, data, NULL);
    quick = clCreateKernel(program, "quick", NULL);
    slow = clCreateKernel(program, "slow", NULL);
    clSetKernelArg(quick, 0, sizeof(cl_mem), &buffer);
    clSetKernelArg(slow, 0, sizeof(cl_mem), &buffer);
    clSetKernelArg(slow, 1, sizeof(int), &(int){SLOW_STEPS});
}

static cl_command_queue new_queue(cl_queue_properties flags)
{
    cl_queue_properties list[] = {CL_QUEUE_PROPERTIES, flags, 0};
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, flags ? list : NULL, NULL);
    cl_command_queue_properties shown;
    CHECK(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof shown, &shown, NULL) == CL_SUCCESS &&
          shown == flags);
    return queue;
}

static void launch(cl_command_queue queue, cl_kernel kernel, cl_event *event)
{
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, event) == CL_SUCCESS);
}

/* Prints the nanoseconds that the device itself gives for the slow kernel. */
static void use_two_queues(void)
{
    cl_command_queue first = new_queue(0), second = new_queue(CL_QUEUE_PROFILING_ENABLE);
    clEnqueueWriteBuffer(first, buffer, CL_FALSE, 0, sizeof data, data, 0, NULL, NULL);
    for (int i = 0; i < 3; i++)
        launch(first, quick, NULL);
    CHECK(clEnqueueNDRangeKernel(first, quick, 0, NULL, NULL, NULL, 0, NULL, NULL) != CL_SUCCESS);
    clFinish(first);
    cl_event event;
    launch(second, slow, &event);
    launch(second, quick, NULL);
    clWaitForEvents(1, &event);
    cl_ulong start, end;
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    clEnqueueReadBuffer(second, buffer, CL_TRUE, 0, sizeof data / 2, data, 0, NULL, NULL);
    CHECK(data[0] == 4);
    printf("%lu\n", (unsigned long)(end - start));
}

static void launch_many(cl_queue_properties flags, int count)
{
    cl_command_queue queue = new_queue(flags);
    for (int i = 0; i < count; i++)
        launch(queue, quick, NULL);
    clFinish(queue);
    clReleaseCommandQueue(queue);
}

/* The release finds a command that has run, though no call has waited for it. */
static void poll_and_release(void)
{
    cl_command_queue queue = new_queue(0);
    cl_event event;
    launch(queue, quick, &event);
    clFlush(queue);
    for (cl_int status = CL_QUEUED; status > CL_COMPLETE; usleep(1000))
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    clReleaseCommandQueue(queue);
}

static void leave_a_command_waiting(void)
{
    cl_event never = clCreateUserEvent(context, NULL);
    clEnqueueNDRangeKernel(new_queue(0), quick, 1, NULL, &(size_t){1}, NULL, 1, &never, NULL);
}

int main(int argc, char **argv)
{
#ifdef USE_MPI
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    set_up();
    cl_command_queue queue = new_queue(0);
    for (int step = 0; step < 5; step++) {
        launch(queue, rank == 1 ? slow : quick, NULL);
        clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof data, data, 0, NULL, NULL);
        MPI_Allreduce(MPI_IN_PLACE, data, 1, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    }
    return MPI_Finalize();
#endif
    const char *work = argc > 1 ? argv[1] : "";
    set_up();
    if (strcmp(work, "many") == 0)
        launch_many(0, MANY);
    else if (strcmp(work, "unordered") == 0)
        launch_many(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 100);
    else if (strcmp(work, "queues") == 0)
        for (int i = 0; i < 300; i++)
            launch_many(0, 1);
    else
        use_two_queues();
    if (strcmp(work, "unfinished") == 0)
        leave_a_command_waiting();
    if (strcmp(work, "killed") == 0) {
        poll_and_release();
        raise(SIGTERM);
    }
    return 0;
}
