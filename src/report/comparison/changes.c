#include "report/comparison/changes.h"

#include <math.h>
#include <string.h>

#include "base/sorting.h"

/* A thread that loses its core once or twice is late by this many seconds. */
static const double jitter = 0.005;

/* In standard errors. Those of sampling are known exactly; those of a few repetitions are rough, and the threshold
 * backs them up. */
static const double repetition_margin = 2, sampling_margin = 4;

enum { ON_BOTH_SIDES = 1 << BEFORE | 1 << AFTER };

/* Values move from `open` into a change once they are reported, so that nothing is reported twice. */
struct search {
    struct comparison *comparison;
    const struct study *study;
    size_t count;
    struct samples open[SIDES];
    bool is_time;
    double whole;         /* the run's value before */
    double least;         /* for any change */
    double sample_weight; /* what one sample adds to a value; 0 without sampling */
    int drift;            /* 1 or -1 if the run time has moved enough to confirm an erratic change */
};

static struct samples make_comparable(const struct comparison *comparison, uint32_t side, struct samples samples)
{
    for (size_t i = 0; i < node_count(comparison->study) * samples.repetitions; i++)
        samples.values[i] *= comparison->factors[side];
    return samples;
}

struct samples comparison_samples(const struct comparison *comparison, uint32_t side, const char *metric)
{
    return make_comparable(comparison, side, sample_means(comparison->study, side, metric));
}

static int sign_beyond(struct estimate before, struct estimate after, double least)
{
    double difference = after.value - before.value;
    if (fabs(difference) <= fmax(least, repetition_margin * hypot(before.error, after.error)))
        return 0;
    return difference > 0 ? 1 : -1;
}

int trend_of(const struct comparison *comparison, struct estimate before, struct estimate after, double least)
{
    const double rounding = 1e-9;
    return sign_beyond(before, after, fmax(least, fmax(comparison->limits.threshold, rounding) * fabs(before.value)));
}

double erratic_share(const struct comparison *comparison)
{
    return fmax(comparison->limits.threshold / 2, comparison->limits.min_share);
}

/* Waiting moves from call to call, and from rank to rank, between any two runs. It counts when the run time follows. */
static int judge(const struct search *search, const struct samples samples[SIDES], size_t node, bool is_erratic)
{
    struct estimate before = estimate_at(samples[BEFORE], node), after = estimate_at(samples[AFTER], node);
    double least = fmax(search->least, is_erratic ? erratic_share(search->comparison) * search->whole : 0);
    if (!is_erratic)
        least = fmax(least, sampling_margin * sqrt(search->sample_weight * fabs(before.value + after.value)));
    int trend = trend_of(search->comparison, before, after, least);
    return !is_erratic || trend == search->drift ? trend : 0;
}

static bool is_erratic(const struct search *search, size_t node)
{
    return search->is_time && !search->study->regions[node]->is_work;
}

static struct change *add_change(struct search *search, uint32_t node, enum scope scope,
                                 const struct samples samples[SIDES], size_t index)
{
    struct comparison *comparison = search->comparison;
    struct change change = {node, scope, estimate_at(samples[BEFORE], index).value,
                            estimate_at(samples[AFTER], index).value};
    if (comparison->has_two_scales) {
        /* Communication has no reason to stay the same, and work that is not divided stays the same on each thread. */
        struct estimate before = {change.before / comparison->factors[BEFORE]},
                        after = {change.after / comparison->factors[AFTER]};
        if (!search->study->regions[node]->is_work || !trend_of(comparison, before, after, 0))
            change.kind = CHANGE_WITH_SCALE;
    }
    if (!change.kind && search->study->is_disturbed && !(scope == SCOPE_PATH && search->study->is_regular[node]))
        change.kind = CHANGE_UNCONFIRMED;
    arrput(comparison->changes, change);
    return &arrlast(comparison->changes);
}

static void close_node(struct search *search, size_t node)
{
    for (int side = 0; side < SIDES; side++)
        memset(samples_at(search->open[side], node), 0, search->open[side].repetitions * sizeof(double));
}

static void add_both(struct samples to[SIDES], size_t to_node, const struct samples from[SIDES], size_t from_node)
{
    for (int side = 0; side < SIDES; side++)
        samples_add(to[side], to_node, from[side], from_node);
}

static double difference_at(const struct search *search, size_t node)
{
    return estimate_at(search->open[AFTER], node).value - estimate_at(search->open[BEFORE], node).value;
}

