/* Passes cost from each wait back to the waits in its causer's interval. A wait can pass on its own only when all that
 * claim it have done so; the tree over a location's waits counts, in each node, what is still to come. */
#include <string.h>

#include "analysis/causes/claims.h"
#include "analysis/parallel/exchange.h"
#include "analysis/parallel/pool.h"
#include "transport/reduction.h"

#define RELEASED UINT32_MAX

struct cost_tree {
    struct node {
        uint32_t pending; /* claims on it, and its parent; or RELEASED */
        uint32_t first_rate;
    } * nodes;
    uint32_t free_rate;
};

struct wait_reference {
    uint32_t location, wait;
};

struct propagation {
    struct ledgers *ledgers;
    struct cost_tree *trees;
    struct wait_reference *ready; /* growable array */
    struct exchange exchange;
};

/* Followed by `count` rates. */
struct transmission {
    uint32_t location, claim;
    uint64_t count;
};

/* One location's part, at hand. */
struct site {
    struct propagation *propagation;
    struct timeline *timeline;
    struct ledger *ledger;
    struct cost_tree *tree;
    size_t wait_count;
};

static struct site site_of(struct propagation *propagation, uint32_t location)
{
    struct timeline *timeline = timeline_of(propagation->ledgers->analysis, location);
    return (struct site){propagation, timeline, ledger_of(propagation->ledgers, location),
                         &propagation->trees[location - propagation->ledgers->analysis->first],
                         arrlenu(timeline->waits)};
}

static uint64_t to_fixed_point(double value)
{
    return value < 0x1p63 ? (uint64_t)(int64_t)(value + 0.5) : INT64_MAX;
}

static void add_rate(const struct site *site, size_t node, uint32_t kind, uint64_t value)
{
    struct node *target = &site->tree->nodes[node];
    if (value == 0 || target->pending == RELEASED)
        return;
    for (uint32_t at = target->first_rate; at; at = site->ledger->rates[at].next)
        if (site->ledger->rates[at].kind == kind) {
            site->ledger->rates[at].value = minimum(site->ledger->rates[at].value + value, INT64_MAX);
            return;
        }
    uint32_t fresh = site->tree->free_rate;
    if (fresh)
        site->tree->free_rate = site->ledger->rates[fresh].next;
    else
        fresh = (uint32_t)arraddnindex(site->ledger->rates, 1);
    site->ledger->rates[fresh] = (struct rate){value, kind, target->first_rate};
    target->first_rate = fresh;
}

static void release_wait(const struct site *site, size_t wait)
{
    struct node *leaf = &site->tree->nodes[site->wait_count + wait];
    leaf->pending = RELEASED;
    site->ledger->first_rate[wait] = leaf->first_rate;
    if (site->ledger->claim_of_wait[wait] != NO_ID)
        arrput(site->propagation->ready, ((struct wait_reference){site->timeline->location, (uint32_t)wait}));
}

/* Recurses no deeper than the tree is high. */
static void count_down(const struct site *site, size_t node)
{
    struct node *nodes = site->tree->nodes;
    if (nodes[node].pending == RELEASED || --nodes[node].pending > 0)
        return;
    if (node >= site->wait_count) {
        release_wait(site, node - site->wait_count);
        return;
    }
    for (uint32_t at = nodes[node].first_rate; at;) {
        struct rate rate = site->ledger->rates[at];
        site->ledger->rates[at].next = site->tree->free_rate;
        site->tree->free_rate = at;
        add_rate(site, 2 * node, rate.kind, rate.value);
        add_rate(site, 2 * node + 1, rate.kind, rate.value);
        at = rate.next;
    }
    count_down(site, 2 * node);
    count_down(site, 2 * node + 1);
}

static void pass_to_claim(struct propagation *propagation, struct transmission transmission, const struct rate *rates)
{
    struct site site = site_of(propagation, transmission.location);
    const struct claim *claim = &site.ledger->claims[transmission.claim];
    struct cover cover = cover_of(claim, site.wait_count);
    for (size_t node; (node = next_covering_node(&cover));) {
        for (size_t i = 0; i < transmission.count; i++)
            add_rate(&site, node, rates[i].kind, to_fixed_point((double)(int64_t)rates[i].value * claim->scale));
        add_rate(&site, node, delay_kind_of(claim->metric), to_fixed_point(claim_share(claim) * RATE_UNIT));
        count_down(&site, node);
    }
}

