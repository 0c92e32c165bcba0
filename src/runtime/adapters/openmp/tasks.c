#include "runtime/adapters/openmp/tasks.h"

#include "base/containers.h"

struct running_task {
    struct task task;
    const void *identity;
    struct recorder *recorder_before; /* for `current_recorder` afterwards */
    size_t depth;                     /* of the frame that it suspends */
    uint64_t began_at, inner_time;
    bool is_first_part;
    const struct measured_region *region; /* NULL if memory has run out */
};

/* Outside a team the trace cannot name a task, which then is a plain region. */
static bool is_named(const struct membership *member)
{
    return member->is_open && member->team_id != NO_ID;
}

void task_created(struct recorder *recorder, struct task *task, uint64_t time)
{
    struct membership *member = recorder->membership;
    if (!member || !is_named(member))
        return;
    task->creator = member->thread_number;
    task->generation = ++member->generation;
    TRACE(recorder, time, THREAD_TASK_CREATE, member->team_id, task->creator, task->generation);
}

void task_begins(const struct task *task, const void *identity, bool is_first_part)
{
    struct recorder *before = resume_for_task(), *recorder = recorder_acquire();
    if (!recorder) {
        current_recorder = before;
        return;
    }
    /* A helper thread of the runtime keeps the recorder that its first task gave it. */
    if (before != &closed_recorder)
        before = recorder;
    struct membership *member = membership_of(recorder);
    struct running_task running = {*task, identity, before, (size_t)(recorder->top - recorder->frames),
                                   .is_first_part = is_first_part};
    if (member->is_open)
        enter_context(recorder, context_node(recorder, builtin_regions.tasks));
    struct node *node = construct_node(recorder, recorder->top->node, task->region_key);
    running.region = node ? node->region : NULL;
    running.began_at = recorder_now(recorder);
    if (is_named(member)) {
        /* The tasks of a taskloop are first seen here. */
        if (running.task.generation == 0)
            task_created(recorder, &running.task, running.began_at);
        TRACE(recorder, running.began_at, THREAD_TASK_SWITCH, member->team_id, running.task.creator,
              running.task.generation, (uintptr_t)(is_first_part ? running.region : NULL));
    }
    if (enter_node(recorder, node, lasting_slot, running.began_at))
        node->visits -= !is_first_part;
    arrput(member->tasks, running);
    recorder_release(recorder);
}

static void account_for_time(struct recorder *recorder, struct membership *member, const struct running_task *ended,
                             uint64_t duration)
{
    struct running_task *suspended = arrlenu(member->tasks) ? &arrlast(member->tasks) : NULL;
    const struct frame *implicit_top = recorder->frames + (suspended ? member->tasks[0].depth : ended->depth);
    struct node *stub = construct_node(recorder, implicit_top->node, ended->task.region_key);
    if (stub) {
        count_visit(stub, duration - ended->inner_time);
        stub->visits -= !ended->is_first_part;
    }
    if (!suspended)
        return;
    suspended->inner_time += duration;
    for (struct frame *frame = recorder->top; frame > recorder->frames + suspended->depth; frame--)
        frame->entered += duration;
}

void task_ends(bool is_complete)
{
    struct recorder *recorder = recorder_acquire();
    if (!recorder)
        return;
    struct membership *member = membership_of(recorder);
    if (unlikely(arrlenu(member->tasks) == 0)) {
        recorder_release(recorder);
        return;
    }
    struct running_task ended = arrpop(member->tasks);
    uint64_t time = recorder_now(recorder);
    leave_frames_above(recorder, recorder->frames + ended.depth, time);
    if (member->is_open && recorder->mode & MODE_PROFILE)
        account_for_time(recorder, member, &ended, time - ended.began_at);
    if (is_named(member)) {
        struct task resumed =
            arrlenu(member->tasks) ? arrlast(member->tasks).task : (struct task){.creator = member->thread_number};
        if (is_complete)
            TRACE(recorder, time, THREAD_TASK_COMPLETE, member->team_id, ended.task.creator, ended.task.generation,
                  (uintptr_t)ended.region);
        TRACE(recorder, time, THREAD_TASK_SWITCH, member->team_id, resumed.creator, resumed.generation);
    }
    recorder_release(recorder);
    current_recorder = ended.recorder_before;
}

const void *running_task(size_t steps_out)
{
    const struct membership *member = current_recorder->membership;
    size_t count = member ? arrlenu(member->tasks) : 0;
    return steps_out < count ? member->tasks[count - 1 - steps_out].identity : NULL;
}
