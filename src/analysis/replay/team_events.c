/* Teams, barriers, locks and the lives of threads. */
#include "analysis/replay/state.h"

enum { OBJECT_THREAD_START = 256, OBJECT_THREAD_END }; /* locks are told apart by paradigm, which is less */

static void set_phase(struct replay *replay, int phase)
{
    replay->team.phase = phase;
    replay->has_pending_work = true;
}

static struct membership *innermost_membership(const struct replay *replay)
{
    return &replay->timeline->operations.memberships[arrlast(replay->open_teams).membership];
}

/* Until the replay is over, a membership's `team` is the communicator. */
static uint32_t find_membership(struct replay *replay, uint32_t communicator)
{
    struct membership **memberships = &replay->timeline->operations.memberships;
    uint32_t index = id_map_get(&replay->membership_of_communicator, communicator);
    if (index == NO_ID) {
        index = (uint32_t)arrlenu(*memberships);
        arrput(*memberships, ((struct membership){.team = communicator}));
        id_map_put(&replay->membership_of_communicator, communicator, index);
    }
    return index;
}

/* The worker's own id for its master's call path. */
static uint32_t adopt_fork_path(struct replay *replay, uint32_t fork_path)
{
    const struct call_path *paths = replay->teams->fork_paths.paths;
    uint32_t *unknown = NULL, own = ROOT_PATH;
    for (uint32_t at = fork_path; paths[at].parent != NO_ID; at = paths[at].parent) {
        uint32_t known = id_map_get(&replay->fork_paths, at);
        if (known != NO_ID) {
            own = known;
            break;
        }
        arrput(unknown, at);
    }
    while (arrlen(unknown) > 0) {
        uint32_t at = arrpop(unknown);
        own = child_path(replay, own, paths[at].region);
        id_map_put(&replay->fork_paths, at, own);
    }
    arrfree(unknown);
    return own;
}

/* Gives the fork that a worker follows, with the worker's own call path. Leaves `fork` alone if the trace has none.
 * False if the master has to be replayed first. */
static bool find_fork(struct replay *replay, uint32_t communicator, size_t index, struct fork *fork)
{
    if (unlikely(replay->original)) {
        if (replay->known_fork_count < arrlenu(replay->original->forks))
            *fork = replay->original->forks[replay->known_fork_count++];
        return true;
    }
    uint64_t key = pair_key(rank_of(replay->analysis, replay->timeline->location), communicator);
    uint32_t team = id_map_get(&replay->teams->by_process_and_communicator, key);
    if (team != NO_ID && index < arrlenu(replay->teams->all[team].forks)) {
        *fork = replay->teams->all[team].forks[index];
        fork->path = adopt_fork_path(replay, fork->path);
    } else if (replay->stops_waiting) {
        omit(replay, OMITTED_UNMATCHED_TEAM);
    } else {
        return false;
    }
    if (replay->timeline->details)
        arrput(replay->timeline->details->forks, *fork);
    return true;
}

void on_fork(struct replay *replay, const struct event *event)
{
    start_team(replay, event->time, NULL);
    advance(replay, event->time);
    replay->team.fork_time = replay->now;
    set_phase(replay, TEAM_FORKED);
}

/* False if the team's master has to be replayed first. */
bool on_team_begin(struct replay *replay, const struct event *event)
{
    uint32_t communicator = trace_index(&replay->analysis->trace, REFERENCE_COMMUNICATOR, event->fields[0]);
    struct open_team team = {.membership = find_membership(replay, communicator), .join_time = NEVER};
    if (replay->team.phase == TEAM_FORKED) {
        team.fork_time = replay->team.fork_time;
        team.fork_path = replay->top->path;
        team.depth = stack_depth(replay);
    } else {
        size_t index = arrlenu(replay->timeline->operations.memberships[team.membership].visits);
        struct fork fork = {event->time, 0, NO_ID};
        if (!find_fork(replay, communicator, index, &fork))
            return false;
        team.fork_time = minimum(fork.time, event->time);
        team.join_time = fork.join_time;
        team.fork_path = NO_ID;
        if (replay->team.phase == TEAM_JOINING)
            finish_join(replay, team.fork_time);
        start_team(replay, team.fork_time, NULL);
        advance(replay, team.fork_time);
        team.depth = stack_depth(replay);
        uint32_t path = fork.path == NO_ID ? replay->top->path : fork.path;
        push_frame(replay, (struct frame){path, NO_ID, NO_ID, FRAME_BASE, true});
    }
    team.task_depth = arrlenu(replay->tasks);
    arrput(replay->open_teams, team);
    replay->timeline->is_in_team = true;
    set_phase(replay, TEAM_STARTING);
    return true;
}

