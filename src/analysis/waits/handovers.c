/* Lock contention, and the starts and joins of threads. */
#include "analysis/clock/ordering.h"
#include "analysis/parallel/pool.h"
#include "analysis/waits/waits.h"

struct givers {
    struct id_map objects, by_turn;
    struct id_map acquisitions;  /* by turn: the call in which the giver took the lock */
    const struct handover **all; /* NULL where two threads claim the same turn */
};

static uint64_t turn_key(struct givers *givers, const struct handover *handover)
{
    uint32_t object = id_map_get(&givers->objects, handover->object);
    if (object == NO_ID)
        id_map_put(&givers->objects, handover->object, object = (uint32_t)givers->objects.count);
    return pair_key(object, (uint32_t)handover->turn);
}

/* A nested lock is free after its last release. */
static void add_giver(struct givers *givers, const struct handover *giver)
{
    uint64_t key = turn_key(givers, giver);
    uint32_t index = id_map_get(&givers->by_turn, key);
    if (index == NO_ID) {
        id_map_put(&givers->by_turn, key, (uint32_t)arrlenu(givers->all));
        arrput(givers->all, giver);
    } else if (givers->all[index]) {
        givers->all[index] = givers->all[index]->location == giver->location ? giver : NULL;
    }
}

static bool is_lock(const struct handover *handover)
{
    return handover->metric != METRIC_NONE && handover->metric != METRIC_THREAD_JOIN_WAIT;
}

/* A nested lock is held from its first acquisition. The key is that of the release, which has the next turn. */
static void add_acquisition(struct givers *givers, const struct handover *taker)
{
    uint64_t key = turn_key(givers, &(struct handover){taker->object, taker->turn + 1});
    if (id_map_get(&givers->acquisitions, key) == NO_ID)
        id_map_put(&givers->acquisitions, key, taker->call);
}

static void hand_over(struct worker *worker, struct timeline *timeline, const struct handover *giver,
                      const struct handover *taker, uint32_t acquisition)
{
    if (giver->location == taker->location || taker->is_incidental)
        return;
    bool starts_thread = taker->metric == METRIC_NONE;
    struct moment cause = call_start(giver->location, giver->call, giver->time);
    struct moment effect = (starts_thread ? call_start : call_end)(taker->location, taker->call, taker->time);
    /* A release may be stamped when the lock is already free, so a wrong order says nothing about the clocks. */
    if (!giver->is_incidental)
        (is_lock(taker) ? keep_order : require_order)(worker, timeline, cause, effect);
    if (starts_thread) {
        offer_wait(timeline, (struct wait){taker->call, giver->location, giver->call, METRIC_NONE, METRIC_NONE});
        return;
    }
    struct wait *wait = offer_arrival(timeline, taker->call, taker->metric,
                                      (struct arrival){giver->time, giver->time, giver->location, giver->call});
    /* A condition is mostly waited for because of work outside its mutex. */
    if (wait && acquisition < giver->call && call_kind(timeline, taker->call) != KIND_CONDITION) {
        wait->is_for_held_lock = true;
        wait->acquisition = acquisition;
    }
}

static void match_in_rank(struct worker *worker, struct timeline *leader, void *context)
{
    (void)context;
    struct givers givers = {0};
    for_each_thread (thread, worker->analysis, leader)
        for_each (handover, thread->operations.handovers)
            if (!handover->is_taker)
                add_giver(&givers, handover);
            else if (is_lock(handover))
                add_acquisition(&givers, handover);
    for_each_thread (thread, worker->analysis, leader)
        for_each (taker, thread->operations.handovers) {
            if (!taker->is_taker)
                continue;
            uint64_t key = turn_key(&givers, taker);
            uint32_t index = id_map_get(&givers.by_turn, key);
            bool is_first = is_lock(taker) ? taker->turn <= 1 : taker->metric == METRIC_NONE && thread == leader;
            if (index != NO_ID && givers.all[index])
                hand_over(worker, thread, givers.all[index], taker, id_map_get(&givers.acquisitions, key));
            else if (index != NO_ID || !is_first)
                worker->omissions[OMITTED_UNMATCHED_HANDOVER]++;
        }
    id_map_free(&givers.objects);
    id_map_free(&givers.by_turn);
    id_map_free(&givers.acquisitions);
    arrfree(givers.all);
}

void match_handovers(struct analysis *analysis)
{
    run_per_rank(analysis, match_in_rank, NULL);
}
