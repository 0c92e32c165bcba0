/* Delay costs. Each waiter posts its work since the last synchronisation to the causer, which charges the wait to the
 * call paths on which it did more. That is done once for the waits themselves, and once more for the cost that later
 * waits have passed back to them. */
#include <string.h>

#include "analysis/causes/blame.h"
#include "analysis/causes/causes.h"
#include "analysis/causes/stand_ins.h"
#include "analysis/causes/work_profile.h"
#include "analysis/parallel/pool.h"
#include "base/sorting.h"
#include "transport/reduction.h"

/* Waves bound the mail that is under way. */
enum { WAITS_PER_WAVE = 1 << 14, MAX_WAVES = 64 };

/* Followed by the waiter's work on each global path, then by the wait's rate for each kind. */
struct statement {
    uint64_t duration;
    uint32_t wait, path_count, rate_count, padding;
};

struct entry {
    uint32_t key;
    uint64_t value;
} __attribute__((packed, aligned(4)));

/* For a wait whose causer had waited too. */
struct acknowledgement {
    double indirect;
    uint32_t wait, claim;
};

struct scratch {
    struct work_profile profile;
    int64_t *waiter_ticks; /* by global path */
    char padding[64];
};

struct charging {
    struct ledgers ledgers;
    struct mail acknowledgements;
    struct scratch *scratches; /* by worker */
    uint32_t wave, wave_count;
    bool is_long_term;
};

static struct scratch *scratch_of(const struct charging *charging, const struct worker *worker)
{
    return &charging->scratches[worker - worker->analysis->workers];
}

static size_t statement_size(const struct statement *statement)
{
    size_t entry_count = statement->path_count + statement->rate_count;
    return sizeof *statement + (entry_count + entry_count % 2) * sizeof(struct entry);
}

static void post_statement(struct charging *charging, struct work_profile *profile, struct timeline *timeline,
                           uint32_t index)
{
    struct ledger *ledger = ledger_of(&charging->ledgers, timeline->location);
    const struct wait *wait = &timeline->waits[index];
    measure_work(profile, timeline, &ledger->checkpoints, &ledger->intervals[index], wait->call);
    struct statement header = {wait->duration, index, (uint32_t)profile->count};
    uint32_t first_rate = charging->is_long_term ? ledger->first_rate[index] : 0;
    for (uint32_t rate = first_rate; rate; rate = ledger->rates[rate].next)
        header.rate_count++;
    struct statement *statement = mail_post(&charging->ledgers.mail, timeline, wait->causer, statement_size(&header));
    *statement = header;
    struct entry *entry = (struct entry *)(statement + 1);
    for (size_t i = 0; i < profile->count; i++)
        *entry++ =
            (struct entry){timeline->paths[profile->paths[i]].global_id, (uint64_t)profile->ticks[profile->paths[i]]};
    for (uint32_t rate = first_rate; rate; rate = ledger->rates[rate].next)
        *entry++ = (struct entry){ledger->rates[rate].kind, ledger->rates[rate].value};
}

static void post_statements(struct worker *worker, struct timeline *timeline, void *context)
{
    struct charging *charging = context;
    const struct ledger *ledger = ledger_of(&charging->ledgers, timeline->location);
    uint64_t count = arrlenu(timeline->waits);
    for (uint64_t i = count * charging->wave / charging->wave_count;
         i < count * (charging->wave + 1) / charging->wave_count; i++)
        if ((!charging->is_long_term || ledger->first_rate[i]) && has_cost(&timeline->waits[i]))
            post_statement(charging, &scratch_of(charging, worker)->profile, timeline, (uint32_t)i);
}

/* Leaves in the causer's profile what it has more than the waiter's, and returns the sum of that. */
static uint64_t subtract_waiter(struct scratch *scratch, const struct timeline *timeline,
                                const struct statement *statement)
{
    const struct entry *entries = (const struct entry *)(statement + 1);
    struct work_profile *profile = &scratch->profile;
    /* A path that the result leaves out has the id -1, which wraps to the first place. Stand-ins from several streams
     * can have the same id. */
    for (uint32_t i = 0; i < statement->path_count; i++)
        scratch->waiter_ticks[entries[i].key + 1] += (int64_t)entries[i].value;
    uint64_t total = 0;
    for (size_t i = 0; i < profile->count; i++) {
        int64_t *ticks = &profile->ticks[profile->paths[i]];
        int64_t *waiter_ticks = &scratch->waiter_ticks[timeline->paths[profile->paths[i]].global_id + 1];
        int64_t common = *ticks < *waiter_ticks ? *ticks : *waiter_ticks;
        *ticks -= common;
        *waiter_ticks -= common;
        total += (uint64_t)*ticks;
    }
    for (uint32_t i = 0; i < statement->path_count; i++)
        scratch->waiter_ticks[entries[i].key + 1] = 0;
    return total;
}