/* Opens the call that lasts from the fork until the thread is at work. True if that has entered `region`, which is the
 * first one after the team's beginning, or NULL. */
bool start_team(struct replay *replay, uint64_t time, const struct frame *region)
{
    if (replay->team.phase != TEAM_STARTING)
        return false;
    set_phase(replay, TEAM_STEADY);
    bool is_parallel_region = region && replay->progress[region->path].kind == KIND_PARALLEL;
    if (is_parallel_region)
        push_frame(replay, (struct frame){region->path, region->region, region->context, FRAME_TEAM_ROOT});
    struct membership *membership = innermost_membership(replay);
    struct team_visit visit = {open_call(replay), NO_ID, (uint32_t)arrlenu(membership->barriers),
                               arrlast(replay->open_teams).fork_path,
                               .starts_at_fork = replay->now == arrlast(replay->open_teams).fork_time};
    arrput(membership->visits, visit);
    if (is_parallel_region)
        advance(replay, time);
    close_call(replay);
    return is_parallel_region;
}

/* The parallel region stays on the stack until the join. */
void begin_join(struct replay *replay)
{
    if (replay->team.phase == TEAM_JOINING)
        return;
    if (arrlen(replay->open_teams) == 0) {
        pop_frames(replay, stack_depth(replay) - 1);
        return;
    }
    arrlast(innermost_membership(replay)->visits).join_call = open_call(replay);
    set_phase(replay, TEAM_JOINING);
}

/* A worker's join ends with its master's, or at `time` if the worker is needed sooner. */
void finish_join(struct replay *replay, uint64_t time)
{
    struct open_team team = arrpop(replay->open_teams);
    set_phase(replay, TEAM_STEADY);
    advance(replay, minimum(time, team.join_time));
    close_call(replay);
    end_tasks(replay, team.task_depth);
    pop_frames(replay, minimum(team.depth, stack_depth(replay)));
}

/* False if the event is no part of the join, which is then over. */
bool continues_join(struct replay *replay, const struct event *event)
{
    switch (event->record) {
    case RECORD_THREAD_JOIN:
        arrlast(innermost_membership(replay)->visits).ends_at_join = true;
        return false;
    case RECORD_LEAVE:
        return replay->top->type == FRAME_TEAM_ROOT && replay->top->region == event->fields[0];
    case RECORD_THREAD_TEAM_BEGIN:
    case RECORD_THREAD_TEAM_END:
    case RECORD_THREAD_TASK_COMPLETE:
    case RECORD_METRIC:
    case RECORD_BUFFER_FLUSH:
    case RECORD_CALLING_CONTEXT_SAMPLE:
        return true;
    default:
        return false;
    }
}

void on_team_end(struct replay *replay, const struct event *event)
{
    if (replay->team.phase == TEAM_JOINING || arrlen(replay->open_teams) == 0)
        return;
    start_team(replay, event->time, NULL);
    advance(replay, event->time);
    const struct open_team *team = &arrlast(replay->open_teams);
    end_tasks(replay, team->task_depth);
    /* Some tools leave the parallel region only after the team has ended. */
    size_t depth = team->depth + (team->fork_path == NO_ID);
    close_frames(replay, depth + (depth < stack_depth(replay) && replay->frames[depth].type == FRAME_TEAM_ROOT));
    begin_join(replay);
}

