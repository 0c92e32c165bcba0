#include "analysis/causes/stand_ins.h"

#include "analysis/causes/blame.h"
#include "analysis/details.h"
#include "analysis/parallel/pool.h"
#include "analysis/waits/device_work.h"
#include "base/sorting.h"

struct division {
    struct worker *worker;
    struct timeline *thread;
    struct id_map by_origin;
    const struct wait *wait;
    struct span rest; /* of the wait, which is divided from its end */
};

static void add_stand_in(struct division *division, const struct timeline *stream, uint32_t path, uint64_t ticks)
{
    struct timeline *thread = division->thread;
    struct stand_ins *stand_ins = thread->stand_ins;
    bool is_parallel = thread->paths[call_path(thread, division->wait->call)].is_parallel;
    uint64_t key = pair_key(stream->location, path << 1 | is_parallel);
    uint32_t own = id_map_get(&division->by_origin, key);
    if (own == NO_ID) {
        id_map_put(&division->by_origin, key, own = (uint32_t)arrlenu(thread->paths));
        arrput(thread->paths, ((struct path_traits){stream->paths[path].global_id, .is_parallel = is_parallel}));
        arrput(stand_ins->origins, ((struct origin){stream->location, path}));
    }
    arrput(stand_ins->work.slices, ((struct slice){own, 0}));
    set_slice_ticks(&stand_ins->work, &arrlast(stand_ins->work.slices), ticks);
}

/* Gives what is left of the wait after `since` to a call path of a stream. */
static void give_part(struct division *division, struct timeline *stream, uint32_t path, uint64_t since)
{
    uint64_t ticks = excess(division->rest.to, maximum(since, division->rest.from));
    if (ticks == 0)
        return;
    division->rest.to -= ticks;
    struct timeline *thread = division->thread;
    enum region_kind kind = stream->paths[path].kind;
    if (is_command(kind))
        add_value(thread, kind == KIND_COPY ? METRIC_COPY_WAIT : METRIC_KERNEL_WAIT,
                  call_path(thread, division->wait->call), (double)ticks);
    if (!thread->stand_ins)
        return;
    add_value(stream, METRIC_DEVICE_DELAY, path, (double)ticks);
    add_stand_in(division, stream, path, ticks);
    if (division->worker->analysis->blames)
        blame_path(division->worker, thread, division->wait, stream->paths[path].global_id, ticks);
}

static const struct wait *wait_for_stream(const struct timeline *stream, uint32_t gap)
{
    const struct wait *waits = stream->waits;
    size_t at = FIRST_WHERE(i, arrlenu(waits), waits[i].call >= gap);
    return at < arrlenu(waits) && waits[at].call == gap && waits[at].metric == METRIC_STREAM_WAIT ? &waits[at] : NULL;
}

/* Goes back from the awaited command, and on to another stream where that held it up. */
static void divide_wait(struct division *division)
{
    const struct analysis *analysis = division->worker->analysis;
    struct timeline *stream = timeline_of(analysis, division->wait->causer);
    uint32_t next = division->wait->causer_call;
    while (division->rest.from < division->rest.to && next > 0 && call_kind(stream, next - 1) == KIND_DEVICE_IDLE) {
        uint32_t gap = next - 1;
        const struct wait *held_up = wait_for_stream(stream, gap);
        give_part(division, stream, path_after_gap(stream, gap), stream->calls[gap].leave);
        give_part(division, stream, call_path(stream, gap),
                  held_up ? span_of_wait(stream, held_up).to
                  : gap   ? stream->calls[gap].enter
                          : 0);
        stream = held_up ? timeline_of(analysis, held_up->causer) : stream;
        next = held_up ? held_up->causer_call : gap;
    }
}

static void note_first_slices(struct stand_ins *stand_ins, size_t last_call)
{
    while (stand_ins && arrlenu(stand_ins->first_slice) <= last_call)
        arrput(stand_ins->first_slice, (uint32_t)arrlenu(stand_ins->work.slices));
}

static void divide_waits(struct worker *worker, struct timeline *thread)
{
    struct division division = {worker, thread};
    if (worker->analysis->options->root_causes)
        thread->stand_ins = allocate(1, sizeof *thread->stand_ins);
    for_each (wait, thread->waits) {
        if (wait->metric != METRIC_DEVICE_WAIT)
            continue;
        note_first_slices(thread->stand_ins, wait->call);
        division.wait = wait;
        division.rest = span_of_wait(thread, wait);
        divide_wait(&division);
    }
    note_first_slices(thread->stand_ins, arrlenu(thread->calls));
    id_map_free(&division.by_origin);
}

static void settle_rank(struct worker *worker, struct timeline *leader, void *context)
{
    (void)context;
    measure_device_usage(worker->analysis, leader);
    for_each_thread (timeline, worker->analysis, leader) {
        /* The gaps are in the slices for the critical path, and are no time that the stream has spent. */
        if (timeline->operations.commands)
            find_row(timeline, METRIC_TIME)[call_path(timeline, timeline->operations.commands[0].gap)] = 0;
        if (find_row(timeline, METRIC_DEVICE_WAIT))
            divide_waits(worker, timeline);
        arrfree(timeline->operations.commands);
        arrfree(timeline->operations.device_calls);
    }
}

void settle_devices(struct analysis *analysis)
{
    if (analysis->has_streams)
        run_per_rank(analysis, settle_rank, NULL);
}

static void dismiss(const struct analysis *analysis, struct timeline *thread)
{
    struct stand_ins *stand_ins = thread->stand_ins;
    size_t own_count = arrlenu(thread->tree.paths);
    for (enum analysis_metric metric = FIRST_DELAY_METRIC; metric < METRIC_COUNT; metric++) {
        double *row = find_row(thread, metric);
        for (size_t path = own_count; path < arrlenu(row); path++) {
            struct origin origin = stand_ins->origins[path - own_count];
            add_value(timeline_of(analysis, origin.stream), metric, origin.path, row[path]);
        }
        if (arrlenu(row) > own_count)
            stbds_header(row)->length = own_count;
    }
    arrsetlen(thread->paths, own_count);
    timeline_free(&stand_ins->work);
    arrfree(stand_ins->first_slice);
    arrfree(stand_ins->origins);
    free(stand_ins->checkpoints.ticks);
    free(stand_ins);
    thread->stand_ins = NULL;
}

void dismiss_stand_ins(struct analysis *analysis)
{
    for_each_timeline (timeline, analysis)
        if (timeline->stand_ins)
            dismiss(analysis, timeline);
}
