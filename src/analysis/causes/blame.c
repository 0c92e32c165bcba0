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

void add_blame(const struct worker *worker, const struct timeline *causer, const struct claim *claim,
               const struct work_profile *excess_work, double share)
{
    const struct analysis *analysis = worker->analysis;
    struct blames *blames = &analysis->blames[worker - analysis->workers];
    const struct timeline *waiter = timeline_of(analysis, claim->waiter);
    uint32_t call = waiter->waits[claim->wait].call, site = waiter->paths[call_path(waiter, call)].global_id;
    uint32_t site_index = id_map_get(&blames->sites, pair_key(claim->metric, site));
    if (site_index == NO_ID)
        id_map_put(&blames->sites, pair_key(claim->metric, site), site_index = (uint32_t)blames->sites.count);
    for (size_t i = 0; i < excess_work->count && site != NO_ID; i++) {
        uint32_t path = excess_work->paths[i], cause = causer->paths[path].global_id;
        uint64_t ticks = (uint64_t)(int64_t)(share * (double)excess_work->ticks[path]);
        if (ticks == 0 || cause == NO_ID)
            continue;
        struct blame *blame = find_blame(blames, site_index, (struct blame){cause, site, claim->metric});
        blame->ticks += ticks;
        if (ticks > blame->worst.ticks)
            blame->worst = (struct worst_wait){ticks, claim->waiter, call};
    }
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
