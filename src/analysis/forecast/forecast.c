/* Each node gets a new time: the latest of the new times of what it depends on, plus what it took after the latest of
 * the old ones. So a run in which nothing changes is replayed exactly. */
#include "analysis/forecast/forecast.h"

#include <math.h>
#include <string.h>

#include "analysis/clock/dependencies.h"
#include "analysis/clock/shifts.h"
#include "analysis/forecast/changes.h"
#include "base/pages.h"

/* Ticks since the start of the trace, in the run and in its replay. */
struct times {
    double old, new;
};

struct progress {
    uint32_t node, dependency, wait; /* the next of each */
    struct times ready;              /* of the next node, from the dependencies before `dependency` */
    bool is_awaited;
    struct hub {
        struct times time;
        uint32_t dependency;
        enum { HUB_UNSEEN, HUB_AWAITED, HUB_PLACED } state;
    } * hubs;
};

struct goal {
    uint32_t location, node;
};

struct replay {
    struct analysis *analysis;
    const struct change *change;
    double **times; /* by location and node: its gain, and once it is placed, its new time */
    struct progress *progress;
    struct goal *goals; /* growable array: each is needed by the one before it */
};

static const struct times never_ready = {-INFINITY, -INFINITY};

static double since_start(const struct replay *replay, uint64_t time)
{
    return (double)(int64_t)(time - replay->analysis->trace.start_time);
}

/* A source that came after `limit` did so by a wrong clock, and moves what depends on it just as far as itself. */
static void take_latest(struct times *ready, struct times source, double limit)
{
    double too_late = source.old > limit ? source.old - limit : 0;
    ready->old = source.old - too_late > ready->old ? source.old - too_late : ready->old;
    ready->new = source.new - too_late > ready->new ? source.new - too_late : ready->new;
}

/* False if the source has to be placed first. One that itself waits for this closes a circle, and is left out. */
static bool meet(struct replay *replay, struct goal source, struct times *ready, double limit)
{
    const struct timeline *timeline = &replay->analysis->timelines[source.location];
    struct progress *progress = &replay->progress[source.location];
    if (source.node < progress->node) {
        take_latest(ready,
                    (struct times){since_start(replay, node_time(timeline, source.node)),
                                   replay->times[source.location][source.node]},
                    limit);
        return true;
    }
    const struct hub *hub =
        source.node < first_hub(timeline) ? NULL : &progress->hubs[source.node - first_hub(timeline)];
    if (hub && hub->state == HUB_PLACED)
        take_latest(ready, hub->time, limit);
    if (hub ? hub->state != HUB_UNSEEN : progress->is_awaited)
        return true;
    arrput(replay->goals, source);
    return false;
}

static bool meet_all(struct replay *replay, struct goal target, uint32_t *next, struct times *ready, double limit)
{
    const struct dependency *all = replay->analysis->dependencies->of_location[target.location];
    for (; *next < arrlenu(all) && all[*next].node == target.node; ++*next)
        if (!meet(replay, (struct goal){all[*next].source, all[*next].source_node}, ready, limit))
            return false;
    return true;
}

static bool place_hub(struct replay *replay, struct goal goal)
{
    struct hub *hub =
        &replay->progress[goal.location].hubs[goal.node - first_hub(&replay->analysis->timelines[goal.location])];
    if (hub->state == HUB_UNSEEN)
        hub->time = never_ready;
    hub->state = HUB_AWAITED;
    if (!meet_all(replay, goal, &hub->dependency, &hub->time, INFINITY))
        return false;
    hub->state = HUB_PLACED;
    return true;
}

/* The first in the call of the next node or later; NULL if there is none. */
static const struct wait *next_wait(const struct timeline *timeline, struct progress *progress)
{
    while (progress->wait < arrlenu(timeline->waits) && timeline->waits[progress->wait].call < progress->node / 2)
        progress->wait++;
    return progress->wait < arrlenu(timeline->waits) ? &timeline->waits[progress->wait] : NULL;
}

/* The wait that ends at the next node. A thread that starts to work for another does so at the start of a call. */
static const struct wait *wait_at(const struct timeline *timeline, struct progress *progress)
{
    uint32_t call = progress->node / 2;
    const struct wait *wait = next_wait(timeline, progress);
    if (!wait || wait->call != call)
        return NULL;
    bool is_at_start = wait->metric == METRIC_NONE && call_kind(timeline, call) < FIRST_MPI_KIND;
    return is_at_start == (progress->node % 2 == 0) ? wait : NULL;
}

static bool is_freed(const struct replay *replay, const struct timeline *timeline, uint32_t node)
{
    if (replay->change->kind != CHANGE_NO_WAITING || node % 2 == 0)
        return false;
    uint32_t path = timeline->paths[call_path(timeline, node / 2)].global_id;
    return path != NO_ID && replay->change->paths[path];
}

