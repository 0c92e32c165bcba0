/* Forks, joins and barriers of OpenMP teams. A team's master sums up its regions; then each thread reads its part. */
#include "analysis/clock/ordering.h"
#include "analysis/parallel/pool.h"
#include "analysis/statistics.h"
#include "analysis/waits/waits.h"

struct region_summary {
    uint64_t first_start;   /* of any thread's work; NEVER if a thread is missing */
    uint32_t barrier_count; /* those that all threads surely share */
};

struct last_arrival {
    uint64_t time;
    uint32_t location, call;
};

struct team_summary {
    const struct membership *master; /* NULL if there is nothing to find */
    struct region_summary *regions;
    struct last_arrival *barriers; /* as the master numbers them */
};

struct team_matching {
    const struct teams *teams;
    struct team_summary *summaries;
};

/* One thread's part in the parallel region at hand. */
struct seat {
    const struct timeline *timeline;
    const struct membership *membership;
    const struct team_visit *visit;
};

static uint32_t barrier_count(const struct membership *membership, size_t visit)
{
    size_t end = visit + 1 < arrlenu(membership->visits) ? membership->visits[visit + 1].first_barrier
                                                         : arrlenu(membership->barriers);
    return (uint32_t)end - membership->visits[visit].first_barrier;
}

static enum analysis_metric barrier_metric(const struct timeline *timeline, uint32_t call)
{
    return call_kind(timeline, call) == KIND_EXPLICIT_BARRIER ? METRIC_OMP_EXPLICIT_BARRIER_WAIT
                                                              : METRIC_OMP_IMPLICIT_BARRIER_WAIT;
}

static struct last_arrival sum_up_barrier(struct worker *worker, struct timeline *master, const struct seat *seats,
                                          uint32_t index)
{
    struct last_arrival last = {0};
    for_each (seat, seats) {
        uint32_t call = seat->membership->barriers[seat->visit->first_barrier + index];
        if (seat == seats || seat->timeline->calls[call].enter > last.time)
            last = (struct last_arrival){seat->timeline->calls[call].enter, seat->timeline->location, call};
    }
    struct moment hub = make_hub(worker, master, last.time);
    struct shared_instance instance = NO_SHARED_INSTANCE;
    for_each (seat, seats) {
        const struct timeline *timeline = seat->timeline;
        uint32_t id = seat->membership->barriers[seat->visit->first_barrier + index];
        struct call call = timeline->calls[id];
        require_order(worker, master, call_start(timeline->location, id, call.enter), hub);
        require_order(worker, master, hub, call_end(timeline->location, id, call.leave));
        add_to_shared_instance(
            &instance, (struct instance){minimum(last.time, call.leave) - call.enter, call.enter, call.leave,
                                         timeline->paths[call_path(timeline, id)].global_id, timeline->location});
    }
    statistics_add_instance(worker, barrier_metric(timeline_of(worker->analysis, last.location), last.call),
                            instance.whole);
    return last;
}

static void order_fork_and_join(struct worker *worker, struct timeline *master, const struct team_visit *own,
                                const struct seat *seat)
{
    const struct timeline *thread = seat->timeline;
    const struct team_visit *visit = seat->visit;
    if (own->starts_at_fork)
        require_order(worker, master, call_start(master->location, own->fork_call, master->calls[own->fork_call].enter),
                      call_start(thread->location, visit->fork_call, thread->calls[visit->fork_call].enter));
    if (!own->ends_at_join || visit->join_call == NO_ID)
        return;
    struct call join = thread->calls[visit->join_call];
    struct moment joined = call_end(master->location, own->join_call, master->calls[own->join_call].leave);
    require_order(worker, master, call_start(thread->location, visit->join_call, join.enter), joined);
    if (join.leave >= joined.time)
        require_order(worker, master, joined, call_end(thread->location, visit->join_call, join.leave));
}

/* Threads that disagree on the number of barriers are out of step, unless the trace ends in the region. */
static struct region_summary sum_up_region(const struct seat *seats, size_t index)
{
    struct region_summary summary = {NEVER, UINT32_MAX};
    uint32_t most_barriers = 0;
    for_each (seat, seats) {
        summary.first_start = minimum(summary.first_start, seat->timeline->calls[seat->visit->fork_call].leave);
        summary.barrier_count = (uint32_t)minimum(summary.barrier_count, barrier_count(seat->membership, index));
        most_barriers = (uint32_t)maximum(most_barriers, barrier_count(seat->membership, index));
    }
    for_each (seat, seats)
        if (barrier_count(seat->membership, index) < most_barriers && seat->visit->join_call != NO_ID)
            summary.barrier_count = 0;
    return summary;
}

static size_t team_size(const struct analysis *analysis, const struct team *team)
{
    size_t defined =
        team->communicator == NO_ID ? 0 : arrlenu(circle_of(&analysis->circles, team->communicator)->members);
    return maximum(defined, arrlenu(team->members));
}

