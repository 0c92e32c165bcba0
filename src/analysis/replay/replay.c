/* Replays locations in rounds. A worker thread's call paths continue its master's, so it is held at a team's beginning
 * until the master has been replayed past the join. Without nested teams, two rounds are enough. */
#include "analysis/replay/replay.h"

#include <inttypes.h>

#include "analysis/parallel/pool.h"
#include "analysis/progress_bar.h"
#include "analysis/replay/state.h"

struct schedule {
    struct teams *teams;
    struct progress_bar progress_bar;
    struct slot {
        struct replay *replay; /* while it is under way */
        struct loose_end *loose_ends;
        uint32_t *fork_path_of; /* growable array by own path: one more than its id among the fork paths, or 0 */
        bool is_done;
    } * slots;
    bool is_first_round, stops_waiting, keeps_steps;
};

static void start_stack(struct replay *replay)
{
    const struct analysis *analysis = replay->analysis;
    struct timeline *timeline = replay->timeline;
    bool is_main_thread = is_thread(analysis, timeline->location) && is_leader(analysis, timeline->location);
    push_frame(replay, (struct frame){child_path(replay, NO_ID, NO_ID), NO_ID, NO_ID, FRAME_BASE, !is_main_thread});
    if (is_stream(analysis, timeline->location)) {
        uint32_t path = child_path(replay, ROOT_PATH, analysis->artificial[ARTIFICIAL_KERNELS]);
        push_frame(replay, (struct frame){path, NO_ID, NO_ID, FRAME_BASE, true});
    }
    /* Slice 0 stands for none. */
    arrput(timeline->slices, ((struct slice){ROOT_PATH, 0}));
    replay->first_open_slice = 1;
}

struct replay *open_replay(struct worker *worker, struct timeline *timeline)
{
    struct replay *replay = allocate(1, sizeof *replay);
    *replay = (struct replay){worker,           worker->analysis,           timeline,
                              .call.id = NO_ID, .marking.next_time = NEVER, .event_limit = NEVER};
    timeline->program = timeline->init_call = timeline->finalize_call = NO_ID;
    timeline->gap_time = timeline->blind_time = NEVER;
    start_stack(replay);
    struct error error;
    const struct trace *trace = &worker->analysis->trace;
    if (!decoder_open(&replay->decoder, trace, timeline->location, &error)) {
        replay->decoder.stream.state = STREAM_COMPLETE;
        /* Tools leave out the files of locations without events. */
        if (trace->definitions.locations[timeline->location].event_count > 0 || replay->decoder.stream.file_size > 0) {
            omit(replay, OMITTED_MISSING_LOCATION);
            add_note(timeline, "%s", error.message);
            timeline->ends_early = true;
        }
    }
    return replay;
}

static struct replay *start_replay(struct worker *worker, struct timeline *timeline, struct schedule *schedule)
{
    struct replay *replay = open_replay(worker, timeline);
    replay->teams = schedule->teams;
    replay->progress_bar = &schedule->progress_bar;
    if (worker->analysis->options->keeps_details)
        start_details(replay, schedule->keeps_steps);
    return replay;
}

void free_replay(struct replay *replay)
{
    decoder_close(&replay->decoder);
    for_each (task, replay->suspended_tasks)
        arrfree(task->frames);
    struct id_map *maps[] = {&replay->children,
                             &replay->requests,
                             &replay->links,
                             &replay->channels,
                             &replay->membership_of_communicator,
                             &replay->fork_paths,
                             &replay->suspended_by_id,
                             &replay->counter_rows};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        id_map_free(maps[i]);
    arrfree(replay->frames);
    arrfree(replay->progress);
    arrfree(replay->open_teams);
    arrfree(replay->tasks);
    arrfree(replay->suspended_tasks);
    arrfree(replay->readings);
    arrfree(replay->context_chain);
    free(replay);
}

