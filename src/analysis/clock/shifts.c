#include "analysis/clock/shifts.h"

#include <math.h>

#include "base/sorting.h"

/* Lengthens the slices from `first` to `end` by their share of `change`, of which `elapsed` ticks get all. */
static void stretch_slices(struct timeline *timeline, uint32_t first, uint32_t end, uint64_t elapsed, int64_t change)
{
    uint64_t before = 0;
    int64_t given = 0;
    for (struct slice *slice = &timeline->slices[first]; slice < &timeline->slices[end]; slice++) {
        uint64_t ticks = slice_ticks(timeline, slice);
        before += ticks;
        int64_t due = before >= elapsed ? change : llrint((double)change * ((double)before / (double)elapsed));
        int64_t share = due - given < -(int64_t)ticks ? -(int64_t)ticks : due - given;
        set_slice_ticks(timeline, slice, ticks + (uint64_t)share);
        given += share;
    }
}

static void shift_calls(struct timeline *timeline, const uint64_t *shifts)
{
    uint32_t count = (uint32_t)arrlenu(timeline->calls);
    for (uint32_t id = 0; id < count; id++) {
        struct call *call = &timeline->calls[id];
        struct slice *own = &timeline->slices[call->slice];
        uint64_t start = shifts[2 * id], end = shifts[2 * id + 1];
        if (id + 1 < count && shifts[2 * id + 2] != end)
            stretch_slices(timeline, call->slice + 1, call[1].slice,
                           excess(call[1].enter - call->enter, slice_ticks(timeline, own)),
                           (int64_t)(shifts[2 * id + 2] - end));
        set_slice_ticks(timeline, own, slice_ticks(timeline, own) + end - start);
        call->enter += start;
        call->leave += end;
    }
    if (count > 0)
        timeline->end_time += shifts[2 * count - 1];
}

/* What the call gains lengthens its last poll. */
static void shift_polls(struct operations *operations, const uint64_t *shifts)
{
    for_each (polling, operations->pollings) {
        for (size_t i = polling->first_poll; i < polling->end_poll; i++)
            operations->polls[i].enter += shifts[2 * polling->call];
        if (polling->end_poll > polling->first_poll) {
            struct poll *last = &operations->polls[polling->end_poll - 1];
            last->ticks =
                (uint32_t)minimum(UINT32_MAX, last->ticks + shifts[2 * polling->call + 1] - shifts[2 * polling->call]);
        }
    }
}

static uint64_t shift_of_completion(const struct analysis *analysis, struct completion completion,
                                    uint64_t *const *shifts)
{
    return shifts[completion.location - analysis->first][2 * completion.call + 1];
}

/* A moment of doubt stays before the calls that it was before. */
static uint64_t shift_doubt(const struct timeline *timeline, uint64_t time, const uint64_t *shifts)
{
    size_t count = arrlenu(timeline->calls), next = FIRST_WHERE(i, count, timeline->calls[i].enter >= time);
    if (time == NEVER || count == 0)
        return time;
    return next < count ? timeline->calls[next].enter + shifts[2 * next] : time + shifts[2 * count - 1];
}

void shift_timeline(const struct analysis *analysis, struct timeline *timeline, uint64_t *const *shifts)
{
    const uint64_t *own = shifts[timeline->location - analysis->first];
    struct operations *operations = &timeline->operations;
    timeline->gap_time = shift_doubt(timeline, timeline->gap_time, own);
    timeline->blind_time = shift_doubt(timeline, timeline->blind_time, own);
    shift_calls(timeline, own);
    shift_polls(operations, own);
    for_each (send, operations->transfers[SENDS])
        send->time += own[2 * send->call];
    for_each (receive, operations->transfers[RECEIVES])
        if (receive->channel != NO_ID)
            receive->time += shift_of_completion(analysis, receive->completion, shifts);
    for_each (collective, operations->collectives)
        if (collective->sequence != SEQUENCE_UNKNOWN) {
            collective->begin += own[2 * collective->call];
            collective->end += shift_of_completion(analysis, collective->completion, shifts);
        }
    for_each (handover, operations->handovers)
        handover->time += own[2 * handover->call + (handover->is_taker && handover->metric != METRIC_NONE)];
}

static uint64_t original_time(const struct timeline *timeline, size_t node)
{
    return node_time(timeline, node) - timeline->details->shifts[node];
}

static size_t node_after(const struct timeline *timeline, uint64_t time)
{
    return FIRST_WHERE(node, 2 * arrlenu(timeline->calls), original_time(timeline, node) > time);
}

/* `next` is the first node after the time. */
static uint64_t corrected_time(const struct timeline *timeline, uint64_t time, size_t next)
{
    const uint64_t *shifts = timeline->details->shifts;
    if (next == 0 || next == 2 * arrlenu(timeline->calls))
        return time + shifts[excess(next, 1)];
    uint64_t start = original_time(timeline, next - 1), length = original_time(timeline, next) - start;
    uint64_t new_length = excess(node_time(timeline, next), node_time(timeline, next - 1));
    return node_time(timeline, next - 1) + (uint64_t)((unsigned __int128)(time - start) * new_length / length);
}

void correct_steps(const struct timeline *timeline, struct step *steps)
{
    if (!timeline->details->shifts || arrlen(steps) == 0)
        return;
    size_t next = node_after(timeline, steps[0].time);
    for_each (step, steps) {
        while (next < 2 * arrlenu(timeline->calls) && original_time(timeline, next) <= step->time)
            next++;
        step->time = corrected_time(timeline, step->time, next);
    }
}

void shift_details(struct timeline *timeline, uint64_t *shifts)
{
    struct details *details = timeline->details;
    if (arrlen(timeline->calls) == 0) {
        free(shifts);
        return;
    }
    details->shifts = shifts;
    correct_steps(timeline, details->steps);
    for_each (mark, details->marks)
        mark->time = corrected_time(timeline, mark->time, node_after(timeline, mark->time));
    for_each (access, details->accesses)
        access->send_time = access->receive_time =
            corrected_time(timeline, access->send_time, node_after(timeline, access->send_time));
}
