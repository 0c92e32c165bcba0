#include "analysis/causes/claims.h"

#include "analysis/parallel/pool.h"
#include "base/sorting.h"

struct complaint {
    uint64_t causer_remainder;
    uint32_t wait, causer_call, acquisition;
    uint8_t metric;
    bool is_in_meeting;
};

/* The synchronisations of a location so far, going forwards. */
struct history {
    const struct analysis *analysis;
    const struct timeline *timeline;
    struct id_map partner_indices, circle_indices;
    struct interval *with_partner;
    /* The latest meeting of each circle, in a list from the most recent to the least. */
    struct circle_entry {
        struct interval interval;
        uint32_t circle, older, newer;
    } * with_circle;
    uint32_t newest;
    int64_t *remainders; /* of the claims at one call */
};

static void post_complaints(struct worker *worker, struct timeline *timeline, void *context)
{
    (void)worker;
    for_each (wait, timeline->waits) {
        struct complaint complaint = {wait->is_for_held_lock ? 0 : wait->causer_remainder,
                                      (uint32_t)(wait - timeline->waits),
                                      wait->causer_call,
                                      wait->is_for_held_lock ? (uint32_t)wait->acquisition : NO_ID,
                                      has_cost(wait) ? wait->metric : METRIC_NONE,
                                      wait->is_in_meeting};
        if (has_cost(wait) || !wait->is_in_meeting)
            POST(&((struct ledgers *)context)->mail, timeline, wait->causer, complaint);
    }
}

static void record_partner(struct history *history, uint32_t partner, struct interval interval)
{
    uint32_t index = id_map_get(&history->partner_indices, partner);
    if (index != NO_ID) {
        history->with_partner[index] = interval;
        return;
    }
    id_map_put(&history->partner_indices, partner, (uint32_t)arrlenu(history->with_partner));
    arrput(history->with_partner, interval);
}

static void record_meeting(struct history *history, uint32_t circle, struct interval interval)
{
    uint32_t index = id_map_get(&history->circle_indices, circle);
    if (index == NO_ID) {
        id_map_put(&history->circle_indices, circle, index = (uint32_t)arrlenu(history->with_circle));
        arrput(history->with_circle, ((struct circle_entry){interval, circle, NO_ID, NO_ID}));
    }
    struct circle_entry *entries = history->with_circle, *entry = &entries[index];
    entry->interval = interval;
    if (index == history->newest)
        return;
    if (entry->newer != NO_ID)
        entries[entry->newer].older = entry->older;
    if (entry->older != NO_ID)
        entries[entry->older].newer = entry->newer;
    if (history->newest != NO_ID)
        entries[history->newest].newer = index;
    entry->older = history->newest;
    entry->newer = NO_ID;
    history->newest = index;
}

/* Threads of one rank meet in teams, and ranks meet in communicators. */
static struct interval interval_with(const struct history *history, uint32_t partner)
{
    const struct circles *circles = &history->analysis->circles;
    uint32_t index = id_map_get(&history->partner_indices, partner);
    struct interval latest = index == NO_ID ? (struct interval){0, NO_ID, 0} : history->with_partner[index];
    uint32_t own = history->timeline->location;
    bool is_thread_of_rank = partner != own && circles->leaders[partner] == circles->leaders[own];
    for (index = history->newest; index != NO_ID; index = history->with_circle[index].older) {
        const struct circle_entry *entry = &history->with_circle[index];
        if (latest.opening_call != NO_ID && entry->interval.opening_call < latest.opening_call)
            break;
        const struct circle *circle = &circles->all[entry->circle];
        if (circle->is_mpi ? !is_thread_of_rank && circle_find(circle, circles->leaders[partner]) != NO_ID
                           : is_thread_of_rank && circle_find(circle, partner) != NO_ID)
            return entry->interval;
    }
    return latest;
}

struct claim_place {
    uint32_t call, index;
};

static struct claim_place *receive_claims(struct ledgers *ledgers, const struct timeline *timeline)
{
    struct ledger *ledger = ledger_of(ledgers, timeline->location);
    struct claim_place *places = NULL;
    for_each (parcel, mail_inbox(&ledgers->mail, timeline))
        for_each_letter (struct complaint, complaint, parcel) {
            arrput(places, ((struct claim_place){complaint->causer_call, (uint32_t)arrlenu(ledger->claims)}));
            struct claim claim = {complaint->causer_call,
                                  parcel->from,
                                  complaint->wait,
                                  .interval = {(int64_t)complaint->causer_remainder, complaint->acquisition},
                                  .metric = complaint->metric,
                                  .is_in_meeting = complaint->is_in_meeting};
            arrput(ledger->claims, claim);
        }
    mail_discard(&ledgers->mail, timeline);
    sort_by_first_field(places, arrlenu(places), sizeof *places, arrlenu(timeline->calls));
    return places;
}