/* Some waits, such as for a late receiver, are dependencies only because they were seen to happen. */
static bool place_node(struct replay *replay, const struct timeline *timeline, struct progress *progress)
{
    uint32_t node = progress->node;
    double *times = replay->times[timeline->location], old = since_start(replay, node_time(timeline, node));
    const struct wait *wait = wait_at(timeline, progress);
    if (!meet_all(replay, (struct goal){timeline->location, node}, &progress->dependency, &progress->ready, old) ||
        (wait && !meet(replay, (struct goal){wait->causer, 2 * wait->causer_call}, &progress->ready, old)))
        return false;
    struct times ready = progress->ready, own = {0, 0};
    if (node > 0)
        own = (struct times){since_start(replay, node_time(timeline, node - 1)), times[node - 1]};
    double own_new = own.new;
    if (wait && wait->is_overlapped)
        own = (struct times){own.old + (double)(wait->part - wait->duration),
                             own.new + (double)(wait->part - wait->duration)};
    take_latest(&ready, own, old);
    double taken = old - ready.old + times[node];
    times[node] = (is_freed(replay, timeline, node) ? own_new : ready.new) + (taken > 0 ? taken : 0);
    progress->ready = never_ready;
    return true;
}

/* Most nodes depend on nothing but the node before them. */
static void place_free_nodes(struct replay *replay, const struct timeline *timeline, struct progress *progress,
                             uint32_t end)
{
    const struct dependency *dependencies = replay->analysis->dependencies->of_location[timeline->location];
    if (progress->dependency < arrlenu(dependencies))
        end = (uint32_t)minimum(end, dependencies[progress->dependency].node);
    if (next_wait(timeline, progress))
        end = (uint32_t)minimum(end, 2 * (uint64_t)next_wait(timeline, progress)->call);
    uint32_t node = progress->node;
    if (node == 0 || node >= end || progress->ready.old != never_ready.old)
        return;
    double *times = replay->times[timeline->location], time = times[node - 1];
    for (uint64_t before = node_time(timeline, node - 1); node < end; node++) {
        uint64_t now = node_time(timeline, node);
        double taken = (double)(int64_t)(now - before) + times[node];
        times[node] = time += taken > 0 ? taken : 0;
        before = now;
    }
    progress->node = node;
}

static bool reach(struct replay *replay, struct goal goal)
{
    const struct timeline *timeline = &replay->analysis->timelines[goal.location];
    struct progress *progress = &replay->progress[goal.location];
    if (goal.node >= first_hub(timeline))
        return place_hub(replay, goal);
    progress->is_awaited = true;
    for (;; progress->node++) {
        place_free_nodes(replay, timeline, progress, first_hub(timeline));
        if (progress->node > goal.node)
            break;
        if (!place_node(replay, timeline, progress))
            return false;
    }
    progress->is_awaited = false;
    return true;
}

static struct times replay_to_end(struct replay *replay, const struct timeline *timeline)
{
    const double *times = replay->times[timeline->location];
    bool finalizes = timeline->finalize_call != NO_ID;
    uint32_t count = finalizes ? 2 * timeline->finalize_call + 1 : first_hub(timeline);
    struct times last = {0, 0};
    if (count > 0) {
        arrput(replay->goals, ((struct goal){timeline->location, count - 1}));
        while (arrlen(replay->goals) > 0)
            if (reach(replay, arrlast(replay->goals)))
                (void)arrpop(replay->goals);
        last = (struct times){since_start(replay, node_time(timeline, count - 1)), times[count - 1]};
    }
    double end = since_start(replay, timeline->end_time);
    return finalizes ? last : (struct times){end, last.new + fmax(0, end - last.old + times[end_node(timeline)])};
}

static void prepare_location(struct replay *replay, const struct timeline *timeline)
{
    struct hub *hubs = allocate(timeline->hub_count, sizeof *hubs);
    replay->progress[timeline->location] = (struct progress){.ready = never_ready, .hubs = hubs};
    const struct dependency *all = replay->analysis->dependencies->of_location[timeline->location];
    for (size_t i = arrlenu(all); i-- > 0 && all[i].node >= first_hub(timeline);)
        hubs[all[i].node - first_hub(timeline)].dependency = (uint32_t)i;
}

static void clear_times(struct replay *replay)
{
    struct dependencies *dependencies = replay->analysis->dependencies;
    size_t count = 0;
    for_each_timeline (timeline, replay->analysis)
        count += end_node(timeline) + 1;
    if (dependencies->node_times)
        memset(dependencies->node_times, 0, count * sizeof(double));
    else
        dependencies->node_times = prefer_huge_pages(allocate(count, sizeof(double)), count * sizeof(double));
    count = 0;
    for_each_timeline (timeline, replay->analysis) {
        replay->times[timeline->location] = dependencies->node_times + count;
        count += end_node(timeline) + 1;
    }
}

double forecast_saving(struct analysis *analysis, const struct change *change)
{
    dependencies_sort(analysis);
    struct replay replay = {analysis, change, allocate(analysis->count, sizeof(double *)),
                            allocate(analysis->count, sizeof *replay.progress)};
    for_each_timeline (timeline, analysis)
        prepare_location(&replay, timeline);
    clear_times(&replay);
    apply_change(analysis, change, replay.times);
    struct times end = {0, 0};
    for_each_timeline (timeline, analysis)
        if (is_leader(analysis, timeline->location) && timeline->event_count > 0 &&
            is_thread(analysis, timeline->location))
            take_latest(&end, replay_to_end(&replay, timeline), INFINITY);
    for (uint32_t location = 0; location < analysis->count; location++)
        free(replay.progress[location].hubs);
    free(replay.times);
    free(replay.progress);
    arrfree(replay.goals);
    return (end.old - end.new) / (double)analysis->trace.ticks_per_second;
}
