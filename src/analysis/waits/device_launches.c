/* Finds the call that launched each command: by its identifier, else by the order on its stream, else by time. */
#include "analysis/waits/device_work.h"
#include "base/sorting.h"

/* A search by time looks at no more launches than this. */
enum { LONGEST_SEARCH = 64 };

static int compare_launches(const void *left, const void *right)
{
    const struct placed_launch *a = left, *b = right;
    return COMPARE(a->time, b->time) ?: COMPARE(a->thread, b->thread) ?: COMPARE(a->call, b->call);
}

static void list_launches(struct device_work *work)
{
    for_each_thread (thread, work->worker->analysis, work->leader)
        for_each (call, thread->operations.device_calls) {
            work->has_identifiers |= call->launch || call->awaited;
            if (call->launch || call->launches != KIND_PLAIN)
                arrput(work->launches, ((struct placed_launch){thread->calls[call->call].enter, thread, call}));
        }
    sort_items(work->launches, arrlenu(work->launches), sizeof *work->launches, compare_launches);
}

static void link_to(struct command *command, const struct placed_launch *launch, enum launch_link link)
{
    command->launcher = launch->thread->location;
    command->launch_call = launch->call->call;
    command->link = (uint8_t)link;
}

/* Each paradigm numbers its own launches. */
static uint64_t launch_key(const struct device_work *work, const struct timeline *timeline, uint32_t path, uint64_t id)
{
    const struct region *regions = work->worker->analysis->trace.definitions.regions;
    return id << 1 | (regions[timeline->tree.paths[path].region].paradigm == PARADIGM_OPENCL);
}

static void link_by_identifier(struct device_work *work)
{
    struct id_map by_key = {0};
    for_each (launch, work->launches)
        if (launch->call->launch)
            id_map_put(
                &by_key,
                launch_key(work, launch->thread, call_path(launch->thread, launch->call->call), launch->call->launch),
                (uint32_t)(launch - work->launches));
    for_each (placed, work->by_end) {
        struct command *command = placed->command;
        uint32_t path = path_after_gap(placed->stream, command->gap);
        uint32_t index = id_map_get(&by_key, launch_key(work, placed->stream, path, command->launch));
        if (index != NO_ID)
            link_to(command, &work->launches[index], LINK_BY_IDENTIFIER);
    }
    id_map_free(&by_key);
}

/* A stream runs its commands in the order of their launches, which tells nothing if some of either are missing. */
static void link_in_order(struct timeline *stream, enum region_kind kind, const struct placed_launch *const *launches)
{
    size_t count = 0;
    for_each (command, stream->operations.commands)
        count += command_kind(stream, command) == kind;
    if (count != arrlenu(launches))
        return;
    for_each (command, stream->operations.commands)
        if (command_kind(stream, command) == kind)
            link_to(command, *launches++, LINK_BY_ORDER);
}

static void link_by_order(struct device_work *work, enum region_kind kind)
{
    uint32_t first = work->leader->location, count = arrlast(work->streams)->location - first + 1;
    const struct placed_launch ***of_stream = allocate(count, sizeof *of_stream);
    for_each (launch, work->launches) {
        uint32_t stream = launch->call->stream;
        if (stream == NO_ID && arrlen(work->streams) == 1)
            stream = work->streams[0]->location;
        if (launch->call->launches == kind && stream - first < count)
            arrput(of_stream[stream - first], launch);
    }
    for_each (stream, work->streams)
        link_in_order(*stream, kind, of_stream[(*stream)->location - first]);
    for (uint32_t i = 0; i < count; i++)
        arrfree(of_stream[i]);
    free(of_stream);
}

/* A kernel cannot start at the very beginning of its launch; one that seems to was queued before. A copy's launch may
 * last until it ends. */
static bool could_launch(const struct placed_launch *launch, const struct timeline *stream, uint64_t start)
{
    uint64_t length = launch->thread->calls[launch->call->call].leave - launch->time;
    return (launch->call->stream == NO_ID || launch->call->stream == stream->location) &&
           (launch->call->launches == KIND_COPY || launch->time + length / 2 <= start);
}

/* What ends a gap is the last launch in it. Without any launches, the main thread's last call has to stand in, or the
 * critical path would never return to the host. */
static void link_by_time(const struct device_work *work, const struct timeline *stream, struct command *command)
{
    uint64_t start = command_start(stream, command), idle_since = command->gap ? stream->calls[command->gap].enter : 0;
    size_t end = FIRST_WHERE(i, arrlenu(work->launches), work->launches[i].time > start);
    command->link = LINK_BY_TIME;
    for (size_t i = end; i-- > excess(end, LONGEST_SEARCH) && work->launches[i].time >= idle_since;)
        if (could_launch(&work->launches[i], stream, start)) {
            link_to(command, &work->launches[i], LINK_BY_TIME);
            return;
        }
    const struct call *calls = work->leader->calls;
    size_t call = FIRST_WHERE(i, arrlenu(calls), calls[i].enter > start);
    if (call > 0 && work->leader != stream && (!work->launches || command->gap == 0)) {
        command->launcher = work->leader->location;
        command->launch_call = (uint32_t)call - 1;
    }
}

void link_launches(struct device_work *work)
{
    list_launches(work);
    for_each (placed, work->by_end)
        placed->command->launcher = NO_ID;
    if (work->has_identifiers) {
        link_by_identifier(work);
    } else {
        link_by_order(work, KIND_KERNEL);
        link_by_order(work, KIND_COPY);
    }
    for_each (placed, work->by_end) {
        if (placed->command->launcher == NO_ID)
            link_by_time(work, placed->stream, placed->command);
        work->worker->launch_links[placed->command->link]++;
    }
}
