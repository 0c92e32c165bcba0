/* How busy each device is, and how much of its copying is hidden behind kernels. */
#include "analysis/details.h"
#include "analysis/waits/device_work.h"
#include "base/sorting.h"
#include "model/device_names.h"

static void add_to_command(const struct placed_command *placed, enum analysis_metric metric, uint64_t ticks)
{
    if (ticks > 0)
        add_value(placed->stream, metric, path_after_gap(placed->stream, placed->command->gap), (double)ticks);
}

/* Where commands run side by side, the one that started first keeps the device busy. */
static void add_busy_time(const struct placed_command *by_start)
{
    uint64_t covered = 0;
    for_each (placed, by_start) {
        uint64_t end = command_end(placed->stream, placed->command);
        add_to_command(placed, METRIC_DEVICE_BUSY, excess(end, maximum(covered, placed->time)));
        covered = maximum(covered, end);
    }
}

/* A stretch in which some kernel is running. */
struct computing {
    struct span span;
    uint64_t before; /* the length of all earlier ones */
};

static uint64_t computed_until(const struct computing *stretches, uint64_t time)
{
    size_t count = FIRST_WHERE(i, arrlenu(stretches), stretches[i].span.from >= time);
    if (count == 0)
        return 0;
    const struct computing *last = &stretches[count - 1];
    return last->before + minimum(time, last->span.to) - last->span.from;
}

static void add_overlap(const struct placed_command *by_start)
{
    struct computing *stretches = NULL;
    for_each (placed, by_start) {
        if (command_kind(placed->stream, placed->command) != KIND_KERNEL)
            continue;
        struct span span = {placed->time, command_end(placed->stream, placed->command)};
        if (stretches && span.from <= arrlast(stretches).span.to) {
            arrlast(stretches).span.to = maximum(arrlast(stretches).span.to, span.to);
        } else {
            struct computing next = {span, computed_until(stretches, span.from)};
            arrput(stretches, next);
        }
    }
    for_each (placed, by_start)
        if (command_kind(placed->stream, placed->command) == KIND_COPY)
            add_to_command(placed, METRIC_DEVICE_OVERLAP,
                           computed_until(stretches, command_end(placed->stream, placed->command)) -
                               computed_until(stretches, placed->time));
    arrfree(stretches);
}

void measure_device_usage(const struct analysis *analysis, struct timeline *leader)
{
    struct device {
        const char *stream_name;
        struct placed_command *by_start;
    } *devices = NULL;
    for_each_thread (stream, analysis, leader) {
        if (!stream->operations.commands)
            continue;
        const char *name = analysis->trace.definitions.locations[stream->location].name;
        size_t index = 0;
        while (index < arrlenu(devices) && !is_same_device(devices[index].stream_name, name))
            index++;
        if (index == arrlenu(devices))
            arrput(devices, ((struct device){name}));
        for_each (command, stream->operations.commands)
            arrput(devices[index].by_start, ((struct placed_command){command_start(stream, command), stream, command}));
    }
    for_each (device, devices) {
        sort_items(device->by_start, arrlenu(device->by_start), sizeof *device->by_start, compare_placed_commands);
        add_busy_time(device->by_start);
        add_overlap(device->by_start);
        arrfree(device->by_start);
    }
    arrfree(devices);
}
