/* A device's streams as locations. Their commands are known only after they have run, so any thread may record them,
 * at any later time. */
#pragma once

#include "runtime/core/clock.h"
#include "runtime/core/regions.h"

struct stream;

struct stream_name {
    enum paradigm paradigm; /* CUDA or OpenCL */
    uint32_t context, device, number;
};

enum command_kind {
    COMMAND_KERNEL,
    COMMAND_COPY_TO_DEVICE,
    COMMAND_COPY_TO_HOST,
    COMMAND_COPY_ON_DEVICE,
    COMMAND_COPY_ON_HOST,
    COMMAND_SET,
    COMMAND_KIND_COUNT,
};

/* The call that has given a device work. All zero if that is unknown. */
struct launch {
    uint64_t id, began_at;
    const struct measured_region *caller;
};

struct command {
    struct stream *stream;
    enum command_kind kind;
    const char *kernel; /* its symbol */
    uint64_t bytes;
    struct launch launch;
    uint64_t begin, end; /* on the host's clock */
};

/* Creates it on first use. Beyond a few hundred in a context, all share one. */
struct stream *find_stream(struct stream_name name) RUNTIME_API(find_stream);

/* Its commands may run side by side, so that a wait for it is not a wait for one location. */
void mark_stream_unordered(struct stream *stream) RUNTIME_API(mark_stream_unordered);

/* The index of the one location that has all its commands, or NO_ID. */
uint32_t location_of_stream(struct stream *stream);

/* Sorts them first. The calling thread's recorder must not be acquired. */
void record_commands(struct command *commands, size_t count) RUNTIME_API(record_commands);

/* The total is reported at the end. */
void count_lost_commands(uint64_t count) RUNTIME_API(count_lost_commands);

/* For a handler of exit. False if a signal may have interrupted the driver or the adapter, whose locks are then held.
 */
bool may_collect_at_exit(void) RUNTIME_API(may_collect_at_exit);

/* The host's clock beside CLOCK_MONOTONIC. Good for times that are about as old as the run, or younger. */
struct time_scale {
    struct clock_reading anchor;
    double ticks_per_nanosecond;
};

struct time_scale read_time_scale(void) RUNTIME_API(read_time_scale);

static inline uint64_t ticks_at(const struct time_scale *scale, uint64_t nanoseconds)
{
    double since = (double)(int64_t)(nanoseconds - scale->anchor.nanoseconds) * scale->ticks_per_nanosecond;
    return scale->anchor.ticks + (uint64_t)(int64_t)since;
}
