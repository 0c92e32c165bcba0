/* swapcontext. A coroutine's calls count as those of whoever resumes it. When it yields they are left, and when it is
 * resumed they are entered again, though not as new visits. */
#include <string.h>
#include <ucontext.h>

#include "base/memory.h"
#include "runtime/core/events.h"
#include "runtime/core/interposition.h"

/* A coroutine's stack may be small, and it may never be resumed: then these are lost. */
struct suspended_frames {
    size_t count;
    struct frame frames[];
};

static struct suspended_frames *suspend(struct recorder *recorder)
{
    const struct frame *floor = recorder->frames + recorder->floor - 1;
    size_t count = (size_t)(recorder->top - floor);
    struct suspended_frames *suspended = allocate(1, sizeof *suspended + count * sizeof *floor);
    suspended->count = count;
    memcpy(suspended->frames, floor + 1, count * sizeof *floor);
    leave_frames_above(recorder, floor, recorder_now(recorder));
    return suspended;
}

static void resume(struct recorder *recorder, const struct suspended_frames *suspended)
{
    uint64_t time = recorder_now(recorder);
    for (const struct frame *frame = suspended->frames; frame < suspended->frames + suspended->count; frame++) {
        struct node *node = child_for_region(recorder, recorder->top->node, frame->node->region);
        if (frame->node->kind != NODE_CONTEXT && frame->node->kind != NODE_CONTINUED &&
            enter_node(recorder, node, frame->slot, time))
            node->visits--;
    }
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
EXPORTED int swapcontext(ucontext_t *saved, const ucontext_t *resumed)
{
    struct recorder *recorder = recorder_acquire();
    if (!recorder)
        return NEXT(swapcontext)(saved, resumed);
    settle_frames(recorder, OWN_SLOT());
    struct suspended_frames *suspended = is_in_coroutine(recorder) ? suspend(recorder) : NULL;
    if (!suspended)
        recorder->floor = (size_t)(recorder->top - recorder->frames) + 1;
    recorder_release(recorder);

    int result = NEXT(swapcontext)(saved, resumed);
    /* Through a call, since this may now be another thread. */
    if ((recorder = recorder_acquire_slowly())) {
        if (is_in_coroutine(recorder))
            leave_frames_above(recorder, recorder->frames + recorder->floor - 1, recorder_now(recorder));
        if (suspended)
            resume(recorder, suspended);
        else
            recorder->floor = 0;
        recorder_release(recorder);
    }
    free(suspended);
    return result;
}
