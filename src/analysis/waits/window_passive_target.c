/* Locks on a window, as their target sees them. MPI may take a lock in any call of the epoch, so the trace shows only
 * when it was given back. */
#include "analysis/waits/window_notices.h"
#include "base/sorting.h"

struct lock_epoch {
    const struct window_notice **calls; /* growable array, from the lock to the moment of release */
    bool is_exclusive, is_released;
};

static const struct window_notice *release_of(const struct lock_epoch *epoch)
{
    return arrlast(epoch->calls);
}

static void collect_epochs(const struct parcel *parcel, struct lock_epoch **epochs)
{
    struct id_map held = {0};
    for_each_letter (struct window_notice, notice, parcel) {
        uint32_t index = id_map_get(&held, notice->window);
        if (notice->action == WINDOW_LOCK_SHARED || notice->action == WINDOW_LOCK_EXCLUSIVE) {
            id_map_put(&held, notice->window, index = (uint32_t)arrlenu(*epochs));
            arrput(*epochs, ((struct lock_epoch){.is_exclusive = notice->action == WINDOW_LOCK_EXCLUSIVE}));
        }
        if (index == NO_ID)
            continue;
        arrput((*epochs)[index].calls, notice);
        if (notice->action == WINDOW_UNLOCK) {
            (*epochs)[index].is_released = true;
            id_map_remove(&held, notice->window);
        }
    }
    id_map_free(&held);
}

static int compare_releases(const void *left, const void *right)
{
    const struct window_notice *a = release_of(left), *b = release_of(right);
    return COMPARE(a->window, b->window) ?: COMPARE(a->enter, b->enter) ?: COMPARE(a->location, b->location) ?: COMPARE(a->call, b->call);
}

/* The call that was still running when the holder began to unlock, and had waited longest. */
static const struct window_notice *find_blocked_call(const struct lock_epoch *epoch, const struct lock_epoch *holder)
{
    size_t count = arrlenu(holder->calls);
    uint64_t released = release_of(holder)->enter, unlocking = holder->calls[count > 1 ? count - 2 : 0]->enter,
             longest = 0;
    const struct window_notice *blocked = NULL;
    for_each (call, epoch->calls) {
        uint64_t duration = excess(minimum(released, (*call)->leave), (*call)->enter);
        if ((*call)->leave > unlocking && duration > longest) {
            longest = duration;
            blocked = *call;
        }
    }
    return blocked;
}

/* An operation that ends only after its target, which was computing, has entered MPI is taken to have needed that. */
static void find_wait_for_progress(struct mail *replies, const struct timeline *leader,
                                   const struct window_notice *notice)
{
    size_t count = arrlenu(leader->calls), next = FIRST_WHERE(i, count, leader->calls[i].leave > notice->enter);
    while (next < count && leader->calls[next].enter < notice->leave &&
           call_kind(leader, (uint32_t)next) < FIRST_MPI_KIND)
        next++;
    if (next < count && leader->calls[next].enter > notice->enter && leader->calls[next].enter < notice->leave)
        reply_to_origin(replies, leader, notice, METRIC_RMA_SYNC_PROGRESS, arrival_of(leader, (uint32_t)next));
}

static void judge_epoch(const struct analysis *analysis, struct mail *replies, const struct timeline *leader,
                        const struct lock_epoch *epoch, const struct lock_epoch *holder)
{
    uint32_t origin = analysis->circles.leaders[release_of(epoch)->location];
    const struct window_notice *blocked = NULL;
    if (holder && analysis->circles.leaders[release_of(holder)->location] != origin)
        blocked = find_blocked_call(epoch, holder);
    if (blocked) {
        const struct window_notice *release = release_of(holder);
        reply_to_origin(replies, leader, blocked, METRIC_RMA_SYNC_LOCK,
                        (struct arrival){release->enter, release->leave, release->location, release->call});
    }
    for_each (call, epoch->calls)
        if (*call != blocked && origin != leader->location)
            find_wait_for_progress(replies, leader, *call);
}

void judge_passive_target(struct worker *worker, struct timeline *leader, void *context)
{
    struct window_mail *mail = context;
    struct lock_epoch *epochs = NULL;
    for_each (parcel, mail_inbox(&mail->notices, leader))
        collect_epochs(parcel, &epochs);
    sort_items(epochs, arrlenu(epochs), sizeof *epochs, compare_releases);
    const struct lock_epoch *latest = NULL, *latest_exclusive = NULL;
    for_each (epoch, epochs) {
        if (!epoch->is_released) {
            worker->omissions[OMITTED_UNMATCHED_EPOCH]++;
            continue;
        }
        if (latest && release_of(latest)->window != release_of(epoch)->window)
            latest = latest_exclusive = NULL;
        judge_epoch(worker->analysis, &mail->replies, leader, epoch, epoch->is_exclusive ? latest : latest_exclusive);
        latest = epoch;
        latest_exclusive = epoch->is_exclusive ? epoch : latest_exclusive;
    }
    for_each (epoch, epochs)
        arrfree(epoch->calls);
    arrfree(epochs);
}