static void charge(struct timeline *timeline, enum analysis_metric metric, const struct work_profile *profile,
                   double factor)
{
    double *row = find_row(timeline, metric);
    if (unlikely(arrlenu(row) < arrlenu(timeline->paths)))
        row = make_row(timeline, metric, (uint32_t)arrlenu(timeline->paths) - 1);
    for (size_t i = 0; i < profile->count; i++)
        row[profile->paths[i]] += factor * (double)profile->ticks[profile->paths[i]];
}

static void settle_claim(struct charging *charging, const struct worker *worker, struct timeline *timeline,
                         struct claim *claim, const struct statement *statement)
{
    struct ledger *ledger = ledger_of(&charging->ledgers, timeline->location);
    struct scratch *scratch = scratch_of(charging, worker);
    measure_work(&scratch->profile, timeline, &ledger->checkpoints, &claim->interval, claim->call);
    uint64_t excess_work = subtract_waiter(scratch, timeline, statement);
    if (charging->is_long_term) {
        const struct entry *rates = (const struct entry *)(statement + 1) + statement->path_count;
        for (uint32_t i = 0; i < statement->rate_count; i++)
            charge(timeline, long_term_cost(rates[i].key), &scratch->profile,
                   (double)rates[i].value / RATE_UNIT * claim->scale);
        return;
    }
    uint64_t waiting = ledger->waiting_before[claim->end_wait] - ledger->waiting_before[claim->interval.first_wait];
    if (excess_work + waiting == 0)
        return;
    claim->scale = (double)statement->duration / (double)(excess_work + waiting);
    charge(timeline, short_term_cost(delay_kind_of(claim->metric)), &scratch->profile, claim_share(claim));
    if (worker->analysis->blames)
        add_blame(worker, timeline, claim, &scratch->profile, claim_share(claim));
    if (waiting > 0) {
        struct acknowledgement acknowledgement = {claim_share(claim) * (double)waiting, claim->wait,
                                                  (uint32_t)(claim - ledger->claims)};
        POST(&charging->acknowledgements, timeline, claim->waiter, acknowledgement);
    }
}

static void settle_claims(struct worker *worker, struct timeline *timeline, void *context)
{
    struct charging *charging = context;
    struct claim *claims = ledger_of(&charging->ledgers, timeline->location)->claims;
    for_each (parcel, mail_inbox(&charging->ledgers.mail, timeline)) {
        uint64_t first = pair_key(parcel->from, ((const struct statement *)parcel->bytes)->wait);
        struct claim *claim =
            claims + FIRST_WHERE(i, arrlenu(claims), pair_key(claims[i].waiter, claims[i].wait) >= first);
        for (const char *at = parcel->bytes; at < parcel->bytes + arrlen(parcel->bytes);
             at += statement_size((const void *)at)) {
            const struct statement *statement = (const void *)at;
            while (claim->wait != statement->wait)
                claim++;
            settle_claim(charging, worker, timeline, claim, statement);
        }
    }
    mail_discard(&charging->ledgers.mail, timeline);
}

static void charge_in_waves(struct charging *charging)
{
    struct analysis *analysis = charging->ledgers.analysis;
    for (charging->wave = 0; charging->wave < charging->wave_count; charging->wave++) {
        run_per_location(analysis, post_statements, charging);
        mail_deliver(&charging->ledgers.mail);
        run_per_location(analysis, settle_claims, charging);
    }
}

static void read_acknowledgements(struct worker *worker, struct timeline *timeline, void *context)
{
    (void)worker;
    struct charging *charging = context;
    struct ledger *ledger = ledger_of(&charging->ledgers, timeline->location);
    for (size_t i = 0; i < arrlenu(timeline->waits); i++)
        arrput(ledger->claim_of_wait, NO_ID);
    for_each (parcel, mail_inbox(&charging->acknowledgements, timeline))
        for_each_letter (struct acknowledgement, acknowledgement, parcel) {
            const struct wait *wait = &timeline->waits[acknowledgement->wait];
            ledger->claim_of_wait[acknowledgement->wait] = acknowledgement->claim;
            if (wait->metric == METRIC_LATE_SENDER || wait->metric == METRIC_LATE_RECEIVER)
                add_value(timeline,
                          wait->metric == METRIC_LATE_SENDER ? METRIC_INDIRECT_LATE_SENDER
                                                             : METRIC_INDIRECT_LATE_RECEIVER,
                          call_path(timeline, wait->call), acknowledgement->indirect);
        }
    mail_discard(&charging->acknowledgements, timeline);
}