/* If tasks ran in the barrier, the call is only the stretch after the last of them. */
void end_barrier(struct replay *replay)
{
    /* Some tools show the waiting as a second barrier inside the first. */
    enum region_kind outer = replay->progress[replay->top[-1].path].kind;
    if (replay->top[-1].type == FRAME_CALL && is_team_barrier(outer)) {
        replay->call.is_inner_barrier = true;
        return;
    }
    if (arrlen(replay->open_teams) == 0) {
        if (replay->timeline->paths[replay->top->path].is_parallel)
            omit(replay, OMITTED_UNMATCHED_BARRIER);
        return;
    }
    bool has_inner = replay->call.id == NO_ID && replay->call.is_inner_barrier;
    uint32_t call = has_inner ? (uint32_t)arrlenu(replay->timeline->calls) - 1 : call_of_event(replay, replay->now);
    arrput(innermost_membership(replay)->barriers, call);
}

static enum analysis_metric contention_metric(enum region_kind kind, uint64_t paradigm)
{
    if (paradigm == PARADIGM_OPENMP)
        return kind == KIND_CRITICAL ? METRIC_OMP_CRITICAL_CONTENTION : METRIC_OMP_LOCK_CONTENTION;
    return kind == KIND_CONDITION ? METRIC_CONDITION_CONTENTION : METRIC_MUTEX_CONTENTION;
}

static void add_handover(struct replay *replay, const struct event *event, struct handover handover)
{
    enum region_kind kind = replay->progress[replay->top->path].kind;
    bool is_in_call = kind == KIND_CONDITION || (handover.is_taker && kind >= KIND_CRITICAL && kind < FIRST_MPI_KIND);
    /* A lock inside MPI or a barrier must not end that call. */
    if (!is_in_call && replay->call.id != NO_ID && kind != KIND_CRITICAL) {
        is_in_call = true;
        handover.is_incidental = true;
    }
    handover.call = is_in_call ? call_of_event(replay, event->time) : instant_call(replay, event->time);
    handover.time = event->time;
    handover.location = replay->timeline->location;
    arrput(replay->timeline->operations.handovers, handover);
    if (kind == KIND_CRITICAL && replay->call.id != NO_ID) {
        advance(replay, event->time);
        close_call(replay);
    }
}

/* The acquisition with order n takes over from the release with order n - 1. */
static void on_lock(struct replay *replay, const struct event *event, uint64_t paradigm, const uint64_t *fields,
                    bool is_taker)
{
    struct handover handover = {.object = pair_key((uint32_t)paradigm, (uint32_t)fields[0]),
                                .turn = fields[1] + !is_taker,
                                .metric = contention_metric(replay->progress[replay->top->path].kind, paradigm),
                                .is_taker = is_taker};
    add_handover(replay, event, handover);
}

static void on_thread_event(struct replay *replay, const struct event *event)
{
    enum record record = event->record;
    if (record == RECORD_THREAD_BEGIN && !is_leader(replay->analysis, replay->timeline->location) &&
        stack_depth(replay) == 1) {
        uint32_t path = child_path(replay, ROOT_PATH, replay->analysis->artificial[ARTIFICIAL_THREADS]);
        push_frame(replay, (struct frame){path, NO_ID, NO_ID, FRAME_BASE, true});
    }
    if (event->fields[0] == NO_ID || event->fields[1] == UINT64_MAX)
        return;
    bool is_start = record == RECORD_THREAD_CREATE || record == RECORD_THREAD_BEGIN;
    struct handover handover = {
        .object = pair_key(is_start ? OBJECT_THREAD_START : OBJECT_THREAD_END, (uint32_t)event->fields[0]),
        .turn = event->fields[1],
        .metric = is_start ? METRIC_NONE : METRIC_THREAD_JOIN_WAIT,
        .is_taker = record == RECORD_THREAD_BEGIN || record == RECORD_THREAD_WAIT};
    add_handover(replay, event, handover);
}

void on_handover(struct replay *replay, const struct event *event)
{
    enum record record = event->record;
    if (record == RECORD_THREAD_ACQUIRE_LOCK || record == RECORD_THREAD_RELEASE_LOCK)
        on_lock(replay, event, event->fields[0], event->fields + 1, record == RECORD_THREAD_ACQUIRE_LOCK);
    else if (record == RECORD_OMP_ACQUIRE_LOCK || record == RECORD_OMP_RELEASE_LOCK)
        on_lock(replay, event, PARADIGM_OPENMP, event->fields, record == RECORD_OMP_ACQUIRE_LOCK);
    else
        on_thread_event(replay, event);
}
