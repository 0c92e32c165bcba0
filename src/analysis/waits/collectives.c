/* Matches collective operations: each member posts its part to one that coordinates the operation, and hears back. */
#include "analysis/parallel/pool.h"
#include "analysis/waits/collective_instance.h"
#include "analysis/waits/waits.h"
#include "base/sorting.h"
#include "transport/reduction.h"

/* Successive operations share a coordinator, to fill the parcels. Waves bound the mail that is under way. */
enum { OPERATIONS_PER_BLOCK = 16, CONTRIBUTIONS_PER_WAVE = 1 << 14, MAX_WAVES = 256 };

struct matching {
    struct mail contributions, verdicts;
    uint32_t wave, wave_count;
    bool *is_derivation_unsure; /* by circle */
    struct schedule {
        struct scheduled {
            uint32_t wave, index;
        } * collectives; /* growable array, by wave */
        size_t next;
    } * schedules; /* by local location */
};

struct keyed_contribution {
    uint32_t operation;
    const struct contribution *contribution;
};

uint32_t circle_of_sequence(const struct analysis *analysis, enum sequence sequence, uint32_t scope)
{
    if (sequence == SEQUENCE_INIT || sequence == SEQUENCE_FINALIZE)
        return WORLD_CIRCLE;
    if (sequence == SEQUENCE_UNKNOWN)
        return NO_ID;
    return analysis->circles
        .of_communicator[sequence == SEQUENCE_WINDOW ? analysis->trace.window_communicators[scope] : scope];
}

/* A rank that is left out of a new communicator does not say which one it was split from. The ranks of any circle
 * that it is in may then be out of step. */
static bool *find_unsure_derivations(const struct analysis *analysis)
{
    size_t location_count = arrlenu(analysis->trace.definitions.locations);
    bool *is_anonymous = allocate(location_count, sizeof *is_anonymous);
    for_each_timeline (timeline, analysis)
        is_anonymous[timeline->location] = timeline->has_anonymous_creation;
    transport_combine(analysis->transport, is_anonymous, location_count, unite_bits);
    bool *is_unsure = allocate(arrlenu(analysis->circles.all), sizeof *is_unsure);
    for_each (circle, analysis->circles.all)
        for_each (member, circle->by_location)
            is_unsure[circle - analysis->circles.all] |= is_anonymous[*member >> 32];
    free(is_anonymous);
    return is_unsure;
}

static int compare_begins(const void *left, const void *right)
{
    const struct collective *a = *(struct collective *const *)left, *b = *(struct collective *const *)right;
    return COMPARE(a->begin, b->begin) ?: COMPARE(a->completion.location, b->completion.location) ?: COMPARE(a->call, b->call) ?: COMPARE(a, b);
}

static void number_collectives(struct worker *worker, struct timeline *leader, void *context)
{
    const struct matching *matching = context;
    struct collective **all = NULL;
    size_t active_threads = 0;
    for_each_thread (thread, worker->analysis, leader) {
        active_threads += arrlen(thread->operations.collectives) > 0;
        for_each (collective, thread->operations.collectives)
            arrput(all, collective);
    }
    if (active_threads > 1)
        sort_items(all, arrlenu(all), sizeof *all, compare_begins);
    struct id_map totals = {0};
    for_each (entry, all) {
        struct collective *collective = *entry;
        if (collective->sequence == SEQUENCE_DERIVATION &&
            matching->is_derivation_unsure[worker->analysis->circles.of_communicator[collective->scope]]) {
            collective->sequence = SEQUENCE_FOUNDING;
            collective->scope = collective->root;
        }
        uint64_t key = pair_key(collective->sequence, collective->scope);
        uint32_t before = id_map_get(&totals, key);
        collective->number = before == NO_ID ? 0 : before;
        id_map_put(&totals, key, collective->number + 1);
    }
    for_each (entry, all)
        (*entry)->total = id_map_get(&totals, pair_key((*entry)->sequence, (*entry)->scope));
    id_map_free(&totals);
    arrfree(all);
}

static struct contribution make_contribution(const struct analysis *analysis, const struct timeline *timeline,
                                             const struct collective *collective, const struct circle *circle,
                                             uint32_t member)
{
    const struct timeline *leader = timeline_of(analysis, analysis->circles.leaders[timeline->location]);
    uint64_t doubt_time =
        collective->sequence == SEQUENCE_NONBLOCKING ? minimum(leader->gap_time, leader->blind_time) : leader->gap_time;
    bool is_inter = circle->first_group_size < arrlenu(circle->members);
    uint32_t path = call_path(timeline, collective->call);
    return (struct contribution){collective->begin,
                                 collective->end,
                                 timeline->location,
                                 collective->call,
                                 timeline->paths[path].global_id,
                                 collective->completion,
                                 collective->scope,
                                 collective->number,
                                 collective->total,
                                 member,
                                 collective->sequence,
                                 collective->operation,
                                 collective->sends,
                                 collective->receives,
                                 .is_root = is_inter ? collective->root == ROOT_SELF
                                                     : circle_peer(&analysis->circles, circle, leader->location,
                                                                   collective->root) == leader->location,
                                 .is_among_neighbors = timeline->paths[path].kind == KIND_NEIGHBOR_COLLECTIVE,
                                 .is_restarted = timeline->paths[path].kind == KIND_START,
                                 .follows_gap = collective->begin >= doubt_time,
                                 .may_lack_others = leader->ends_early || doubt_time != NEVER};
}

