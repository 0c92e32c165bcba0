/* Lock contention, and the starts and joins of threads. */
#include "analysis/clock/ordering.h"
#include "analysis/parallel/pool.h"
#include "analysis/waits/waits.h"

/* Successive turns lie side by side, since a map of single ones would miss the cache on every lock call. */
enum { TURNS_PER_BLOCK = 8 };

struct turn {
    const struct handover *giver; /* NULL if there is none, or if two threads claim the turn */
    uint32_t acquisition;         /* the call in which the giver took the lock, or NO_ID */
    bool is_claimed;
};

struct turns {
    struct id_map objects, blocks;
    struct turn *all; /* growable array of blocks */
};

/* Valid until the next call. */
static struct turn *find_turn(struct turns *turns, uint64_t object, uint32_t turn)
{
    uint32_t block =
        id_map_number(&turns->blocks, pair_key(id_map_number(&turns->objects, object), turn / TURNS_PER_BLOCK));
    while (arrlenu(turns->all) < turns->blocks.count * TURNS_PER_BLOCK)
        arrput(turns->all, ((struct turn){.acquisition = NO_ID}));
    return &turns->all[(size_t)block * TURNS_PER_BLOCK + turn % TURNS_PER_BLOCK];
}

/* A nested lock is free after its last release. */
static void add_giver(struct turns *turns, const struct handover *giver)
{
    struct turn *turn = find_turn(turns, giver->object, (uint32_t)giver->turn);
    bool is_undisputed = !turn->is_claimed || (turn->giver && turn->giver->location == giver->location);
    turn->giver = is_undisputed ? giver : NULL;
    turn->is_claimed = true;
}

static bool is_lock(const struct handover *handover)
{
    return handover->metric != METRIC_NONE && handover->metric != METRIC_THREAD_JOIN_WAIT;
}

/* A nested lock is held from its first acquisition. Its release has the next turn. */
static void add_acquisition(struct turns *turns, const struct handover *taker)
{
    struct turn *turn = find_turn(turns, taker->object, (uint32_t)taker->turn + 1);
    if (turn->acquisition == NO_ID)
        turn->acquisition = taker->call;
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
    struct turns turns = {0};
    for_each_thread (thread, worker->analysis, leader)
        for_each (handover, thread->operations.handovers)
            if (!handover->is_taker)
                add_giver(&turns, handover);
            else if (is_lock(handover))
                add_acquisition(&turns, handover);
    for_each_thread (thread, worker->analysis, leader)
        for_each (taker, thread->operations.handovers) {
            if (!taker->is_taker)
                continue;
            const struct turn *turn = find_turn(&turns, taker->object, (uint32_t)taker->turn);
            bool is_first = is_lock(taker) ? taker->turn <= 1 : taker->metric == METRIC_NONE && thread == leader;
            if (turn->giver)
                hand_over(worker, thread, turn->giver, taker, turn->acquisition);
            else if (turn->is_claimed || !is_first)
                worker->omissions[OMITTED_UNMATCHED_HANDOVER]++;
        }
    id_map_free(&turns.objects);
    id_map_free(&turns.blocks);
    arrfree(turns.all);
}

void match_handovers(struct analysis *analysis)
{
    run_per_rank(analysis, match_in_rank, NULL);
}