/* By node, a bit for each side that has it; to be freed. */
static uint8_t *find_presence(const struct study *study)
{
    uint8_t *presence = allocate(node_count(study), sizeof *presence);
    presence[0] = ON_BOTH_SIDES;
    for_each (run, study->runs)
        for (size_t path = 0; path < arrlenu(run->paths); path++)
            presence[study->nodes[run - study->runs][path]] |= 1 << run->group;
    return presence;
}

/* A function that only one side has may merely have been inlined, filtered or split off, so it is judged together with
 * its caller. It is named instead of the caller if it accounts for most of the change. */
static void search_paths(struct search *search)
{
    struct guest {
        uint32_t node; /* 0 for none */
        double difference;
    } *guests = allocate(search->count, sizeof *guests); /* by node: its one-sided callee with the largest value */
    uint8_t *presence = find_presence(search->study);
    for (uint32_t node = (uint32_t)search->count; node-- > 0;) {
        uint32_t parent = search->study->tree.paths[node].parent;
        bool is_shared = presence[node] == ON_BOTH_SIDES;
        double difference = difference_at(search, node);
        if (!is_shared && search->study->regions[node]->is_work) {
            if (fabs(difference) > fabs(guests[parent].difference))
                guests[parent] = (struct guest){node, difference};
            add_both(search->open, parent, search->open, node);
            close_node(search, node);
        } else if (judge(search, search->open, node, is_erratic(search, node))) {
            enum scope scope = is_shared ? SCOPE_PATH : presence[node] == 1 << AFTER ? SCOPE_NEW : SCOPE_GONE;
            struct change *change = add_change(search, node, scope, search->open, node);
            struct guest guest = guests[node];
            if (fabs(guest.difference - difference) < fabs(difference) / 2)
                *change = guest.difference > 0
                              ? (struct change){guest.node, SCOPE_NEW, 0, guest.difference, change->kind}
                              : (struct change){guest.node, SCOPE_GONE, -guest.difference, 0, change->kind};
            close_node(search, node);
        }
    }
    free(presence);
    free(guests);
}

/* A mean over many threads hides one that holds up all the others. */
static void search_peaks(struct search *search)
{
    struct samples peaks[SIDES] = {sample_peaks(search->study, BEFORE), sample_peaks(search->study, AFTER)};
    for (uint32_t node = 0; node < search->count; node++)
        if (!is_erratic(search, node) && difference_at(search, node) != 0 &&
            estimate_at(peaks[BEFORE], node).value > 0 && estimate_at(peaks[AFTER], node).value > 0 &&
            judge(search, peaks, node, true)) {
            add_change(search, node, SCOPE_PEAK, peaks, node);
            close_node(search, node);
        }
    free(peaks[BEFORE].values);
    free(peaks[AFTER].values);
}

static void search_regions(struct search *search)
{
    const struct call_path *paths = search->study->tree.paths;
    struct id_map largest = {0}; /* by region: its node that changed the most */
    for (uint32_t node = 0; node < search->count; node++) {
        uint32_t other = id_map_get(&largest, paths[node].region);
        if (other == NO_ID || fabs(difference_at(search, node)) > fabs(difference_at(search, other)))
            id_map_put(&largest, paths[node].region, node);
    }
    struct samples sums[SIDES];
    for (int side = 0; side < SIDES; side++) {
        size_t repetitions = search->open[side].repetitions;
        sums[side] = (struct samples){repetitions, allocate(search->count * repetitions, sizeof(double))};
    }
    for (uint32_t node = 0; node < search->count; node++)
        add_both(sums, id_map_get(&largest, paths[node].region), search->open, node);
    for (uint32_t node = 0; node < search->count; node++) {
        uint32_t named = id_map_get(&largest, paths[node].region);
        if (!judge(search, sums, named, is_erratic(search, node)))
            continue;
        if (node == named)
            add_change(search, node, SCOPE_REGION, sums, node);
        close_node(search, node);
    }
    free(sums[BEFORE].values);
    free(sums[AFTER].values);
    id_map_free(&largest);
}

static void search_subtrees(struct search *search)
{
    for (uint32_t node = 0; node < search->count; node++)
        if (is_erratic(search, node))
            close_node(search, node);
    for (uint32_t node = (uint32_t)search->count; node-- > 0;)
        if (judge(search, search->open, node, false))
            add_change(search, node, SCOPE_SUBTREE, search->open, node);
        else if (node > 0)
            add_both(search->open, search->study->tree.paths[node].parent, search->open, node);
}

