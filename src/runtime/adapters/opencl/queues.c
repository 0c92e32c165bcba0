#include "runtime/adapters/opencl/queues.h"

#include "base/containers.h"
#include "runtime/core/measurement.h"
#include "runtime/core/process.h"
#include "runtime/core/spin_lock.h"

enum { COMMANDS_BETWEEN_LOOKS = 256 };

/* By how much a device's clock may run faster than the host's. */
static const double MOST_DRIFT = 1e-4;

struct pending_command {
    struct command command;
    cl_event event;
    uint64_t enqueued_by;
    struct pending_command *next;
};

struct queue {
    struct stream *stream;
    cl_command_queue_properties properties;
    struct pending_command *first, *last;
    uint64_t command_count, last_launch;
    bool is_released; /* and in that list */

    /* The rest belongs to the thread that has set this. */
    atomic_bool is_being_collected;
    struct clock_reading anchor; /* the host's ticks and the device's nanoseconds */
    uint64_t last_end;
};

static struct spin_lock lock;
static struct queue **queues, **released_queues; /* growable arrays */
static struct id_map queue_ids, device_numbers;
static struct string_pool kernel_names;

struct queue *find_queue(cl_command_queue handle)
{
    /* In the child of a fork, a thread that is gone may hold the lock. */
    if (measurement_is_over())
        return NULL;
    spin_lock(&lock);
    uint32_t id = id_map_get(&queue_ids, (uintptr_t)handle);
    struct queue *queue = id == NO_ID ? NULL : queues[id];
    spin_unlock(&lock);
    return queue;
}

bool has_hidden_profiling(const struct queue *queue)
{
    return !(queue->properties & CL_QUEUE_PROFILING_ENABLE);
}

