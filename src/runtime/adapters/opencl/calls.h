/* What the generated wrappers call. */
#pragma once

#include "runtime/adapters/opencl/queues.h"

/* False if nothing is being recorded. */
bool begin_call(struct device_call *call, const char *name, const uintptr_t *slot);

struct enqueuing {
    struct device_call call;
    enum command_kind kind;
    struct queue *queue;
    cl_event *event, own_event; /* the first is NULL unless the command is recorded */
};

struct work {
    bool blocks;
    cl_kernel kernel;
    uint64_t bytes;
    cl_mem image; /* if there is one, `bytes` counts its pixels */
};

/* Returns where OpenCL is to put the command's event. */
cl_event *begin_enqueuing(struct enqueuing *enqueuing, const char *name, enum command_kind kind, cl_command_queue queue,
                          cl_event *event, const uintptr_t *slot);

/* `work` is NULL if the call has failed. */
void end_enqueuing(struct enqueuing *enqueuing, const struct work *work);
