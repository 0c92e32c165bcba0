/* OpenMP tasks. A task's call paths lie below TASKS, and a stub under the place where it ran holds its time again.
 * A running task keeps its frames on the thread's stack, above those of the task that it interrupted. */
#include "analysis/replay/state.h"
#include "analysis/statistics.h"

static size_t tasks_outside_team(const struct replay *replay)
{
    return arrlen(replay->open_teams) > 0 ? arrlast(replay->open_teams).task_depth : 0;
}

static bool is_in_barrier(const struct replay *replay)
{
    enum region_kind kind = replay->progress[replay->top->path].kind;
    return replay->top->type == FRAME_CALL && is_team_barrier(kind);
}

/* `path` is the outermost one of the running task. */
void name_task_stub(struct replay *replay, uint32_t path, bool is_new_visit)
{
    size_t first = tasks_outside_team(replay);
    if (arrlenu(replay->tasks) <= first)
        return;
    uint32_t host = replay->frames[replay->tasks[first].depth - 1].path;
    uint32_t stub = child_path(replay, host, replay->timeline->tree.paths[path].region);
    arrlast(replay->tasks).stub = stub;
    replay->progress[stub].visits += is_new_visit;
    replay->task_resumed = replay->now;
}

static void charge_stub(struct replay *replay)
{
    if (arrlenu(replay->tasks) > tasks_outside_team(replay) && arrlast(replay->tasks).stub != NO_ID)
        add_value(replay->timeline, METRIC_TIME, arrlast(replay->tasks).stub,
                  (double)(replay->now - replay->task_resumed));
    replay->task_resumed = replay->now;
}

/* Takes all but `task_depth` tasks off the stack, and keeps the frames of those that are not finished. */
void end_tasks(struct replay *replay, size_t task_depth)
{
    while (arrlenu(replay->tasks) > task_depth) {
        struct running_task task = arrpop(replay->tasks);
        struct suspended_task suspended = {task.id, task.team, NULL};
        for (size_t i = task.depth + 1; i < stack_depth(replay); i++)
            arrput(suspended.frames, replay->frames[i]);
        if (suspended.frames) {
            id_map_put(&replay->suspended_by_id, task.id, (uint32_t)arrlenu(replay->suspended_tasks));
            arrput(replay->suspended_tasks, suspended);
        }
        pop_frames(replay, minimum(task.depth, stack_depth(replay)));
    }
}

static void restore_frames(struct replay *replay, uint64_t id, uint32_t team)
{
    uint32_t index = id_map_remove(&replay->suspended_by_id, id);
    if (index == NO_ID)
        return;
    struct suspended_task *task = &replay->suspended_tasks[index];
    if (task->team == team)
        for_each (frame, task->frames)
            push_frame(replay, *frame);
    arrfree(task->frames);
    *task = arrpop(replay->suspended_tasks);
    if (index < arrlenu(replay->suspended_tasks))
        id_map_put(&replay->suspended_by_id, task->id, index);
}

static void switch_to_task(struct replay *replay, uint64_t id, uint32_t team)
{
    size_t first = tasks_outside_team(replay), count = arrlenu(replay->tasks);
    /* A finished task need not be returned from before the next one starts. */
    if (count > first && replay->top->type == FRAME_TASK)
        end_tasks(replay, --count);
    size_t at = count;
    while (at > first && (replay->tasks[at - 1].id != id || replay->tasks[at - 1].team != team))
        at--;
    if (at > first) {
        end_tasks(replay, at);
    } else {
        arrput(replay->tasks, ((struct running_task){id, team, stack_depth(replay), NO_ID}));
        uint32_t root = child_path(replay, ROOT_PATH, replay->analysis->artificial[ARTIFICIAL_TASKS]);
        push_frame(replay, (struct frame){root, NO_ID, NO_ID, FRAME_TASK, true});
        restore_frames(replay, id, team);
    }
}

/* Goes on with whichever task is now the innermost. */
static void resume(struct replay *replay)
{
    if (arrlenu(replay->tasks) > tasks_outside_team(replay) && stack_depth(replay) > arrlast(replay->tasks).depth + 1)
        name_task_stub(replay, replay->frames[arrlast(replay->tasks).depth + 1].path, false);
    if (is_in_barrier(replay))
        open_call(replay);
}

/* A barrier's time before a task is waiting too: the team cannot leave before that task is done. */
static void interrupt_barrier(struct replay *replay)
{
    struct timeline *timeline = replay->timeline;
    uint64_t ticks = slice_ticks(timeline, &timeline->slices[timeline->calls[replay->call.id].slice]);
    bool is_explicit = replay->progress[replay->top->path].kind == KIND_EXPLICIT_BARRIER;
    enum analysis_metric metric = is_explicit ? METRIC_OMP_EXPLICIT_BARRIER_WAIT : METRIC_OMP_IMPLICIT_BARRIER_WAIT;
    add_value(timeline, metric, replay->top->path, (double)ticks);
    if (!replay->original)
        statistics_add_sample(replay->worker, metric, ticks);
    close_call(replay);
    arrpop(timeline->calls);
}

void on_task_switch(struct replay *replay, const struct event *event)
{
    bool is_obsolete = event->record == RECORD_OMP_TASK_SWITCH;
    uint64_t id = is_obsolete ? event->fields[0] : pair_key((uint32_t)event->fields[1], (uint32_t)event->fields[2]);
    bool is_implicit = (uint32_t)id == 0;
    if (is_implicit && arrlenu(replay->tasks) <= tasks_outside_team(replay))
        return;
    start_team(replay, event->time, NULL);
    advance(replay, event->time);
    charge_stub(replay);
    if (is_in_barrier(replay) && replay->call.id != NO_ID && !replay->call.has_events)
        interrupt_barrier(replay);
    close_call(replay);
    if (is_implicit)
        end_tasks(replay, tasks_outside_team(replay));
    else
        switch_to_task(replay, id, is_obsolete ? 0 : (uint32_t)event->fields[0]);
    resume(replay);
}

/* The switch back may be recorded only when the thread leaves the barrier or the taskwait. */
void on_task_complete(struct replay *replay, const struct event *event)
{
    if (replay->top->type != FRAME_TASK || arrlenu(replay->tasks) <= tasks_outside_team(replay))
        return;
    charge_stub(replay);
    end_tasks(replay, arrlenu(replay->tasks) - 1);
    resume(replay);
    advance(replay, event->time);
}
