#include "analysis/waits/waits.h"

#include "analysis/details.h"
#include "analysis/parallel/pool.h"
#include "analysis/statistics.h"
#include "base/sorting.h"

struct wait *offer_wait(struct timeline *timeline, struct wait wait)
{
    struct wait *present = offered_wait(timeline, wait.call);
    if (present) {
        bool yields = wait.metric == METRIC_LATE_RECEIVER && present->metric == METRIC_LATE_SENDER;
        if (yields || wait.duration <= present->duration)
            return NULL;
        *present = wait;
        return present;
    }
    if (!timeline->wait_of_call)
        timeline->wait_of_call = allocate(arrlenu(timeline->calls), sizeof *timeline->wait_of_call);
    arrput(timeline->waits, wait);
    timeline->wait_of_call[wait.call] = (uint32_t)arrlenu(timeline->waits);
    return &arrlast(timeline->waits);
}

static uint64_t ticks_before(const struct poll *poll, uint64_t time)
{
    return minimum(poll->ticks, excess(time, poll->enter));
}

struct wait *offer_arrival(struct timeline *timeline, uint32_t call, enum analysis_metric metric,
                           struct arrival arrival)
{
    struct call own = timeline->calls[call];
    uint64_t end = minimum(arrival.time, own.leave);
    if (end <= own.enter)
        return NULL;
    struct wait wait = {call,
                        arrival.location,
                        arrival.call,
                        metric,
                        METRIC_NONE,
                        .is_cut_short = arrival.time >= own.leave,
                        .duration = end - own.enter,
                        .remainder = excess(own.leave, maximum(arrival.leave, end)),
                        .causer_remainder = excess(arrival.leave, own.leave)};
    enum region_kind kind = call_kind(timeline, call);
    if (unlikely(kind == KIND_PROBE))
        wait.metric = METRIC_PROBE_WAIT;
    if (unlikely(kind == KIND_POLL && polling_of_call(timeline, call)))
        wait.metric = METRIC_POLLING_WAIT;
    return offer_wait(timeline, wait);
}

static void forget(struct worker *worker, struct timeline *timeline, void *context)
{
    (void)worker, (void)context;
    arrfree(timeline->waits);
    arrfree(timeline->meetings);
    if (timeline->details)
        arrfree(timeline->details->received);
    free(timeline->wait_of_call);
    timeline->wait_of_call = NULL;
    clear_values(timeline, METRIC_RMA_PAIR_SYNCS);
    clear_values(timeline, METRIC_RMA_UNNEEDED_SYNCS);
    while (arrlenu(timeline->notes) > timeline->replay_note_count)
        free(arrpop(timeline->notes));
}

void forget_waits(struct analysis *analysis)
{
    run_per_location(analysis, forget, NULL);
    statistics_forget_instances(analysis);
}

/* Returns how much there was to take. */
static uint64_t take_from_slice(struct timeline *timeline, struct slice *slice, uint64_t ticks)
{
    ticks = minimum(ticks, slice_ticks(timeline, slice));
    set_slice_ticks(timeline, slice, slice_ticks(timeline, slice) - ticks);
    return ticks;
}

/* Whether most of the time between the polls went into functions other than MPI's, sleeps and the polls' callers. */
static bool works_between_polls(const struct analysis *analysis, const struct timeline *timeline,
                                const struct polling *polling)
{
    uint32_t polled = call_path(timeline, polling->call);
    struct id_map callers = {0};
    for (uint32_t path = polled; path != NO_ID; path = timeline->tree.paths[path].parent)
        id_map_put(&callers, path, 0);
    uint64_t work = 0, total = 0;
    for (uint32_t i = timeline->calls[polling->call].slice; i < polling->end_slice; i++) {
        const struct slice *slice = &timeline->slices[i];
        if (timeline->paths[slice->path].kind == KIND_MEASUREMENT)
            continue;
        total += slice_ticks(timeline, slice);
        if (id_map_get(&callers, slice->path) == NO_ID && timeline->paths[slice->path].kind != KIND_SLEEP &&
            analysis->trace.definitions.regions[timeline->tree.paths[slice->path].region].paradigm != PARADIGM_MPI)
            work += slice_ticks(timeline, slice);
    }
    id_map_free(&callers);
    return work > total / 2;
}

/* Sleep before the arrival becomes time of the poll, since waiting is a part of MPI's time. */
static void count_sleep_as_waiting(struct timeline *timeline, const struct polling *polling, struct wait *wait)
{
    const struct call *call = &timeline->calls[wait->call];
    double share = (double)wait->part / (double)(call->leave - call->enter);
    uint32_t polled = call_path(timeline, wait->call);
    for (struct slice *slice = &timeline->slices[call->slice]; slice < &timeline->slices[polling->end_slice]; slice++) {
        if (timeline->paths[slice->path].kind != KIND_SLEEP)
            continue;
        uint64_t asleep = (uint64_t)(share * (double)slice_ticks(timeline, slice));
        uint64_t ticks = take_from_slice(timeline, slice, minimum(asleep, excess(wait->part, wait->duration)));
        add_value(timeline, METRIC_TIME, slice->path, -(double)ticks);
        add_value(timeline, METRIC_TIME, polled, (double)ticks);
        add_value(timeline, METRIC_POLLING_WAIT, polled, (double)ticks);
        wait->duration += ticks;
    }
}