static void sum_up_team(struct worker *worker, struct timeline *master, const struct membership *own,
                        const struct team *team, struct team_summary *summary)
{
    *summary = (struct team_summary){own, allocate(arrlenu(own->visits), sizeof *summary->regions),
                                     allocate(arrlenu(own->barriers), sizeof *summary->barriers)};
    struct seat *seats = NULL;
    for (size_t index = 0; index < arrlenu(own->visits); index++) {
        arrsetlen(seats, 0);
        for_each (member, team->members) {
            const struct timeline *thread = timeline_of(worker->analysis, member->location);
            const struct membership *membership = &thread->operations.memberships[member->membership];
            if (index >= arrlenu(membership->visits))
                continue;
            arrput(seats, ((struct seat){thread, membership, &membership->visits[index]}));
            if (thread != master)
                order_fork_and_join(worker, master, &own->visits[index], &arrlast(seats));
        }
        bool is_whole = arrlenu(seats) == team_size(worker->analysis, team);
        summary->regions[index] = is_whole ? sum_up_region(seats, index) : (struct region_summary){NEVER, 0};
        for (uint32_t i = 0; i < summary->regions[index].barrier_count; i++)
            summary->barriers[own->visits[index].first_barrier + i] = sum_up_barrier(worker, master, seats, i);
    }
    arrfree(seats);
}

static bool is_alone(const struct analysis *analysis, const struct team *team)
{
    return team_size(analysis, team) < 2 ||
           (team->communicator != NO_ID && circle_of(&analysis->circles, team->communicator)->is_self);
}

static void sum_up_teams(struct worker *worker, struct timeline *timeline, void *context)
{
    const struct team_matching *matching = context;
    for_each (membership, timeline->operations.memberships) {
        const struct team *team = &matching->teams->all[membership->team];
        if (team->master == timeline->location && !is_alone(worker->analysis, team))
            sum_up_team(worker, timeline, membership, team, &matching->summaries[membership->team]);
    }
}

static void add_meeting(struct timeline *timeline, uint32_t call, uint32_t circle, uint64_t remainder)
{
    if (circle != NO_ID)
        arrput(timeline->meetings, ((struct meeting){call, circle, remainder, METRIC_NONE}));
}

static void wait_at_barrier(struct timeline *timeline, uint32_t id, struct last_arrival last, uint32_t circle)
{
    struct call call = timeline->calls[id];
    struct wait wait = {id,
                        last.location,
                        last.call,
                        barrier_metric(timeline, id),
                        METRIC_NONE,
                        .is_in_meeting = circle != NO_ID,
                        .is_shared = true,
                        .is_cut_short = last.time >= call.leave,
                        .duration = minimum(last.time, call.leave) - call.enter};
    if (wait.duration)
        offer_wait(timeline, wait);
    add_meeting(timeline, id, circle, 0);
}

/* Returns the number of barriers that were analysed. */
static size_t read_summary(const struct analysis *analysis, struct timeline *timeline,
                           const struct membership *membership, const struct team *team,
                           const struct team_summary *summary)
{
    uint32_t circle = team->communicator == NO_ID ? NO_ID : analysis->circles.of_communicator[team->communicator];
    size_t analysed = 0;
    for (size_t index = 0; index < minimum(arrlenu(membership->visits), arrlenu(summary->master->visits)); index++) {
        const struct team_visit *visit = &membership->visits[index], *master = &summary->master->visits[index];
        struct region_summary region = summary->regions[index];
        if (timeline->location != team->master)
            offer_wait(timeline, (struct wait){visit->fork_call, team->master, master->fork_call, METRIC_NONE,
                                               METRIC_NONE, .is_in_meeting = true});
        add_meeting(timeline, visit->fork_call, circle,
                    excess(timeline->calls[visit->fork_call].leave, region.first_start));
        for (uint32_t i = 0; i < region.barrier_count; i++)
            wait_at_barrier(timeline, membership->barriers[visit->first_barrier + i],
                            summary->barriers[master->first_barrier + i], circle);
        analysed += region.barrier_count;
    }
    return analysed;
}

static void find_team_waits(struct worker *worker, struct timeline *timeline, void *context)
{
    const struct team_matching *matching = context;
    for_each (membership, timeline->operations.memberships) {
        const struct team *team = &matching->teams->all[membership->team];
        const struct team_summary *summary = &matching->summaries[membership->team];
        if (is_alone(worker->analysis, team))
            continue;
        size_t analysed = summary->master ? read_summary(worker->analysis, timeline, membership, team, summary) : 0;
        worker->omissions[OMITTED_UNMATCHED_BARRIER] += arrlenu(membership->barriers) - analysed;
    }
}

void match_teams(struct analysis *analysis, const struct teams *teams)
{
    struct team_matching matching = {teams, allocate(arrlenu(teams->all), sizeof *matching.summaries)};
    run_per_location(analysis, sum_up_teams, &matching);
    if (!analysis->orderings)
        run_per_location(analysis, find_team_waits, &matching);
    for (size_t i = 0; i < arrlenu(teams->all); i++) {
        free(matching.summaries[i].regions);
        free(matching.summaries[i].barriers);
    }
    free(matching.summaries);
}
