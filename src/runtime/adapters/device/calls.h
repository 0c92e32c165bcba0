/* The host's side of a device: calls and ranges as regions, with what they have launched and waited for. */
#pragma once

#include "runtime/adapters/device/streams.h"
#include "runtime/core/events.h"

struct device_call {
    const uintptr_t *slot;
    const struct node *node; /* NULL if the call has no region */
    size_t depth;
    struct launch launch; /* gets its id from begin_launch */
};

/* For the commands up to that launch, or for none if it is 0; on any stream if that is NULL. */
struct device_wait {
    uint64_t launch;
    struct stream *stream;
};

/* `slot` is that of the caller's return address. A wrapper's region ends with the wrapper, and any other `is_lasting`.
 * Without a name there is no region. False if nothing is being recorded. */
bool device_call_begin(struct device_call *call, const struct region *region, const uintptr_t *slot, bool is_lasting)
    RUNTIME_API(device_call_begin);

/* The thread's recorder, acquired and back in the call's region; or NULL. */
struct recorder *device_call_resume(const struct device_call *call) RUNTIME_API(device_call_resume);

/* Returns the time. */
uint64_t device_call_end(const struct device_call *call, struct device_wait wait) RUNTIME_API(device_call_end);

void begin_launch(struct device_call *call) RUNTIME_API(begin_launch);

/* The id of the process's last launch, or 0. */
uint64_t latest_launch(void) RUNTIME_API(latest_launch);