/* So far the wait has been all the time until the arrival. Only the part in polls and sleeps is waiting. */
static void settle_polling(const struct analysis *analysis, struct timeline *timeline, struct wait *wait)
{
    const struct polling *polling = polling_of_call(timeline, wait->call);
    wait->is_overlapped = works_between_polls(analysis, timeline, polling);
    wait->part = wait->duration;
    wait->duration = 0;
    struct id_map slice_of_path = {0};
    for (uint32_t i = timeline->calls[wait->call].slice; i < polling->end_slice; i++)
        id_map_put(&slice_of_path, timeline->slices[i].path, i);
    for (size_t i = polling->first_poll; i < polling->end_poll; i++) {
        const struct poll *poll = &timeline->operations.polls[i];
        uint64_t ticks = take_from_slice(timeline, &timeline->slices[id_map_get(&slice_of_path, poll->path)],
                                         ticks_before(poll, timeline->calls[wait->call].enter + wait->part));
        add_value(timeline, METRIC_POLLING_WAIT, poll->path, (double)ticks);
        wait->duration += ticks;
    }
    id_map_free(&slice_of_path);
    count_sleep_as_waiting(timeline, polling, wait);
}

static void count_instances(struct timeline *timeline, const struct wait *wait, uint32_t path)
{
    bool is_empty = wait->is_empty_message;
    if (wait->metric == METRIC_LATE_RECEIVER)
        add_value(timeline, is_empty ? METRIC_SYNC_LATE_RECEIVERS : METRIC_COMM_LATE_RECEIVERS, path, 1);
    if (wait->metric == METRIC_LATE_SENDER)
        add_value(timeline, is_empty ? METRIC_SYNC_LATE_SENDERS : METRIC_COMM_LATE_SENDERS, path, 1);
    if (wait->metric == METRIC_LATE_SENDER && wait->part_metric != METRIC_NONE)
        add_value(timeline, is_empty ? METRIC_SYNC_WRONG_ORDERS : METRIC_COMM_WRONG_ORDERS, path, 1);
}

static void add_statistics(struct worker *worker, const struct timeline *timeline, const struct wait *wait,
                           enum analysis_metric metric)
{
    statistics_add_sample(worker, metric, wait->duration);
    if (wait->is_shared)
        return;
    const struct call *call = &timeline->calls[wait->call];
    struct instance instance = {wait->duration, call->enter, call->leave,
                                timeline->paths[call_path(timeline, wait->call)].global_id, timeline->location};
    statistics_add_instance(worker, metric, instance);
}

static void settle_wait(struct worker *worker, struct timeline *timeline, struct wait *wait)
{
    uint32_t path = call_path(timeline, wait->call);
    if (unlikely(wait->metric == METRIC_POLLING_WAIT)) {
        settle_polling(worker->analysis, timeline, wait);
    } else {
        wait->duration =
            take_from_slice(timeline, &timeline->slices[timeline->calls[wait->call].slice], wait->duration);
        add_value(timeline, wait->metric, path, (double)wait->duration);
    }
    if (wait->duration == 0)
        return;
    count_instances(timeline, wait, path);
    add_statistics(worker, timeline, wait, wait->metric);
    for (enum analysis_metric metric = wait->part_metric; metric != METRIC_NONE && metric != wait->metric;
         metric = analysis_metrics[metric].parent) {
        add_value(timeline, metric, path, (double)minimum(wait->part, wait->duration));
        if (metric == METRIC_WRONG_ORDER)
            add_statistics(worker, timeline, wait, metric);
    }
}

static void add_own_time(struct timeline *timeline, enum analysis_metric metric, uint32_t call)
{
    const struct slice *slice = &timeline->slices[timeline->calls[call].slice];
    if (timeline->paths[slice->path].kind == KIND_PARALLEL)
        add_value(timeline, metric, slice->path, (double)slice_ticks(timeline, slice));
}

static void add_thread_management(struct timeline *timeline)
{
    for_each (membership, timeline->operations.memberships)
        for_each (visit, membership->visits) {
            add_own_time(timeline, METRIC_OMP_FORK, visit->fork_call);
            add_own_time(timeline, METRIC_OMP_MANAGEMENT, visit->fork_call);
            if (visit->join_call != NO_ID)
                add_own_time(timeline, METRIC_OMP_MANAGEMENT, visit->join_call);
        }
}

static void settle(struct worker *worker, struct timeline *timeline, void *context)
{
    (void)context;
    struct operations *operations = &timeline->operations;
    arrfree(operations->transfers[SENDS]);
    arrfree(operations->transfers[RECEIVES]);
    arrfree(operations->collectives);
    arrfree(operations->handovers);
    arrfree(operations->window_calls);
    if (timeline->details)
        arrfree(timeline->details->receive_sizes);
    free(timeline->wait_of_call);
    timeline->wait_of_call = NULL;

    sum_slices(timeline, make_row(timeline, METRIC_TIME, (uint32_t)arrlenu(timeline->paths) - 1));
    add_thread_management(timeline);
    size_t call_count = arrlenu(timeline->calls);
    sort_by_first_field(timeline->waits, arrlenu(timeline->waits), sizeof *timeline->waits, call_count);
    sort_by_first_field(timeline->meetings, arrlenu(timeline->meetings), sizeof *timeline->meetings, call_count);
    for_each (wait, timeline->waits)
        if (wait->metric != METRIC_NONE)
            settle_wait(worker, timeline, wait);
    for_each (meeting, timeline->meetings)
        if (meeting->completion_metric != METRIC_NONE && meeting->remainder) {
            add_value(timeline, meeting->completion_metric, call_path(timeline, meeting->call),
                      (double)meeting->remainder);
            statistics_add_sample(worker, meeting->completion_metric, meeting->remainder);
        }
    arrfree(operations->polls);
}

void settle_waits(struct analysis *analysis)
{
    run_per_location(analysis, settle, NULL);
}
