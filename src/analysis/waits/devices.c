/* The host waits for commands, and a stream for their launches or for another stream. */
#include "analysis/clock/ordering.h"
#include "analysis/details.h"
#include "analysis/parallel/pool.h"
#include "analysis/waits/device_work.h"
#include "analysis/waits/waits.h"
#include "base/sorting.h"

/* A call is taken to wait for no command that ended further back than this many. */
enum { LONGEST_SEARCH = 64 };

/* A command was held up by another if it stood ready for this many times as long as it then took to start. */
enum { HOLD_UP_FACTOR = 4 };

int compare_placed_commands(const void *left, const void *right)
{
    const struct placed_command *a = left, *b = right;
    return COMPARE(a->time, b->time) ?: COMPARE(a->stream, b->stream) ?: COMPARE(a->command, b->command);
}

static struct moment end_moment(struct placed_command placed)
{
    return call_start(placed.stream->location, placed.command->gap + 1, placed.time);
}

static struct arrival end_arrival(struct placed_command placed)
{
    return (struct arrival){placed.time, placed.time, placed.stream->location, placed.command->gap + 1};
}

static size_t ended_by(const struct device_work *work, uint64_t time)
{
    return FIRST_WHERE(i, arrlenu(work->by_end), work->by_end[i].time > time);
}

static struct call launch_of(const struct device_work *work, const struct command *command)
{
    return timeline_of(work->worker->analysis, command->launcher)->calls[command->launch_call];
}

/* A stream's time begins with its first launch. */
static void start_stream(struct timeline *stream, const struct command *first, uint64_t time)
{
    struct call *gap = &stream->calls[0];
    gap->enter = minimum(time, gap->leave);
    set_slice_ticks(stream, &stream->slices[gap->slice], gap->leave - gap->enter);
    if (stream->details && stream->details->marks)
        stream->details->marks[0].time = minimum(stream->details->marks[0].time, gap->enter);
    offer_wait(stream, (struct wait){0, first->launcher, first->launch_call, METRIC_NONE, METRIC_NONE});
}

/* No trace has the dependencies between streams, but they show where a command starts just after another has ended. */
static bool wait_for_stream(const struct device_work *work, struct timeline *stream, const struct command *command,
                            uint64_t ready)
{
    uint64_t start = command_start(stream, command);
    size_t count = start > ready ? ended_by(work, start - 1) : 0;
    if (count == 0)
        return false;
    struct placed_command other = work->by_end[count - 1];
    if (other.stream == stream || excess(other.time, ready) < HOLD_UP_FACTOR * (start - other.time))
        return false;
    keep_order(work->worker, stream, end_moment(other), call_end(stream->location, command->gap, start));
    return offer_arrival(stream, command->gap, METRIC_STREAM_WAIT, end_arrival(other));
}

static void explain_gap(const struct device_work *work, struct timeline *stream, const struct command *command)
{
    if (command->launcher == NO_ID) {
        wait_for_stream(work, stream, command, stream->calls[command->gap].enter);
        return;
    }
    struct call launch = launch_of(work, command);
    (command->link == LINK_BY_TIME ? keep_order : require_order)(
        work->worker, stream, call_start(command->launcher, command->launch_call, launch.enter),
        call_end(stream->location, command->gap, command_start(stream, command)));
    if (command->gap == 0)
        start_stream(stream, command, launch.enter);
    if (!wait_for_stream(work, stream, command, maximum(launch.enter, stream->calls[command->gap].enter)))
        offer_arrival(stream, command->gap, METRIC_LATE_LAUNCH,
                      (struct arrival){launch.enter, launch.leave, command->launcher, command->launch_call});
}

/* One call of the host that may wait. */
struct waiter {
    const struct device_work *work;
    struct timeline *thread;
    const struct device_call *call;
    struct call times;
};

static bool could_await(const struct waiter *waiter, const struct command *command)
{
    if (waiter->call->awaited && command->launch)
        return command->launch <= waiter->call->awaited;
    return command->link == LINK_BY_TIME || launch_of(waiter->work, command).enter <= waiter->times.enter;
}

