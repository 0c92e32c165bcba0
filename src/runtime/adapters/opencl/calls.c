/* The calls that create queues, fill them and wait for them. */
#include "runtime/adapters/opencl/calls.h"

#include "base/containers.h"
#include "runtime/core/measurement.h"
#include "runtime/core/process.h"

enum { KERNEL_FEATURES = DEVICE_KERNELS | DEVICE_LAUNCH_SITES, USUAL_NAME_SIZE = 256 };

bool begin_call(struct device_call *call, const char *name, const uintptr_t *slot)
{
    struct region region = {process.settings.opencl_features & DEVICE_CALLS ? name : NULL, .file = "OpenCL",
                            .paradigm = PARADIGM_OPENCL, .role = ROLE_WRAPPER};
    return device_call_begin(call, &region, slot, false);
}

cl_event *begin_enqueuing(struct enqueuing *enqueuing, const char *name, enum command_kind kind, cl_command_queue queue,
                          cl_event *event, const uintptr_t *slot)
{
    *enqueuing = (struct enqueuing){.kind = kind, .queue = find_queue(queue)};
    bool is_wanted = process.settings.opencl_features & (kind == COMMAND_KERNEL ? KERNEL_FEATURES : DEVICE_COPIES);
    if (!begin_call(&enqueuing->call, name, slot) || !is_wanted || !enqueuing->queue)
        return event;
    begin_launch(&enqueuing->call);
    return enqueuing->event = event ? event : &enqueuing->own_event;
}

/* To be freed, unless it is in `usual`. NULL if it is unknown. */
static char *name_of_kernel(cl_kernel kernel, char usual[USUAL_NAME_SIZE])
{
    if (NEXT(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, USUAL_NAME_SIZE, usual, NULL) == CL_SUCCESS)
        return usual;
    size_t size;
    if (NEXT(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size) != CL_SUCCESS)
        return NULL;
    char *name = allocate(size + 1, 1);
    NEXT(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, size, name, NULL);
    return name;
}

static void add_command(const struct enqueuing *enqueuing, const struct work *work)
{
    size_t element_size = 1;
    if (work->image)
        NEXT(clGetImageInfo)(work->image, CL_IMAGE_ELEMENT_SIZE, sizeof element_size, &element_size, NULL);
    if (enqueuing->event != &enqueuing->own_event)
        NEXT(clRetainEvent)(*enqueuing->event);
    char usual[USUAL_NAME_SIZE], *name = work->kernel ? name_of_kernel(work->kernel, usual) : NULL;
    add_pending_command(
        enqueuing->queue, *enqueuing->event,
        (struct command){NULL, enqueuing->kind, name, work->bytes * element_size, enqueuing->call.launch});
    if (name != usual)
        free(name);
}

static void end_waiting(const struct device_call *call, struct queue *queue, struct device_wait wait)
{
    uint64_t time = device_call_end(call, wait);
    if (queue)
        collect_commands(queue, wait, time);
}

void end_enqueuing(struct enqueuing *enqueuing, const struct work *work)
{
    if (!work)
        enqueuing->call.launch.id = 0;
    else if (enqueuing->event)
        add_command(enqueuing, work);
    struct queue *queue = work && work->blocks ? enqueuing->queue : NULL;
    struct device_wait wait = queue ? wait_for(queue, NULL) : (struct device_wait){0};
    if (queue && enqueuing->event)
        wait.launch = enqueuing->call.launch.id;
    end_waiting(&enqueuing->call, queue, wait);
}

EXPORTED cl_int clFinish(cl_command_queue command_queue)
{
    struct device_call call;
    begin_call(&call, __func__, OWN_SLOT());
    struct queue *queue = find_queue(command_queue);
    struct device_wait wait = queue ? wait_for(queue, NULL) : (struct device_wait){0};
    cl_int result = NEXT(clFinish)(command_queue);
    end_waiting(&call, queue, wait);
    return result;
}

/* NULL for the program's own events. */
static struct queue *queue_of_event(cl_event event)
{
    cl_command_queue handle = NULL;
    NEXT(clGetEventInfo)(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &handle, NULL);
    return find_queue(handle);
}