static void note_damage(struct replay *replay)
{
    struct timeline *timeline = replay->timeline;
    const struct trace *trace = &replay->analysis->trace;
    uint64_t expected = trace->definitions.locations[timeline->location].event_count;
    const struct record_stream *stream = &replay->decoder.stream;
    if (!stream->damage || (stream->file_size == 0 && expected == 0))
        return;
    omit(replay, OMITTED_CUT_LOCATION);
    add_note(timeline, "%s: %s; %" PRIu64 " of %" PRIu64 " events were read, up to %.6f s", stream->path,
             stream->damage, timeline->event_count, expected,
             (double)excess(replay->now, trace->start_time) / (double)trace->ticks_per_second);
    timeline->ends_early = true;
}

void finish_replay(struct replay *replay)
{
    struct timeline *timeline = replay->timeline;
    if (replay->team.phase == TEAM_JOINING)
        finish_join(replay, arrlast(replay->open_teams).fork_path == NO_ID ? NEVER : replay->now);
    start_team(replay, replay->now, NULL);
    if (timeline->event_count && replay->decoder.time <= replay->time_limit)
        advance(replay, replay->decoder.time);
    uint64_t closed_before = replay->worker->omissions[OMITTED_OPEN_REGION];
    if (timeline->operations.commands)
        finish_stream(replay);
    close_frames(replay, 1);
    close_call(replay);
    timeline->ends_early |= replay->worker->omissions[OMITTED_OPEN_REGION] > closed_before ||
                            (timeline->init_call != NO_ID && timeline->finalize_call == NO_ID);
    timeline->end_time = replay->now;
    if (replay->step_limit)
        add_step(replay, NO_ID);
    note_damage(replay);
    collect_loose_ends(replay);
    double *visits = make_row(timeline, METRIC_VISITS, (uint32_t)arrlenu(replay->progress) - 1);
    for (size_t path = 0; path < arrlenu(replay->progress); path++)
        visits[path] = (double)replay->progress[path].visits;
    id_map_free(&timeline->tree.children);
}

static void replay_some(struct worker *worker, struct timeline *timeline, void *context)
{
    struct schedule *schedule = context;
    struct slot *slot = &schedule->slots[timeline - worker->analysis->timelines];
    if (slot->is_done || (schedule->is_first_round && !is_leader(worker->analysis, timeline->location)))
        return;
    if (!slot->replay)
        slot->replay = start_replay(worker, timeline, schedule);
    struct replay *replay = slot->replay;
    replay->worker = worker;
    replay->stops_waiting = schedule->stops_waiting;
    if (!replay_events(replay)) {
        record_stream_pause(&replay->decoder.stream);
        return;
    }
    finish_replay(replay);
    if (timeline->details)
        timeline->details->steps = replay->steps;
    slot->loose_ends = replay->loose_ends;
    slot->is_done = true;
    free_replay(replay);
    slot->replay = NULL;
}

static uint32_t find_team(struct teams *teams, uint32_t process, uint32_t communicator)
{
    uint32_t team = id_map_get(&teams->by_process_and_communicator, pair_key(process, communicator));
    if (team == NO_ID) {
        team = (uint32_t)arrlenu(teams->all);
        arrput(teams->all, ((struct team){communicator, NO_ID}));
        id_map_put(&teams->by_process_and_communicator, pair_key(process, communicator), team);
    }
    return team;
}

static uint32_t publish_path(struct teams *teams, const struct timeline *timeline, struct slot *slot, uint32_t path)
{
    while (arrlenu(slot->fork_path_of) < arrlenu(timeline->tree.paths))
        arrput(slot->fork_path_of, 0);
    uint32_t *unknown = NULL;
    for (uint32_t at = path; at != NO_ID && !slot->fork_path_of[at]; at = timeline->tree.paths[at].parent)
        arrput(unknown, at);
    while (arrlen(unknown) > 0) {
        struct call_path own = timeline->tree.paths[arrlast(unknown)];
        uint32_t parent = own.parent == NO_ID ? NO_ID : slot->fork_path_of[own.parent] - 1;
        slot->fork_path_of[arrpop(unknown)] = call_tree_child(&teams->fork_paths, parent, own.region) + 1;
    }
    arrfree(unknown);
    return slot->fork_path_of[path] - 1;
}