static int compare_changes(const void *first, const void *second)
{
    const struct change *a = first, *b = second;
    double size_a = fabs(a->after - a->before), size_b = fabs(b->after - b->before);
    return size_a != size_b ? COMPARE(size_b, size_a) : COMPARE(a->node, b->node);
}

/* What shares are shares of. A busy machine inflates the waiting, which would hide changes in the work. */
static double whole_of(const struct search *search)
{
    const struct comparison *comparison = search->comparison;
    if (search->is_time && strcmp(search->study->metric, "time") != 0)
        return comparison->seconds[BEFORE].value * comparison->factors[BEFORE];
    double whole = comparison->totals[BEFORE].value;
    for (size_t node = 0; search->study->is_disturbed && node < search->count; node++)
        whole -= is_erratic(search, node) ? estimate_at(search->open[BEFORE], node).value : 0;
    return fabs(whole);
}

static struct search start_search(struct comparison *comparison)
{
    const struct study *study = comparison->study;
    struct search search = {comparison, study, node_count(study)};
    search.is_time = strcmp(digest_series(study->runs, study->metric)->unit, "sec") == 0;
    for (uint32_t side = 0; side < SIDES; side++) {
        search.open[side] = make_comparable(comparison, side, sample_undisturbed(study, side, study->metric));
        comparison->totals[side] = estimate_total(search.open[side], search.count);
        struct samples seconds = sample_seconds(study, side);
        comparison->seconds[side] = estimate_at(seconds, 0);
        free(seconds.values);
        const struct digest *run = study_run(study, side);
        double weight = run->sampling_period * comparison->factors[side] / run->threads;
        search.sample_weight = fmax(search.sample_weight, search.is_time ? weight / (double)seconds.repetitions : 0);
    }
    bool is_run_time = strcmp(study->metric, "time") == 0 && !comparison->has_two_scales;
    const struct estimate *run = is_run_time ? comparison->seconds : comparison->totals;
    double least = search.is_time ? jitter * fmax(comparison->factors[BEFORE], comparison->factors[AFTER]) : 0;
    search.whole = whole_of(&search);
    search.least = fmax(least, comparison->limits.min_share * search.whole);
    search.drift = sign_beyond(run[BEFORE], run[AFTER], erratic_share(comparison) * search.whole);
    if (!comparison->has_two_scales && !study->is_disturbed)
        comparison->run_trend = trend_of(comparison, run[BEFORE], run[AFTER], search.least);
    return search;
}

bool check_groups(const struct study *study, struct error *error)
{
    for_each (run, study->runs) {
        const struct digest *first = study_run(study, run->group);
        if (run->ranks != first->ranks)
            return failure(error, "%s has %u ranks and %s has %u, so one is no repetition of the other", first->title,
                           first->ranks, run->title, run->ranks);
    }
    uint8_t *presence = find_presence(study), of_work = 0;
    bool shares_work = false;
    for (size_t node = 1; node < node_count(study); node++)
        if (study->regions[node]->is_work) {
            of_work |= presence[node];
            shares_work |= presence[node] == ON_BOTH_SIDES;
        }
    free(presence);
    return shares_work || of_work != ON_BOTH_SIDES ||
           failure(error, "%s and %s have no function in common; are they runs of one program?",
                   study_run(study, BEFORE)->title, study_run(study, AFTER)->title);
}

struct comparison compare_groups(struct study *study, struct limits limits)
{
    double before = study_run(study, BEFORE)->threads, after = study_run(study, AFTER)->threads;
    struct comparison comparison = {study, limits, .has_two_scales = before != after, .factors = {1, 1}};
    assess_disturbance(study, SIDES);
    if (comparison.has_two_scales && !study->scaling)
        study->scaling = detect_scaling(study, BEFORE, AFTER);
    if (comparison.has_two_scales && study->scaling == SCALING_STRONG) {
        comparison.factors[BEFORE] = before;
        comparison.factors[AFTER] = after;
    }
    struct search search = start_search(&comparison);
    search_paths(&search);
    if (!comparison.has_two_scales && !study->is_disturbed && search.is_time && before > 1)
        search_peaks(&search);
    search_regions(&search);
    search_subtrees(&search);
    if (comparison.changes)
        qsort(comparison.changes, arrlenu(comparison.changes), sizeof *comparison.changes, compare_changes);
    free(search.open[BEFORE].values);
    free(search.open[AFTER].values);
    return comparison;
}

void comparison_free(struct comparison *comparison)
{
    arrfree(comparison->changes);
}