static bool is_in_order(const struct queue *queue)
{
    return !(queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

struct device_wait wait_for(struct queue *queue, cl_event event)
{
    spin_lock(&lock);
    const struct pending_command *pending = event ? queue->first : NULL;
    while (pending && pending->event != event)
        pending = pending->next;
    struct device_wait wait = {pending ? pending->command.launch.id : queue->last_launch, queue->stream};
    spin_unlock(&lock);
    return wait;
}

static bool read_time(cl_event event, cl_profiling_info which, cl_ulong *time)
{
    return NEXT(clGetEventProfilingInfo)(event, which, sizeof *time, time, NULL) == CL_SUCCESS;
}

/* The device has stamped the command during the call that enqueued it. So that call's beginning is a lower bound for
 * the stamp, and the anchor keeps the tightest bound so far, less what the clocks may have drifted since. */
static bool find_times(struct queue *queue, struct pending_command *pending, double ticks_per_nanosecond)
{
    cl_ulong queued, start, end;
    if (!read_time(pending->event, CL_PROFILING_COMMAND_QUEUED, &queued) ||
        !read_time(pending->event, CL_PROFILING_COMMAND_START, &start) ||
        !read_time(pending->event, CL_PROFILING_COMMAND_END, &end) || end < start)
        return false;
    struct command *command = &pending->command;
    uint64_t bound = ticks_at(&(struct time_scale){queue->anchor, ticks_per_nanosecond * (1 - MOST_DRIFT)}, queued);
    bool is_tighter = queue->anchor.ticks && bound > command->launch.began_at && bound <= pending->enqueued_by;
    queue->anchor = (struct clock_reading){is_tighter ? bound : command->launch.began_at, queued};
    struct time_scale scale = {queue->anchor, ticks_per_nanosecond};
    command->begin = ticks_at(&scale, start);
    command->end = ticks_at(&scale, end);
    return true;
}

static void keep_between(struct command *command, uint64_t earliest, uint64_t latest)
{
    uint64_t duration = command->end - command->begin;
    earliest = earliest > command->launch.began_at ? earliest : command->launch.began_at;
    latest = latest > earliest ? latest : earliest;
    duration = duration < latest - earliest ? duration : latest - earliest;
    command->begin = command->begin < earliest ? earliest : command->begin;
    command->begin = command->begin > latest - duration ? latest - duration : command->begin;
    command->end = command->begin + duration;
}

static cl_int status_of(cl_event event)
{
    cl_int status;
    cl_int result = NEXT(clGetEventInfo)(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    return result == CL_SUCCESS ? status : result;
}

/* The oldest command, once it has run or failed; else NULL. */
static struct pending_command *take_oldest(struct queue *queue, bool even_if_running, cl_int *status)
{
    spin_lock(&lock);
    struct pending_command *oldest = queue->first;
    spin_unlock(&lock);
    if (!oldest || ((*status = status_of(oldest->event)) > CL_COMPLETE && !even_if_running))
        return NULL;
    spin_lock(&lock);
    queue->first = oldest->next;
    spin_unlock(&lock);
    return oldest;
}

static void collect(struct queue *queue, struct device_wait wait, uint64_t time, bool is_last_chance)
{
    if (atomic_exchange(&queue->is_being_collected, true))
        return;
    struct command *commands = NULL;
    double ticks_per_nanosecond = 0;
    cl_int status;
    for (struct pending_command *pending; (pending = take_oldest(queue, is_last_chance, &status)); free(pending)) {
        if (ticks_per_nanosecond == 0)
            ticks_per_nanosecond = read_time_scale().ticks_per_nanosecond;
        struct command *command = &pending->command;
        if (status == CL_COMPLETE && find_times(queue, pending, ticks_per_nanosecond)) {
            bool was_awaited = is_in_order(queue) && wait.stream == queue->stream && command->launch.id <= wait.launch;
            keep_between(command, is_in_order(queue) ? queue->last_end : 0,
                         was_awaited ? time : read_clock(process.mode));
            queue->last_end = command->end;
            arrput(commands, *command);
        } else if (status >= CL_COMPLETE) {
            count_lost_commands(1);
        }
        NEXT(clReleaseEvent)(pending->event);
    }
    record_commands(commands, arrlenu(commands));
    arrfree(commands);
    queue->is_being_collected = false;
}

void collect_commands(struct queue *queue, struct device_wait wait, uint64_t time)
{
    collect(queue, wait, time, false);
}

void add_pending_command(struct queue *queue, cl_event event, struct command command)
{
    struct pending_command *pending = allocate(1, sizeof *pending);
    *pending = (struct pending_command){command, event, read_clock(process.mode)};
    pending->command.stream = queue->stream;
    spin_lock(&lock);
    pending->command.kernel = command.kernel ? string_pool_add(&kernel_names, command.kernel) : NULL;
    *(queue->first ? &queue->last->next : &queue->first) = pending;
    queue->last = pending;
    queue->last_launch = command.launch.id > queue->last_launch ? command.launch.id : queue->last_launch;
    bool is_time_to_look = ++queue->command_count % COMMANDS_BETWEEN_LOOKS == 0;
    spin_unlock(&lock);
    if (is_time_to_look)
        collect(queue, (struct device_wait){0}, 0, false);
}

void note_released_queue(struct queue *queue)
{
    spin_lock(&lock);
    if (!queue->is_released)
        arrput(released_queues, queue);
    queue->is_released = true;
    struct queue **released = released_queues;
    released_queues = NULL;
    spin_unlock(&lock);
    for_each (each, released) {
        collect(*each, (struct device_wait){0}, 0, false);
        spin_lock(&lock);
        (*each)->is_released = (*each)->first != NULL;
        if ((*each)->is_released)
            arrput(released_queues, *each);
        spin_unlock(&lock);
    }
    arrfree(released);
}

/* It does not wait: a command may depend on an event that will never come. */
static void collect_at_exit(void)
{
    for (size_t id = 0; may_collect_at_exit(); id++) {
        spin_lock(&lock);
        struct queue *queue = id < arrlenu(queues) ? queues[id] : NULL;
        spin_unlock(&lock);
        if (!queue)
            return;
        collect(queue, (struct device_wait){0}, 0, true);
    }
}

void add_queue(cl_command_queue handle, cl_device_id device, cl_command_queue_properties properties)
{
    struct queue *queue = allocate(1, sizeof *queue);
    queue->properties = properties;
    spin_lock(&lock);
    if (id_map_get(&device_numbers, (uintptr_t)device) == NO_ID)
        id_map_put(&device_numbers, (uintptr_t)device, (uint32_t)device_numbers.count);
    uint32_t number = id_map_get(&device_numbers, (uintptr_t)device), id = (uint32_t)arrlenu(queues);
    queue->stream = find_stream((struct stream_name){PARADIGM_OPENCL, number, number, id});
    id_map_put(&queue_ids, (uintptr_t)handle, id);
    arrput(queues, queue);
    spin_unlock(&lock);
    if (!is_in_order(queue))
        mark_stream_unordered(queue->stream);
    /* The driver has registered its own handlers by now, so that ours runs before them. */
    if (id == 0)
        atexit(collect_at_exit);
}