/* Makes the forks that a location has made since the last round known to its workers. True if there were any. */
static bool publish_forks(struct analysis *analysis, struct teams *teams, const struct timeline *timeline,
                          struct slot *slot)
{
    bool has_news = false;
    for_each (membership, timeline->operations.memberships) {
        if (arrlen(membership->visits) == 0 || membership->visits[0].fork_path == NO_ID)
            continue;
        uint32_t index = find_team(teams, rank_of(analysis, timeline->location), membership->team);
        struct team *team = &teams->all[index];
        if (team->master == NO_ID)
            team->master = timeline->location;
        for (size_t i = arrlenu(team->forks); i < arrlenu(membership->visits) && team->master == timeline->location;
             i++) {
            const struct team_visit *visit = &membership->visits[i];
            if (visit->fork_path == NO_ID)
                break;
            struct fork fork = {timeline->calls[visit->fork_call].enter,
                                visit->ends_at_join ? timeline->calls[visit->join_call].leave : 0,
                                publish_path(teams, timeline, slot, visit->fork_path)};
            arrput(team->forks, fork);
            has_news = true;
        }
    }
    return has_news;
}

static void list_team_members(struct analysis *analysis, struct teams *teams)
{
    for_each_timeline (timeline, analysis)
        for_each (membership, timeline->operations.memberships) {
            membership->team = find_team(teams, rank_of(analysis, timeline->location), membership->team);
            struct team_member member = {timeline->location, (uint32_t)(membership - timeline->operations.memberships)};
            arrput(teams->all[membership->team].members, member);
        }
}

/* What holds for one thread of a rank puts the messages of all of them in doubt. */
static void finish_rank(struct worker *worker, struct timeline *leader, void *context)
{
    struct analysis *analysis = worker->analysis;
    struct loose_end *ends = NULL;
    for_each_thread (thread, analysis, leader) {
        struct slot *slot = &((struct schedule *)context)->slots[thread - analysis->timelines];
        for_each (end, slot->loose_ends)
            arrput(ends, *end);
        arrfree(slot->loose_ends);
        arrfree(slot->fork_path_of);
    }
    tie_loose_ends(worker, ends);
    arrfree(ends);
    for_each_thread (thread, analysis, leader) {
        leader->gap_time = minimum(leader->gap_time, thread->gap_time);
        leader->blind_time = minimum(leader->blind_time, thread->blind_time);
        leader->has_anonymous_creation |= thread->has_anonymous_creation;
        leader->ends_early |= thread->ends_early && arrlen(thread->operations.channels) > 0;
    }
}

static uint64_t expected_events(const struct analysis *analysis)
{
    uint64_t count = 0;
    for_each_timeline (timeline, analysis)
        count += analysis->trace.definitions.locations[timeline->location].event_count;
    return count;
}

void replay_locations(struct analysis *analysis, struct teams *teams)
{
    struct schedule schedule = {teams, .slots = allocate(analysis->count, sizeof(struct slot)), .is_first_round = true};
    schedule.keeps_steps = expected_events(analysis) <= SMALL_TRACE_EVENTS;
    progress_bar_start(&schedule.progress_bar, analysis, "Reading events", expected_events(analysis));
    for (bool is_done = false; !is_done; schedule.is_first_round = false) {
        run_per_location(analysis, replay_some, &schedule);
        bool has_news = schedule.is_first_round;
        is_done = true;
        for (uint32_t i = 0; i < analysis->count; i++)
            is_done &= schedule.slots[i].is_done;
        for (uint32_t i = 0; i < analysis->count; i++)
            has_news |= publish_forks(analysis, teams, &analysis->timelines[i], &schedule.slots[i]);
        schedule.stops_waiting |= !has_news;
    }
    progress_bar_end(&schedule.progress_bar);
    list_team_members(analysis, teams);
    run_per_rank(analysis, finish_rank, &schedule);
    free(schedule.slots);
}

void teams_free(struct teams *teams)
{
    for_each (team, teams->all) {
        arrfree(team->forks);
        arrfree(team->members);
    }
    arrfree(teams->all);
    id_map_free(&teams->by_process_and_communicator);
    call_tree_free(&teams->fork_paths);
}
