/* Lock contention, and the starts and joins of threads. */
#include "analysis/clock/ordering.h"
#include "analysis/parallel/pool.h"
#include "analysis/waits/waits.h"

struct givers {
    struct id_map objects, by_turn;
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

static void hand_over(struct worker *worker, struct timeline *timeline, const struct handover *giver,
                      const struct handover *taker)
{
    if (giver->location == taker->location || taker->is_incidental)
        return;
    bool starts_thread = taker->metric == METRIC_NONE;
    struct moment cause = call_start(giver->location, giver->call, giver->time);
    struct moment effect = (starts_thread ? call_start : call_end)(taker->location, taker->call, taker->time);
    /* A release may be stamped when the lock is already free, so a wrong order says nothing about the clocks. */
    if (!giver->is_incidental)
        (is_lock(taker) ? keep_order : require_order)(worker, timeline, cause, effect);
    if (starts_thread)
        offer_wait(timeline, (struct wait){taker->call, giver->location, giver->call, METRIC_NONE, METRIC_NONE});
    else
        offer_arrival(timeline, taker->call, taker->metric,
                      (struct arrival){giver->time, giver->time, giver->location, giver->call});
}

static void match_in_rank(struct worker *worker, struct timeline *leader, void *context)
{
    (void)context;
    struct givers givers = {0};
    for_each_thread (thread, worker->analysis, leader)
        for_each (handover, thread->operations.handovers)
            if (!handover->is_taker)
                add_giver(&givers, handover);
    for_each_thread (thread, worker->analysis, leader)
        for_each (taker, thread->operations.handovers) {
            if (!taker->is_taker)
                continue;
            uint32_t index = id_map_get(&givers.by_turn, turn_key(&givers, taker));
            bool is_first = is_lock(taker) ? taker->turn <= 1 : taker->metric == METRIC_NONE && thread == leader;
            if (index != NO_ID && givers.all[index])
                hand_over(worker, thread, givers.all[index], taker);
            else if (index != NO_ID || !is_first)
                worker->omissions[OMITTED_UNMATCHED_HANDOVER]++;
        }
    id_map_free(&givers.objects);
    id_map_free(&givers.by_turn);
    arrfree(givers.all);
}

void match_handovers(struct analysis *analysis)
{
    run_per_rank(analysis, match_in_rank, NULL);
}