static void pass_on_ready_waits(struct propagation *propagation)
{
    const struct analysis *analysis = propagation->ledgers->analysis;
    while (arrlen(propagation->ready) > 0) {
        struct wait_reference ready = arrpop(propagation->ready);
        struct site site = site_of(propagation, ready.location);
        struct transmission transmission = {site.timeline->waits[ready.wait].causer,
                                            site.ledger->claim_of_wait[ready.wait], 0};
        struct rate rates[DELAY_KIND_COUNT];
        for (uint32_t at = site.ledger->first_rate[ready.wait]; at; at = site.ledger->rates[at].next)
            rates[transmission.count++] = site.ledger->rates[at];
        if (is_local(analysis, transmission.location)) {
            pass_to_claim(propagation, transmission, rates);
            continue;
        }
        size_t size = transmission.count * sizeof *rates;
        void *bytes =
            exchange_add(&propagation->exchange, owner_of(analysis, transmission.location), sizeof transmission + size);
        memcpy(mempcpy(bytes, &transmission, sizeof transmission), rates, size);
    }
}

static void pass_until_quiet(struct propagation *propagation)
{
    for (;;) {
        pass_on_ready_waits(propagation);
        if (transport_total(propagation->exchange.transport, arrlenu(propagation->exchange.outgoing)) == 0)
            return;
        exchange_run(&propagation->exchange);
        for_each (shipment, propagation->exchange.incoming)
            for (const char *at = shipment->bytes; at < (const char *)shipment->bytes + shipment->size;) {
                const struct transmission *transmission = (const void *)at;
                pass_to_claim(propagation, *transmission, (const struct rate *)(transmission + 1));
                at += sizeof *transmission + transmission->count * sizeof(struct rate);
            }
    }
}

static bool passes_cost_on(const struct ledger *ledger, const struct claim *claim)
{
    return claim->metric != METRIC_NONE &&
           ledger->waiting_before[claim->end_wait] > ledger->waiting_before[claim->interval.first_wait];
}

static void plant_tree(struct worker *worker, struct timeline *timeline, void *context)
{
    struct site site = site_of(context, timeline->location);
    if (site.wait_count == 0)
        return;
    struct node *nodes = site.tree->nodes = allocate(2 * site.wait_count, sizeof *nodes);
    arrput(site.ledger->rates, (struct rate){0});
    memset(arraddnptr(site.ledger->first_rate, site.wait_count), 0, site.wait_count * sizeof *site.ledger->first_rate);
    for (size_t node = 1; node < 2 * site.wait_count; node++)
        nodes[node].pending = 1;
    for_each (claim, site.ledger->claims) {
        struct cover cover = cover_of(claim, site.wait_count);
        for (size_t node; passes_cost_on(site.ledger, claim) && (node = next_covering_node(&cover));)
            nodes[node].pending++;
    }
    /* While a master waits outside parallel regions, so do its workers. */
    uint32_t idle = idle_threads(worker->analysis, timeline);
    for (size_t i = 0; i < site.wait_count && idle > 0; i++)
        if (!timeline->paths[call_path(timeline, timeline->waits[i].call)].is_parallel)
            add_rate(&site, site.wait_count + i, DELAY_OMP_IDLE, to_fixed_point(idle * RATE_UNIT));
}

/* Waits can depend on each other in a circle only through one whose causer came no sooner than it ended, as happens
 * with wrong clocks. Those go on with the cost that they have so far. */
static void break_cycles(struct propagation *propagation)
{
    for_each_timeline (timeline, propagation->ledgers->analysis) {
        struct site site = site_of(propagation, timeline->location);
        for (size_t i = 0; i < site.wait_count; i++)
            if (site.tree->nodes[site.wait_count + i].pending != RELEASED && timeline->waits[i].is_cut_short)
                release_wait(&site, i);
    }
}

void pass_costs_back(struct ledgers *ledgers)
{
    struct analysis *analysis = ledgers->analysis;
    struct propagation propagation = {ledgers, allocate(analysis->count, sizeof *propagation.trees),
                                      .exchange = {analysis->transport}};
    run_per_location(analysis, plant_tree, &propagation);
    for_each_timeline (timeline, analysis) {
        struct site site = site_of(&propagation, timeline->location);
        if (site.wait_count > 0)
            count_down(&site, 1);
    }
    pass_until_quiet(&propagation);
    break_cycles(&propagation);
    pass_until_quiet(&propagation);

    for (uint32_t i = 0; i < analysis->count; i++)
        free(propagation.trees[i].nodes);
    free(propagation.trees);
    arrfree(propagation.ready);
    exchange_free(&propagation.exchange);
}