/* A wait propagates by the largest share with which a late sender or receiver claims it. */
static void find_propagating_waits(struct worker *worker, struct timeline *timeline, void *context)
{
    (void)worker;
    size_t count = arrlenu(timeline->waits);
    double *shares = allocate(2 * count, sizeof *shares);
    for_each (claim, ledger_of(context, timeline->location)->claims) {
        if (claim->metric != METRIC_LATE_SENDER && claim->metric != METRIC_LATE_RECEIVER)
            continue;
        struct cover cover = cover_of(claim, count);
        for (size_t node; (node = next_covering_node(&cover));)
            if (claim_share(claim) > shares[node])
                shares[node] = claim_share(claim);
    }
    for (size_t node = 2; node < 2 * count; node++)
        if (shares[node / 2] > shares[node])
            shares[node] = shares[node / 2];
    for (size_t i = 0; i < count; i++) {
        const struct wait *wait = &timeline->waits[i];
        if (shares[count + i] > 0 && (wait->metric == METRIC_LATE_SENDER || wait->metric == METRIC_LATE_RECEIVER))
            add_value(timeline,
                      wait->metric == METRIC_LATE_SENDER ? METRIC_PROPAGATING_LATE_SENDER
                                                         : METRIC_PROPAGATING_LATE_RECEIVER,
                      call_path(timeline, wait->call), shares[count + i] * (double)wait->duration);
    }
    free(shares);
}

static void charge_idle_threads(struct worker *worker, struct timeline *timeline, void *context)
{
    (void)context;
    uint32_t idle = idle_threads(worker->analysis, timeline);
    if (idle == 0)
        return;
    double *costs = make_row(timeline, short_term_cost(DELAY_OMP_IDLE), (uint32_t)arrlenu(timeline->paths) - 1);
    sum_slices(timeline, costs);
    if (timeline->stand_ins)
        sum_slices(&timeline->stand_ins->work, costs);
    for (size_t path = 0; path < arrlenu(timeline->paths); path++)
        costs[path] *= timeline->paths[path].is_parallel ? 0 : idle;
}

static void free_ledgers(struct ledgers *ledgers)
{
    for (struct ledger *ledger = ledgers->all; ledger < ledgers->all + ledgers->analysis->count; ledger++) {
        arrfree(ledger->intervals);
        arrfree(ledger->waiting_before);
        arrfree(ledger->claim_of_wait);
        arrfree(ledger->first_rate);
        arrfree(ledger->rates);
        arrfree(ledger->claims);
        free(ledger->checkpoints.ticks);
    }
    free(ledgers->all);
    mail_close(&ledgers->mail);
}

void find_root_causes(struct analysis *analysis)
{
    uint64_t total = 0;
    for_each_timeline (timeline, analysis)
        total += arrlenu(timeline->waits);
    struct charging charging = {{analysis, allocate(analysis->count, sizeof(struct ledger)), mail_open(analysis)},
                                mail_open(analysis),
                                allocate(analysis->worker_count, sizeof *charging.scratches)};
    /* Each wave visits every location, so there are no more waves than a location has waits. */
    total = transport_total(analysis->transport, total);
    charging.wave_count =
        1 + (uint32_t)minimum(total / maximum(WAITS_PER_WAVE, 2 * arrlenu(analysis->trace.definitions.locations)),
                              MAX_WAVES - 1);
    for (unsigned i = 0; i < analysis->worker_count; i++)
        charging.scratches[i].waiter_ticks = allocate(arrlenu(analysis->tree.paths) + 1, sizeof(int64_t));

    file_claims(&charging.ledgers);
    charge_in_waves(&charging);
    mail_deliver(&charging.acknowledgements);
    run_per_location(analysis, read_acknowledgements, &charging);
    run_per_location(analysis, find_propagating_waits, &charging.ledgers);
    run_per_location(analysis, charge_idle_threads, NULL);
    pass_costs_back(&charging.ledgers);
    charging.is_long_term = true;
    charge_in_waves(&charging);
    dismiss_stand_ins(analysis);

    for (unsigned i = 0; i < analysis->worker_count; i++) {
        work_profile_free(&charging.scratches[i].profile);
        free(charging.scratches[i].waiter_ticks);
    }
    free(charging.scratches);
    mail_close(&charging.acknowledgements);
    free_ledgers(&charging.ledgers);
}
