/* Command queues, and their commands until these have run. No lock is held during a call of OpenCL, whose threads may
 * call the program back. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include "runtime/adapters/device/calls.h"
#include "runtime/core/interposition.h"

struct queue;

/* `properties` are those that the program has asked for. */
void add_queue(cl_command_queue handle, cl_device_id device, cl_command_queue_properties properties);

/* NULL for one whose commands are not recorded. */
struct queue *find_queue(cl_command_queue handle);

bool has_hidden_profiling(const struct queue *queue);

/* Takes over a reference to the event, and copies the kernel's name. */
void add_pending_command(struct queue *queue, cl_event event, struct command command);

/* What a call waits for that waits for the event, or without one for the whole queue. */
struct device_wait wait_for(struct queue *queue, cl_event event);

/* Records the commands that have run. Those that `wait` covers had done so by that time. */
void collect_commands(struct queue *queue, struct device_wait wait, uint64_t time);

/* Our events keep a queue and its context alive, and nobody may wait for it again. So each release looks at the queues
 * that were released with commands pending. */
void note_released_queue(struct queue *queue);