static void schedule_waves(struct worker *worker, struct timeline *timeline, void *context)
{
    const struct matching *matching = context;
    struct schedule *schedule = &matching->schedules[timeline - worker->analysis->timelines];
    size_t count = arrlenu(timeline->operations.collectives);
    arrsetlen(schedule->collectives, count);
    for (uint32_t i = 0; i < count; i++)
        schedule->collectives[i] = (struct scheduled){
            timeline->operations.collectives[i].number / OPERATIONS_PER_BLOCK % matching->wave_count, i};
    sort_by_first_field(schedule->collectives, count, sizeof *schedule->collectives, matching->wave_count);
}

static void post_contributions(struct worker *worker, struct timeline *timeline, void *context)
{
    struct matching *matching = context;
    const struct analysis *analysis = worker->analysis;
    uint32_t known_circle = NO_ID, member = NO_ID;
    struct schedule *schedule = &matching->schedules[timeline - analysis->timelines];
    while (schedule->next < arrlenu(schedule->collectives) &&
           schedule->collectives[schedule->next].wave == matching->wave) {
        const struct collective *collective =
            &timeline->operations.collectives[schedule->collectives[schedule->next++].index];
        uint32_t block = collective->number / OPERATIONS_PER_BLOCK;
        uint32_t circle_id = circle_of_sequence(analysis, collective->sequence, collective->scope);
        if (circle_id == NO_ID || arrlen(analysis->circles.all[circle_id].members) < 2)
            continue;
        const struct circle *circle = &analysis->circles.all[circle_id];
        if (circle_id != known_circle)
            member = circle_find(circle, analysis->circles.leaders[timeline->location]);
        known_circle = circle_id;
        size_t known_members = arrlenu(circle->by_location);
        if (member == NO_ID || known_members == 0) {
            worker->omissions[OMITTED_UNDEFINED_REFERENCE]++;
            continue;
        }
        size_t choice = (block / matching->wave_count + collective->scope) % known_members;
        POST(&matching->contributions, timeline, (uint32_t)(circle->by_location[choice] >> 32),
             make_contribution(analysis, timeline, collective, circle, member));
    }
}

static int compare_members(const void *left, const void *right)
{
    return COMPARE((*(const struct contribution *const *)left)->member,
                   (*(const struct contribution *const *)right)->member);
}

static void coordinate(struct worker *worker, struct timeline *timeline, void *context)
{
    struct matching *matching = context;
    struct keyed_contribution *all = NULL;
    struct id_map sequences = {0}, operations = {0};
    for_each (parcel, mail_inbox(&matching->contributions, timeline))
        for_each_letter (struct contribution, contribution, parcel) {
            uint32_t sequence = id_map_number(&sequences, pair_key(contribution->sequence, contribution->scope));
            struct keyed_contribution keyed = {id_map_number(&operations, pair_key(sequence, contribution->number)),
                                               contribution};
            arrput(all, keyed);
        }
    sort_by_first_field(all, arrlenu(all), sizeof *all, operations.count);
    const struct contribution **members = NULL;
    for_each (keyed, all) {
        arrput(members, keyed->contribution);
        if (keyed == &arrlast(all) || keyed[1].operation != keyed->operation) {
            sort_items(members, arrlenu(members), sizeof *members, compare_members);
            judge_collective(worker, timeline, members, (uint32_t)arrlenu(members), &matching->verdicts);
            arrsetlen(members, 0);
        }
    }
    arrfree(members);
    arrfree(all);
    id_map_free(&sequences);
    id_map_free(&operations);
    mail_discard(&matching->contributions, timeline);
}

static void accept_verdicts(struct worker *worker, struct timeline *timeline, void *verdicts)
{
    (void)worker;
    for_each (parcel, mail_inbox(verdicts, timeline))
        for_each_letter (struct verdict, verdict, parcel) {
            const struct wait *wait = &verdict->wait;
            if (wait->metric == METRIC_NONBLOCKING_WAIT)
                offer_arrival(timeline, wait->call, wait->metric,
                              (struct arrival){wait->duration, wait->duration, wait->causer, wait->causer_call});
            else if (wait->duration)
                offer_wait(timeline, *wait);
            if (verdict->circle != NO_ID)
                arrput(timeline->meetings,
                       ((struct meeting){wait->call, verdict->circle, wait->remainder, verdict->completion_metric}));
        }
    mail_discard(verdicts, timeline);
}

void match_collectives(struct analysis *analysis)
{
    uint64_t total = 0;
    for_each_timeline (timeline, analysis)
        total += arrlenu(timeline->operations.collectives);
    total = transport_total(analysis->transport, total);
    if (total == 0)
        return;
    /* Each wave visits every location, so there are no more waves than a location has blocks. */
    uint64_t per_wave =
        maximum(CONTRIBUTIONS_PER_WAVE, OPERATIONS_PER_BLOCK * arrlenu(analysis->trace.definitions.locations));
    struct matching matching = {mail_open(analysis),
                                mail_open(analysis),
                                0,
                                (uint32_t)minimum(1 + total / per_wave, MAX_WAVES),
                                find_unsure_derivations(analysis),
                                allocate(analysis->count, sizeof *matching.schedules)};
    run_per_rank(analysis, number_collectives, &matching);
    run_per_location(analysis, schedule_waves, &matching);
    for (; matching.wave < matching.wave_count; matching.wave++) {
        run_per_location(analysis, post_contributions, &matching);
        mail_deliver(&matching.contributions);
        run_per_location(analysis, coordinate, &matching);
        mail_deliver(&matching.verdicts);
        run_per_location(analysis, accept_verdicts, &matching.verdicts);
    }
    mail_close(&matching.contributions);
    mail_close(&matching.verdicts);
    for (uint32_t i = 0; i < analysis->count; i++)
        arrfree(matching.schedules[i].collectives);
    free(matching.schedules);
    free(matching.is_derivation_unsure);
}