EXPORTED cl_int clWaitForEvents(cl_uint num_events, const cl_event *event_list)
{
    struct device_call call;
    begin_call(&call, __func__, OWN_SLOT());
    cl_int result = NEXT(clWaitForEvents)(num_events, event_list);
    struct queue **queues = NULL;
    struct device_wait all = {0};
    for (cl_uint i = 0; result == CL_SUCCESS && i < num_events; i++) {
        struct queue *queue = queue_of_event(event_list[i]);
        if (!queue)
            continue;
        struct device_wait wait = wait_for(queue, event_list[i]);
        all.launch = wait.launch > all.launch ? wait.launch : all.launch;
        all.stream = !queues || all.stream == wait.stream ? wait.stream : NULL;
        if (!queues || arrlast(queues) != queue)
            arrput(queues, queue);
    }
    uint64_t time = device_call_end(&call, all);
    for_each (queue, queues)
        collect_commands(*queue, all, time);
    arrfree(queues);
    return result;
}

/* Only then does the driver keep the times of commands. */
static cl_command_queue_properties added_profiling(void)
{
    bool is_wanted = process.settings.opencl_features & (KERNEL_FEATURES | DEVICE_COPIES) &&
                     process.mode & (MODE_PROFILE | MODE_TRACE) && !measurement_is_over();
    return is_wanted ? CL_QUEUE_PROFILING_ENABLE : 0;
}

EXPORTED cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                               cl_command_queue_properties properties, cl_int *errcode_ret)
{
    struct device_call call;
    begin_call(&call, __func__, OWN_SLOT());
    cl_command_queue queue = NEXT(clCreateCommandQueue)(context, device, properties | added_profiling(), errcode_ret);
    if (queue && added_profiling())
        add_queue(queue, device, properties);
    device_call_end(&call, (struct device_wait){0});
    return queue;
}

/* A growable array. `asked` gets the program's own flags. */
static cl_queue_properties *with_profiling(const cl_queue_properties *properties, cl_command_queue_properties *asked)
{
    cl_queue_properties *list = NULL;
    *asked = 0;
    for (; properties && *properties; properties += 2) {
        if (*properties == CL_QUEUE_PROPERTIES) {
            *asked = properties[1];
        } else {
            arrput(list, properties[0]);
            arrput(list, properties[1]);
        }
    }
    arrput(list, CL_QUEUE_PROPERTIES);
    arrput(list, *asked | CL_QUEUE_PROFILING_ENABLE);
    arrput(list, 0);
    return list;
}

EXPORTED cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                             const cl_queue_properties *properties, cl_int *errcode_ret)
{
    struct device_call call;
    begin_call(&call, __func__, OWN_SLOT());
    cl_command_queue_properties asked;
    cl_queue_properties *list = added_profiling() ? with_profiling(properties, &asked) : NULL;
    cl_command_queue queue =
        NEXT(clCreateCommandQueueWithProperties)(context, device, list ? list : properties, errcode_ret);
    if (queue && list)
        add_queue(queue, device, asked);
    arrfree(list);
    device_call_end(&call, (struct device_wait){0});
    return queue;
}

EXPORTED cl_int clReleaseCommandQueue(cl_command_queue command_queue)
{
    struct device_call call;
    begin_call(&call, __func__, OWN_SLOT());
    struct queue *queue = find_queue(command_queue);
    cl_int result = NEXT(clReleaseCommandQueue)(command_queue);
    device_call_end(&call, (struct device_wait){0});
    if (queue)
        note_released_queue(queue);
    return result;
}

EXPORTED cl_int clGetCommandQueueInfo(cl_command_queue command_queue, cl_command_queue_info param_name,
                                      size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
    struct device_call call;
    begin_call(&call, __func__, OWN_SLOT());
    cl_int result =
        NEXT(clGetCommandQueueInfo)(command_queue, param_name, param_value_size, param_value, param_value_size_ret);
    const struct queue *queue = find_queue(command_queue);
    if (result == CL_SUCCESS && param_name == CL_QUEUE_PROPERTIES && param_value && queue &&
        has_hidden_profiling(queue))
        *(cl_command_queue_properties *)param_value &= ~(cl_command_queue_properties)CL_QUEUE_PROFILING_ENABLE;
    device_call_end(&call, (struct device_wait){0});
    return result;
}
