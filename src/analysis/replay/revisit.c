/* The first replay leaves marks, and at some of them its state, from which a later one can go on. */
#include "analysis/replay/revisit.h"

#include <string.h>

#include "analysis/clock/shifts.h"
#include "analysis/replay/state.h"
#include "base/sorting.h"

enum { MARKS_OF_ALL_LOCATIONS = 1 << 20, FEWEST_MARKS = 256, MOST_MARKS = 1 << 16 };
enum { EVENTS_PER_SEEK_POINT = 4096, EVENTS_PER_KEPT_FRAME = 16 };

/* An unwound sample can take several steps, and the definitions may understate the number of events. */
enum { STEPS_PER_EVENT = 4, SPARE_STEPS = 16 };

struct seek_point {
    uint32_t mark, fork_count;
    uint64_t now, time_limit;
    struct event event; /* the next, which has been decoded */
    struct decoder_position position;
    struct frame *frames;
    struct open_team *open_teams;
    struct running_task *tasks;
};

#define COPY_ARRAY(to, from)       \
    do {                           \
        for_each (element, (from)) \
            arrput(to, *element);  \
    } while (0)

static uint64_t planned_marks(const struct analysis *analysis)
{
    return minimum(maximum(MARKS_OF_ALL_LOCATIONS / analysis->count, FEWEST_MARKS), MOST_MARKS);
}

void start_details(struct replay *replay, bool keeps_steps)
{
    const struct trace *trace = &replay->analysis->trace;
    replay->timeline->details = allocate(1, sizeof *replay->timeline->details);
    replay->marking.next_time = 0;
    replay->marking.interval = trace->length / planned_marks(replay->analysis) + 1;
    if (keeps_steps) {
        uint64_t event_count = trace->definitions.locations[replay->timeline->location].event_count;
        replay->step_limit = STEPS_PER_EVENT * event_count + SPARE_STEPS;
        replay->has_pending_work = true;
    }
}

void add_step(struct replay *replay, uint32_t path)
{
    if (arrlen(replay->steps) > 0 ? arrlast(replay->steps).path == path : path == NO_ID)
        return;
    arrput(replay->steps, ((struct step){replay->now, path}));
    if (unlikely(arrlenu(replay->steps) > replay->step_limit)) {
        arrfree(replay->steps);
        replay->step_limit = 0;
    }
}

static void consider_seek_point(struct replay *replay, const struct event *event)
{
    struct details *details = replay->timeline->details;
    uint64_t before = details->seek_points ? details->marks[arrlast(details->seek_points).mark].event_count : 0;
    uint64_t distance = maximum(EVENTS_PER_SEEK_POINT, EVENTS_PER_KEPT_FRAME * stack_depth(replay));
    if (arrlast(details->marks).event_count - before < distance || arrlen(replay->suspended_tasks) > 0)
        return;
    struct seek_point point = {(uint32_t)arrlenu(details->marks) - 1,
                               (uint32_t)arrlenu(details->forks),
                               replay->now,
                               replay->time_limit,
                               *event,
                               decoder_tell(&replay->decoder)};
    COPY_ARRAY(point.frames, replay->frames);
    COPY_ARRAY(point.open_teams, replay->open_teams);
    COPY_ARRAY(point.tasks, replay->tasks);
    arrput(details->seek_points, point);
}

void consider_mark(struct replay *replay, const struct event *event, uint64_t event_count)
{
    struct details *details = replay->timeline->details;
    bool is_between_calls = replay->call.id == NO_ID && !replay->polling.is_running &&
                            replay->team.phase == TEAM_STEADY && !replay->flush_stop &&
                            !is_command(replay->progress[replay->top->path].kind);
    if (!is_between_calls || event->time > replay->time_limit ||
        (details->marks && replay->now <= arrlast(details->marks).time))
        return;
    cut_slices(replay);
    struct mark mark = {details->marks ? replay->now : event->time, event_count, replay->first_open_slice};
    arrput(details->marks, mark);
    /* The trace is longer than its definitions say. */
    if (arrlenu(details->marks) % (2 * planned_marks(replay->analysis)) == 0)
        replay->marking.interval *= 4;
    replay->marking.next_time = mark.time + replay->marking.interval;
    consider_seek_point(replay, event);
}

/* Call paths keep their ids. */
static void copy_paths(struct replay *replay, const struct timeline *original)
{
    for_each (path, original->tree.paths)
        child_path(replay, path->parent, path->region);
}

static void restore(struct replay *replay, const struct seek_point *point, const struct details *details)
{
    arrsetlen(replay->frames, 0);
    for_each (frame, point->frames)
        push_frame(replay, *frame);
    COPY_ARRAY(replay->tasks, point->tasks);
    COPY_ARRAY(replay->open_teams, point->open_teams);
    /* What the open teams go on to record is thrown away, so they can share a place for it. */
    struct membership membership = {0};
    arrput(membership.visits, ((struct team_visit){0}));
    arrput(replay->timeline->operations.memberships, membership);
    for_each (team, replay->open_teams)
        team->membership = 0;
    decoder_seek(&replay->decoder, &point->position);
    replay->timeline->event_count = details->marks[point->mark].event_count;
    replay->known_fork_count = point->fork_count;
    replay->now = point->now;
    replay->time_limit = point->time_limit;
    replay->held_event = point->event;
    replay->is_held = true;
}

/* Replays from the last seek point before the span to the first mark after it, into a timeline of its own. */
static struct step *replay_around(struct analysis *analysis, const struct timeline *original, struct span span)
{
    const struct details *details = original->details;
    const struct mark *marks = details->marks;
    size_t next_point =
        FIRST_WHERE(i, arrlenu(details->seek_points), marks[details->seek_points[i].mark].time >= span.from);
    size_t last_mark = FIRST_WHERE(i, arrlenu(marks), marks[i].time > span.to);

    struct worker worker = {analysis};
    struct timeline timeline = {original->location};
    struct replay *replay = open_replay(&worker, &timeline);
    copy_paths(replay, original);
    if (next_point > 0)
        restore(replay, &details->seek_points[next_point - 1], details);
    replay->original = details;
    replay->step_limit = NEVER;
    replay->has_pending_work = true;
    if (last_mark < arrlenu(marks))
        replay->event_limit = marks[last_mark].event_count;
    replay_events(replay);
    if (timeline.event_count < replay->event_limit)
        finish_replay(replay);

    struct step *steps = replay->steps;
    /* Only a file that has changed since has other call paths. */
    for_each (step, steps)
        if (step->path >= arrlenu(original->paths))
            step->path = NO_ID;
    correct_steps(original, steps);
    arrfree(replay->loose_ends);
    free_replay(replay);
    timeline_free(&timeline);
    return steps;
}

struct step *steps_in(struct analysis *analysis, const struct timeline *timeline, struct span span)
{
    struct step *all = timeline->details->steps ?: replay_around(analysis, timeline, span), *steps = NULL;
    size_t first = FIRST_WHERE(i, arrlenu(all), all[i].time > span.from),
           end = FIRST_WHERE(i, arrlenu(all), all[i].time > span.to);
    arrput(steps, ((struct step){span.from, first > 0 ? all[first - 1].path : NO_ID}));
    if (end > first)
        memcpy(arraddnptr(steps, end - first), all + first, (end - first) * sizeof *all);
    if (all != timeline->details->steps)
        arrfree(all);
    return steps;
}

void seek_points_free(struct seek_point *points)
{
    for_each (point, points) {
        arrfree(point->frames);
        arrfree(point->open_teams);
        arrfree(point->tasks);
    }
    arrfree(points);
}