/* An asynchronous copy blocks if its memory is pageable, and OpenCL's do on request. Only its own end shows that. */
static bool waits_only_for_own_copy(const struct waiter *waiter)
{
    return !waiter->call->awaited && (waiter->work->has_identifiers || !waiter->call->may_wait);
}

static bool is_own_copy(const struct waiter *waiter, struct placed_command placed)
{
    const struct command *command = placed.command;
    return command_kind(placed.stream, command) == KIND_COPY && command->launcher == waiter->thread->location &&
           command->launch_call == waiter->call->call;
}

static void await(const struct waiter *waiter, struct placed_command placed)
{
    if (waits_only_for_own_copy(waiter) && !is_own_copy(waiter, placed))
        return;
    require_order(waiter->work->worker, waiter->thread, end_moment(placed),
                  call_end(waiter->thread->location, waiter->call->call, waiter->times.leave));
    offer_arrival(waiter->thread, waiter->call->call, METRIC_DEVICE_WAIT, end_arrival(placed));
}

/* Whether the call cannot have ended before the command did, whatever the clocks say. Another thread's launch may have
 * been overtaken, and a blocking copy may return once it has staged its data. */
static bool must_await(const struct waiter *waiter, const struct command *command)
{
    return waiter->call->awaited && command->link == LINK_BY_IDENTIFIER && command->launch <= waiter->call->awaited &&
           command->launcher == waiter->thread->location && command->launch_call < waiter->call->call &&
           !waiter->call->launch;
}

static void await_stream(const struct waiter *waiter, struct timeline *stream)
{
    struct command *commands = stream->operations.commands;
    size_t end =
        FIRST_WHERE(i, arrlenu(commands),
                    command_end(stream, &commands[i]) > waiter->times.leave && !must_await(waiter, &commands[i]));
    for (size_t i = end; i-- > excess(end, LONGEST_SEARCH);)
        if (could_await(waiter, &commands[i])) {
            await(waiter, (struct placed_command){command_end(stream, &commands[i]), stream, &commands[i]});
            return;
        }
}

/* Commands that were over before the call began are dependencies too, but the thread's last such call has had all
 * before `first`. Returns the same for its next. */
static size_t await_any_stream(const struct waiter *waiter, size_t first)
{
    const struct device_work *work = waiter->work;
    size_t end = ended_by(work, waiter->times.leave);
    const struct timeline *latest = NULL;
    for (size_t i = end; i-- > maximum(first, excess(end, LONGEST_SEARCH));)
        if (work->by_end[i].stream != latest && could_await(waiter, work->by_end[i].command)) {
            await(waiter, work->by_end[i]);
            latest = work->by_end[i].stream;
        }
    return waits_only_for_own_copy(waiter) ? first : end;
}

static void find_host_waits(const struct device_work *work, struct timeline *thread)
{
    size_t first = 0;
    for_each (call, thread->operations.device_calls) {
        if (!call->awaited && call->launches != KIND_COPY && (work->has_identifiers || !call->may_wait))
            continue;
        struct waiter waiter = {work, thread, call, thread->calls[call->call]};
        if (call->stream == NO_ID)
            first = await_any_stream(&waiter, first);
        else
            await_stream(&waiter, timeline_of(work->worker->analysis, call->stream));
    }
}

static void match_in_rank(struct worker *worker, struct timeline *leader, void *context)
{
    (void)context;
    struct device_work work = {worker, leader};
    for_each_thread (stream, worker->analysis, leader) {
        if (stream->operations.commands)
            arrput(work.streams, stream);
        for_each (command, stream->operations.commands)
            arrput(work.by_end, ((struct placed_command){command_end(stream, command), stream, command}));
    }
    if (!work.streams)
        return;
    sort_items(work.by_end, arrlenu(work.by_end), sizeof *work.by_end, compare_placed_commands);
    link_launches(&work);
    for_each_thread (timeline, worker->analysis, leader) {
        for_each (command, timeline->operations.commands)
            explain_gap(&work, timeline, command);
        find_host_waits(&work, timeline);
    }
    arrfree(work.streams);
    arrfree(work.by_end);
    arrfree(work.launches);
}

void match_devices(struct analysis *analysis)
{
    if (analysis->has_streams)
        run_per_rank(analysis, match_in_rank, NULL);
}
