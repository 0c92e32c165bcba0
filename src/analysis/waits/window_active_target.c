/* Fences, and the epochs from post to wait, as their target sees them. */
#include "analysis/clock/ordering.h"
#include "analysis/waits/window_notices.h"

/* The time in which a window is open to origins, until a fence or from a post to a wait. */
struct exposure {
    const struct rank_window_call *post, *end; /* either may be NULL */
    uint64_t last_access;
    uint32_t accessor_count, completed_count;
    const struct window_notice *last_complete;
};

/* One origin's use of one window. */
struct partnership {
    uint32_t *exposures; /* growable array: those that were posted to it */
    uint32_t started_count;
    uint32_t exposure; /* that it is accessing after a start, or NO_ID */
    uint32_t latest_accessed;
    enum { BETWEEN_FENCES, STARTED, LOCKED } mode;
};

struct target {
    struct worker *worker;
    struct timeline *leader;
    struct mail *replies;
    struct exposure *exposures;
    struct partnership *partnerships;
    struct id_map partnership_indices;
    struct id_map fences;       /* by window and number */
    struct id_map fence_counts; /* by window */
    struct id_map posted;       /* by window */
};

static struct partnership *partnership_of(struct target *target, uint32_t window, uint32_t origin)
{
    uint64_t key = pair_key(window, origin);
    if (id_map_get(&target->partnership_indices, key) == NO_ID) {
        id_map_put(&target->partnership_indices, key, (uint32_t)arrlenu(target->partnerships));
        arrput(target->partnerships, ((struct partnership){.exposure = NO_ID, .latest_accessed = NO_ID}));
    }
    return &target->partnerships[id_map_get(&target->partnership_indices, key)];
}

static void add_exposure(struct target *target, const struct rank_window_call *entry)
{
    const struct window_call *call = entry->call;
    uint32_t next = (uint32_t)arrlenu(target->exposures);
    if (call->action == WINDOW_FENCE) {
        uint32_t number = id_map_get(&target->fence_counts, call->window);
        number = number == NO_ID ? 0 : number;
        id_map_put(&target->fence_counts, call->window, number + 1);
        id_map_put(&target->fences, pair_key(call->window, number), next);
        arrput(target->exposures, ((struct exposure){.end = entry}));
    } else if (call->action == WINDOW_POST) {
        id_map_put(&target->posted, call->window, next);
        arrput(target->exposures, ((struct exposure){.post = entry}));
        for (size_t i = 0; i < group_size(target->worker->analysis, call); i++) {
            struct partnership *partnership =
                partnership_of(target, call->window, group_member(target->worker->analysis, call, i));
            arrput(partnership->exposures, next);
        }
    } else if (call->action == WINDOW_WAIT) {
        uint32_t posted = id_map_remove(&target->posted, call->window);
        if (posted != NO_ID)
            target->exposures[posted].end = entry;
    }
}

static void note_access(struct target *target, struct partnership *partnership, uint32_t index,
                        const struct window_notice *notice)
{
    if (index == NO_ID)
        return;
    struct exposure *exposure = &target->exposures[index];
    exposure->last_access = maximum(exposure->last_access, notice->leave);
    exposure->accessor_count += partnership->latest_accessed != index;
    partnership->latest_accessed = index;
}

static void start_epoch(struct target *target, struct partnership *partnership, const struct window_notice *notice)
{
    uint32_t number = partnership->started_count++;
    uint32_t index = number < arrlenu(partnership->exposures) ? partnership->exposures[number] : NO_ID;
    if (index != NO_ID && (notice->follows_gap || target->exposures[index].post->enter >= target->leader->gap_time))
        index = NO_ID;
    partnership->mode = STARTED;
    partnership->exposure = index;
    target->worker->omissions[OMITTED_UNMATCHED_EPOCH] += index == NO_ID;
}

static void follow_epoch(struct target *target, struct partnership *partnership, const struct window_notice *notice)
{
    struct exposure *exposure = &target->exposures[partnership->exposure];
    const struct rank_window_call *post = exposure->post, *end = exposure->end;
    if (notice->enter < post->enter && post->enter < notice->leave)
        reply_to_origin(target->replies, target->leader, notice, METRIC_RMA_SYNC_LATE_POST,
                        arrival_of(post->timeline, post->call->call));
    if (notice->action == WINDOW_ACCESS)
        note_access(target, partnership, partnership->exposure, notice);
    if (notice->action != WINDOW_COMPLETE)
        return;
    exposure->completed_count++;
    if (!exposure->last_complete || notice->enter > exposure->last_complete->enter)
        exposure->last_complete = notice;
    if (end)
        require_order(target->worker, target->leader, call_start(notice->location, notice->call, notice->enter),
                      call_end(end->timeline->location, end->call->call, end->timeline->calls[end->call->call].leave));
}