/* Only the work under a lock makes others wait for it, and the holder's own wait for that lock. */
static struct interval interval_under_lock(const struct timeline *holder, uint32_t acquisition)
{
    uint32_t first_call = acquisition + (call_kind(holder, acquisition) == KIND_CONDITION);
    size_t first_wait = FIRST_WHERE(i, arrlenu(holder->waits), holder->waits[i].call >= first_call);
    return (struct interval){0, acquisition, (uint32_t)first_wait};
}

/* A call first lets others go on, and then may wait itself. That wait lies in the intervals which the claims open.
 * Until now, a claim's interval has held the causer's remainder, and the acquisition of a lock. */
static void open_claims(struct history *history, struct ledger *ledger, const struct claim_place *places, size_t count,
                        uint32_t wait_index, uint64_t own_waiting)
{
    arrsetlen(history->remainders, count);
    for (size_t i = 0; i < count; i++) {
        struct claim *claim = &ledger->claims[places[i].index];
        history->remainders[i] = claim->interval.opening_ticks;
        uint32_t acquisition = claim->interval.opening_call;
        claim->interval = acquisition == NO_ID ? interval_with(history, claim->waiter)
                                               : interval_under_lock(history->timeline, acquisition);
        claim->end_wait = wait_index;
    }
    for (size_t i = 0; i < count; i++) {
        const struct claim *claim = &ledger->claims[places[i].index];
        int64_t remainder = history->remainders[i];
        if (!claim->is_in_meeting)
            record_partner(history, claim->waiter,
                           (struct interval){remainder - (int64_t)own_waiting, claim->call, wait_index});
    }
}

static void find_intervals(struct worker *worker, struct timeline *timeline, void *context)
{
    struct ledger *ledger = ledger_of(context, timeline->location);
    struct claim_place *places = receive_claims(context, timeline);
    struct history history = {worker->analysis, timeline, .newest = NO_ID};
    size_t place = 0, meeting = 0, wait_count = arrlenu(timeline->waits);
    arrsetlen(ledger->intervals, wait_count);
    arrput(ledger->waiting_before, 0);
    for (uint32_t index = 0; place < arrlenu(places) || index < wait_count;) {
        const struct wait *wait = index < wait_count ? &timeline->waits[index] : NULL;
        uint32_t call =
            (uint32_t)minimum(wait ? wait->call : NO_ID, place < arrlenu(places) ? places[place].call : NO_ID);
        for (; meeting < arrlenu(timeline->meetings) && timeline->meetings[meeting].call < call; meeting++) {
            struct meeting met = timeline->meetings[meeting];
            record_meeting(&history, met.circle, (struct interval){(int64_t)met.remainder, met.call, index});
        }
        wait = wait && wait->call == call ? wait : NULL;
        size_t first = place;
        while (place < arrlenu(places) && places[place].call == call)
            place++;
        /* Waiting for a device is no waiting here, since the device's work stands in for it. */
        uint64_t waiting = wait && wait->metric != METRIC_DEVICE_WAIT ? wait->duration : 0;
        open_claims(&history, ledger, places + first, place - first, index, waiting);
        if (!wait)
            continue;
        if (wait->is_for_held_lock)
            ledger->intervals[index] = (struct interval){0, call, index};
        else if (has_cost(wait))
            ledger->intervals[index] = interval_with(&history, wait->causer);
        arrput(ledger->waiting_before, ledger->waiting_before[index] + waiting);
        index++;
        if (!wait->is_in_meeting)
            record_partner(&history, wait->causer, (struct interval){(int64_t)wait->remainder, call, index});
    }
    arrfree(places);
    arrfree(timeline->meetings);
    arrfree(history.remainders);
    arrfree(history.with_partner);
    arrfree(history.with_circle);
    id_map_free(&history.partner_indices);
    id_map_free(&history.circle_indices);
}

void file_claims(struct ledgers *ledgers)
{
    run_per_location(ledgers->analysis, post_complaints, ledgers);
    mail_deliver(&ledgers->mail);
    run_per_location(ledgers->analysis, find_intervals, ledgers);
}

uint32_t idle_threads(const struct analysis *analysis, struct timeline *timeline)
{
    uint32_t count = 0;
    if (timeline->is_in_team && is_leader(analysis, timeline->location))
        for_each_thread (thread, analysis, timeline)
            count += thread != timeline && thread->is_in_team;
    return count;
}
