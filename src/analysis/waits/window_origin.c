/* The origin's side of one-sided communication. */
#include "analysis/parallel/pool.h"
#include "analysis/waits/window_notices.h"
#include "base/sorting.h"
#include "transport/reduction.h"

struct window_state {
    uint32_t fence_count;
    uint32_t epoch;                      /* counts starts and locks of all targets */
    const struct rank_window_call *lock; /* of all targets, while it is held */
    uint32_t *accessed;                  /* growable array: the targets of this epoch */
};

struct origin {
    struct analysis *analysis;
    struct timeline *leader;
    struct mail *notices;
    struct window_state *windows;
    struct id_map window_indices, epoch_of_access;
};

static int compare_window_calls(const void *left, const void *right)
{
    const struct rank_window_call *a = left, *b = right;
    return COMPARE(a->enter, b->enter) ?: COMPARE(a->timeline, b->timeline) ?: COMPARE(a->call, b->call);
}

struct rank_window_call *list_window_calls(const struct analysis *analysis, struct timeline *leader)
{
    struct rank_window_call *calls = NULL;
    for_each_thread (thread, analysis, leader)
        for_each (call, thread->operations.window_calls)
            arrput(calls, ((struct rank_window_call){thread->calls[call->call].enter, thread, call}));
    sort_items(calls, arrlenu(calls), sizeof *calls, compare_window_calls);
    return calls;
}

size_t group_size(const struct analysis *analysis, const struct window_call *call)
{
    const struct group *group = &analysis->trace.definitions.groups[call->partner];
    return group->is_self ? 1 : arrlenu(group->members);
}

uint32_t group_member(const struct analysis *analysis, const struct window_call *call, size_t member)
{
    const struct group *group = &analysis->trace.definitions.groups[call->partner];
    uint32_t location = group->is_self ? NO_ID : trace_member_location(&analysis->trace, group, member);
    return location == NO_ID ? NO_ID : analysis->circles.leaders[location];
}

void reply_to_origin(struct mail *replies, const struct timeline *leader, const struct window_notice *notice,
                     enum analysis_metric metric, struct arrival arrival)
{
    /* The metric for communication follows that for synchronisation. */
    struct window_reply reply = {arrival, notice->call, metric + (notice->action == WINDOW_ACCESS)};
    POST(replies, leader, notice->location, reply);
}

static struct window_state *state_of(struct origin *origin, uint32_t window)
{
    if (id_map_get(&origin->window_indices, window) == NO_ID) {
        id_map_put(&origin->window_indices, window, (uint32_t)arrlenu(origin->windows));
        arrput(origin->windows, (struct window_state){0});
    }
    return &origin->windows[id_map_get(&origin->window_indices, window)];
}

static void notify(struct origin *origin, const struct rank_window_call *entry, uint32_t target)
{
    if (target == NO_ID)
        return;
    const struct window_call *call = entry->call;
    struct window_notice notice = {entry->enter,
                                   entry->timeline->calls[call->call].leave,
                                   entry->timeline->location,
                                   call->call,
                                   call->window,
                                   state_of(origin, call->window)->fence_count,
                                   call->action,
                                   entry->enter >= origin->leader->gap_time};
    POST(origin->notices, origin->leader, target, notice);
}

/* A lock of all targets is made known only to those that are accessed, or the mail would grow with their square. */
static void access_target(struct origin *origin, struct window_state *window, const struct rank_window_call *entry)
{
    uint32_t target = entry->call->partner;
    uint64_t key = pair_key(entry->call->window, target);
    if (id_map_get(&origin->epoch_of_access, key) != window->epoch) {
        id_map_put(&origin->epoch_of_access, key, window->epoch);
        arrput(window->accessed, target);
        if (window->lock)
            notify(origin, window->lock, target);
    }
    notify(origin, entry, target);
}

static void begin_epoch(struct window_state *window, const struct rank_window_call *lock)
{
    window->epoch++;
    window->lock = lock;
    arrsetlen(window->accessed, 0);
}

static void synchronise_with_group(struct origin *origin, struct window_state *window,
                                   const struct rank_window_call *entry)
{
    size_t size = group_size(origin->analysis, entry->call);
    for (size_t i = 0; i < size; i++)
        notify(origin, entry, group_member(origin->analysis, entry->call, i));
    if (entry->call->action == WINDOW_COMPLETE) {
        uint32_t path = call_path(entry->timeline, entry->call->call);
        add_value(entry->timeline, METRIC_RMA_PAIR_SYNCS, path, (double)size);
        add_value(entry->timeline, METRIC_RMA_UNNEEDED_SYNCS, path, (double)excess(size, arrlenu(window->accessed)));
    }
    begin_epoch(window, NULL);
}

static void post_call(struct origin *origin, const struct rank_window_call *entry)
{
    enum window_action action = entry->call->action;
    struct window_state *window = state_of(origin, entry->call->window);
    if (action == WINDOW_FENCE) {
        window->fence_count++;
    } else if (action == WINDOW_ACCESS) {
        access_target(origin, window, entry);
    } else if (action == WINDOW_START || action == WINDOW_COMPLETE) {
        synchronise_with_group(origin, window, entry);
    } else if (action >= WINDOW_LOCK_SHARED && entry->call->partner != NO_ID) {
        notify(origin, entry, entry->call->partner);
    } else if (action >= WINDOW_FLUSH) {
        for_each (target, window->accessed)
            notify(origin, entry, *target);
        if (action == WINDOW_UNLOCK)
            begin_epoch(window, NULL);
    } else if (action >= WINDOW_LOCK_SHARED) {
        begin_epoch(window, entry);
    }
}

static void post_window_notices(struct worker *worker, struct timeline *leader, void *context)
{
    struct origin origin = {worker->analysis, leader, &((struct window_mail *)context)->notices};
    struct rank_window_call *calls = list_window_calls(worker->analysis, leader);
    for_each (entry, calls)
        post_call(&origin, entry);
    for_each (window, origin.windows)
        arrfree(window->accessed);
    arrfree(origin.windows);
    id_map_free(&origin.window_indices);
    id_map_free(&origin.epoch_of_access);
    arrfree(calls);
}

static void accept_replies(struct worker *worker, struct timeline *timeline, void *replies)
{
    (void)worker;
    for_each (parcel, mail_inbox(replies, timeline))
        for_each_letter (struct window_reply, reply, parcel)
            offer_arrival(timeline, reply->call, reply->metric, reply->arrival);
}

void match_one_sided(struct analysis *analysis)
{
    uint64_t total = 0;
    for_each_timeline (timeline, analysis)
        total += arrlenu(timeline->operations.window_calls);
    if (transport_total(analysis->transport, total) == 0)
        return;
    struct window_mail mail = {mail_open(analysis), mail_open(analysis)};
    run_per_rank(analysis, post_window_notices, &mail);
    mail_deliver(&mail.notices);
    run_per_rank(analysis, judge_active_target, &mail);
    run_per_rank(analysis, judge_passive_target, &mail);
    mail_close(&mail.notices);
    mail_deliver(&mail.replies);
    run_per_location(analysis, accept_replies, &mail.replies);
    mail_close(&mail.replies);
}