static void read_notice(struct target *target, uint32_t origin, const struct window_notice *notice)
{
    struct partnership *partnership = partnership_of(target, notice->window, origin);
    if (notice->action == WINDOW_START)
        start_epoch(target, partnership, notice);
    if (notice->action == WINDOW_LOCK_SHARED || notice->action == WINDOW_LOCK_EXCLUSIVE)
        partnership->mode = LOCKED;
    if (partnership->mode == STARTED && partnership->exposure != NO_ID)
        follow_epoch(target, partnership, notice);
    if (partnership->mode == BETWEEN_FENCES && notice->action == WINDOW_ACCESS)
        note_access(target, partnership, id_map_get(&target->fences, pair_key(notice->window, notice->fence_count)),
                    notice);
    if (notice->action == WINDOW_COMPLETE || notice->action == WINDOW_UNLOCK)
        partnership->mode = BETWEEN_FENCES;
}

static void judge_fence(const struct exposure *exposure)
{
    const struct rank_window_call *fence = exposure->end;
    struct wait *wait = offered_wait(fence->timeline, fence->call->call);
    if (wait && wait->metric == METRIC_RMA_FENCE_WAIT && exposure->last_access > fence->enter) {
        wait->part_metric = METRIC_RMA_EARLY_FENCE;
        wait->part = exposure->last_access - fence->enter;
    }
}

static void judge_wait(struct target *target, const struct exposure *exposure, size_t origin_count)
{
    const struct window_notice *last = exposure->last_complete;
    const struct rank_window_call *end = exposure->end;
    if (exposure->completed_count < origin_count) {
        target->worker->omissions[OMITTED_UNMATCHED_EPOCH] +=
            !target->worker->analysis->trace.definitions.groups[exposure->post->call->partner].is_self;
        return;
    }
    struct wait *wait = last ? offer_arrival(end->timeline, end->call->call, METRIC_RMA_EARLY_WAIT,
                                             (struct arrival){last->enter, last->leave, last->location, last->call})
                             : NULL;
    if (wait && wait->metric == METRIC_RMA_EARLY_WAIT) {
        wait->part_metric = METRIC_RMA_LATE_COMPLETE;
        wait->part = excess(last->enter, maximum(exposure->last_access, end->enter));
    }
}

static void judge_exposure(struct target *target, const struct exposure *exposure)
{
    const struct analysis *analysis = target->worker->analysis;
    const struct rank_window_call *end = exposure->end;
    const struct circle *circle =
        circle_of(&analysis->circles, analysis->trace.window_communicators[end->call->window]);
    size_t origin_count =
        exposure->post ? group_size(analysis, exposure->post->call) : maximum(1, arrlenu(circle->members));
    uint32_t path = call_path(end->timeline, end->call->call);
    add_value(end->timeline, METRIC_RMA_PAIR_SYNCS, path, (double)origin_count);
    add_value(end->timeline, METRIC_RMA_UNNEEDED_SYNCS, path, (double)excess(origin_count, exposure->accessor_count));
    if (exposure->post)
        judge_wait(target, exposure, origin_count);
    else
        judge_fence(exposure);
}

void judge_active_target(struct worker *worker, struct timeline *leader, void *context)
{
    struct window_mail *mail = context;
    struct target target = {worker, leader, &mail->replies};
    struct rank_window_call *calls = list_window_calls(worker->analysis, leader);
    for_each (entry, calls)
        add_exposure(&target, entry);
    for_each (parcel, mail_inbox(&mail->notices, leader))
        for_each_letter (struct window_notice, notice, parcel)
            read_notice(&target, parcel->from, notice);
    for_each (exposure, target.exposures)
        if (exposure->end)
            judge_exposure(&target, exposure);

    for_each (partnership, target.partnerships)
        arrfree(partnership->exposures);
    arrfree(target.partnerships);
    arrfree(target.exposures);
    id_map_free(&target.partnership_indices);
    id_map_free(&target.fences);
    id_map_free(&target.fence_counts);
    id_map_free(&target.posted);
    arrfree(calls);
}
