#include "analysis/causes/blame.h"

static struct blame *find_blame(struct blames *blames, uint32_t site_index, struct blame wanted)
{
    uint64_t key = pair_key(site_index, wanted.cause);
    uint32_t index = id_map_get(&blames->by_pair, key);
    if (index == NO_ID) {
        id_map_put(&blames->by_pair, key, index = (uint32_t)arrlenu(blames->all));
        arrput(blames->all, wanted);
    }
    return &blames->all[index];
}

/* One wait, whose ticks are being blamed. */
struct complaint {
    struct blames *blames;
    uint32_t site, site_index;
    uint32_t waiter, call;
    uint8_t metric;
};

static struct complaint open_complaint(const struct worker *worker, const struct timeline *waiter,
                                       const struct wait *wait)
{
    struct blames *blames = &worker->analysis->blames[worker - worker->analysis->workers];
    uint32_t site = waiter->paths[call_path(waiter, wait->call)].global_id;
    uint32_t site_index = id_map_number(&blames->sites, pair_key(wait->metric, site));
    return (struct complaint){blames, site, site_index, waiter->location, wait->call, wait->metric};
}

static void add_ticks(const struct complaint *complaint, uint32_t cause, uint64_t ticks)
{
    if (ticks == 0 || cause == NO_ID || complaint->site == NO_ID)
        return;
    struct blame *blame =
        find_blame(complaint->blames, complaint->site_index, (struct blame){cause, complaint->site, complaint->metric});
    blame->ticks += ticks;
    if (ticks > blame->worst.ticks)
        blame->worst = (struct worst_wait){ticks, complaint->waiter, complaint->call};
}

void add_blame(const struct worker *worker, const struct timeline *causer, const struct claim *claim,
               const struct work_profile *excess_work, double share)
{
    const struct timeline *waiter = timeline_of(worker->analysis, claim->waiter);
    struct complaint complaint = open_complaint(worker, waiter, &waiter->waits[claim->wait]);
    for (size_t i = 0; i < excess_work->count; i++) {
        uint32_t path = excess_work->paths[i];
        add_ticks(&complaint, causer->paths[path].global_id,
                  (uint64_t)(int64_t)(share * (double)excess_work->ticks[path]));
    }
}

void blame_path(const struct worker *worker, const struct timeline *waiter, const struct wait *wait, uint32_t cause,
                uint64_t ticks)
{
    struct complaint complaint = open_complaint(worker, waiter, wait);
    add_ticks(&complaint, cause, ticks);
}

void blames_free(struct analysis *analysis)
{
    for (unsigned i = 0; analysis->blames && i < analysis->worker_count; i++) {
        arrfree(analysis->blames[i].all);
        id_map_free(&analysis->blames[i].sites);
        id_map_free(&analysis->blames[i].by_pair);
    }
    free(analysis->blames);
}
