#include "report/comparison/samples.h"

#include <math.h>
#include <string.h>

#include "base/sorting.h"

static struct samples make_samples(const struct study *study, uint32_t group, size_t count)
{
    size_t repetitions = 0;
    for_each (run, study->runs)
        repetitions += run->group == group;
    return (struct samples){repetitions, allocate(count * repetitions, sizeof(double))};
}

enum quantity { MEANS, PEAKS, FASTEST_CALLS };

static const double *values_by_path(const struct digest *run, enum quantity quantity, const char *metric)
{
    if (quantity != MEANS)
        return quantity == PEAKS ? run->peaks : run->fastest_calls.sums;
    const struct series *series = digest_series(run, metric);
    return series ? series->sums : NULL;
}

static struct samples sample_paths(const struct study *study, uint32_t group, enum quantity quantity,
                                   const char *metric)
{
    struct samples samples = make_samples(study, group, node_count(study));
    size_t repetition = 0;
    for_each (run, study->runs) {
        if (run->group != group)
            continue;
        const double *values = values_by_path(run, quantity, metric);
        const uint32_t *nodes = study->nodes[run - study->runs];
        for (size_t path = 0; values && path < arrlenu(run->paths); path++)
            samples_at(samples, nodes[path])[repetition] += values[path] / (quantity == PEAKS ? 1 : run->threads);
        repetition++;
    }
    return samples;
}

struct samples sample_means(const struct study *study, uint32_t group, const char *metric)
{
    return sample_paths(study, group, MEANS, metric);
}

struct samples sample_peaks(const struct study *study, uint32_t group)
{
    return sample_paths(study, group, PEAKS, NULL);
}

struct samples sample_undisturbed(const struct study *study, uint32_t group, const char *metric)
{
    struct samples means = sample_means(study, group, metric);
    if (!study->is_disturbed)
        return means;
    struct samples fastest = sample_paths(study, group, FASTEST_CALLS, NULL);
    for (size_t node = 0; node < node_count(study); node++)
        if (study->is_regular[node])
            memcpy(samples_at(means, node), samples_at(fastest, node), means.repetitions * sizeof(double));
    free(fastest.values);
    return means;
}

/* Every run must know the fastest calls, but a few may be so disturbed that these look irregular. To be freed. */
static bool *find_regular_nodes(const struct study *study, uint32_t group_count)
{
    bool *is_regular = memset(allocate(node_count(study), sizeof(bool)), true, node_count(study));
    size_t *votes = allocate(node_count(study), sizeof *votes);
    for (uint32_t group = 0; group < group_count; group++) {
        struct samples fastest = sample_paths(study, group, FASTEST_CALLS, NULL),
                       times = sample_means(study, group, "time");
        for (size_t i = 0; i < node_count(study) * fastest.repetitions; i++) {
            is_regular[i / fastest.repetitions] &= fastest.values[i] > 0;
            votes[i / fastest.repetitions] += fastest.values[i] >= LEAST_REGULARITY * times.values[i];
        }
        free(fastest.values);
        free(times.values);
    }
    for (size_t node = 0; node < node_count(study); node++)
        is_regular[node] &= 2 * votes[node] > arrlenu(study->runs);
    free(votes);
    return is_regular;
}

/* Sharing a core with another hardware thread for a while slows calls moderately, and leaves no spike. It shows
 * in functions whose calls are all alike in the other group. Repetitions need no such guess. */
static bool has_shared_its_cores(const struct study *study, uint32_t group, uint32_t other)
{
    const double least_slowdown = 1.08, most_slowdown = 1.5;
    struct samples times = sample_means(study, group, "time"), other_times = sample_means(study, other, "time"),
                   fastest = sample_paths(study, group, FASTEST_CALLS, NULL),
                   other_fastest = sample_paths(study, other, FASTEST_CALLS, NULL);
    double whole = estimate_total(times, node_count(study)).value;
    size_t witnesses = 0;
    for (size_t node = 0; times.repetitions == 1 && node < node_count(study); node++) {
        double time = times.values[node], other_best = estimate_at(other_fastest, node).value;
        if (time < WITNESS_SHARE * whole || fastest.values[node] <= 0 || other_best <= 0)
            continue;
        double usual = estimate_at(other_times, node).value / other_best,
               slowdown = time / fastest.values[node] / usual;
        witnesses += usual <= INFLATION && slowdown > least_slowdown && slowdown < most_slowdown;
    }
    free(times.values);
    free(other_times.values);
    free(fastest.values);
    free(other_fastest.values);
    return witnesses >= FEWEST_WITNESSES;
}

void assess_disturbance(struct study *study, uint32_t group_count)
{
    bool is_busy = group_count == 2 && (has_shared_its_cores(study, 0, 1) || has_shared_its_cores(study, 1, 0));
    for_each (run, study->runs)
        is_busy |= run->fastest_calls.is_disturbed;
    if (!is_busy || strcmp(study->metric, "time") != 0)
        return;
    study->is_regular = find_regular_nodes(study, group_count);
    struct samples times = sample_means(study, 0, "time");
    double regular_lead = 0;
    for (size_t node = 0; node < node_count(study); node++)
        if (study->regions[node]->is_work)
            regular_lead += (study->is_regular[node] ? 1 : -1) * estimate_at(times, node).value;
    free(times.values);
    study->is_disturbed = regular_lead > 0;
}

struct samples sample_seconds(const struct study *study, uint32_t group)
{
    struct samples samples = make_samples(study, group, 1);
    double *next = samples.values;
    for_each (run, study->runs)
        if (run->group == group)
            *next++ = run->seconds;
    return samples;
}

void samples_add(struct samples to, size_t to_node, struct samples from, size_t from_node)
{
    for (size_t i = 0; i < to.repetitions; i++)
        samples_at(to, to_node)[i] += samples_at(from, from_node)[i];
}

struct estimate estimate_at(struct samples samples, size_t node)
{
    const double deviation_per_median_distance = 1.4826; /* in a normal distribution */
    size_t count = samples.repetitions, cut = (count + 1) / 4;
    if (count == 1)
        return (struct estimate){*samples_at(samples, node)};
    double *sorted = memcpy(allocate(count, sizeof *sorted), samples_at(samples, node), count * sizeof *sorted);
    sort_reals(sorted, count);
    double value = 0;
    for (size_t i = cut; i < count - cut; i++)
        value += sorted[i] / (double)(count - 2 * cut);
    for (size_t i = 0; i < count; i++)
        sorted[i] = fabs(sorted[i] - value);
    sort_reals(sorted, count);
    double error = deviation_per_median_distance * sorted[count / 2] / sqrt((double)count);
    free(sorted);
    return (struct estimate){value, error};
}

struct estimate estimate_total(struct samples samples, size_t count)
{
    struct samples total = {samples.repetitions, allocate(samples.repetitions, sizeof(double))};
    for (size_t node = 0; node < count; node++)
        samples_add(total, 0, samples, node);
    struct estimate estimate = estimate_at(total, 0);
    free(total.values);
    return estimate;
}

enum scaling detect_scaling(const struct study *study, uint32_t first_group, uint32_t second_group)
{
    struct samples first = sample_undisturbed(study, first_group, "time"),
                   second = sample_undisturbed(study, second_group, "time");
    double growth = (double)study_run(study, second_group)->threads / study_run(study, first_group)->threads;
    double votes_for_strong = 0;
    for (size_t node = 0; node < node_count(study); node++) {
        double before = estimate_at(first, node).value, after = estimate_at(second, node).value;
        if (!study->regions[node]->is_work || before <= 0 || after <= 0)
            continue;
        bool is_divided = fabs(log(after * growth / before)) < fabs(log(after / before));
        votes_for_strong += (is_divided ? 1 : -1) * (growth > 1 ? before : after);
    }
    free(first.values);
    free(second.values);
    return votes_for_strong > 0 ? SCALING_STRONG : SCALING_WEAK;
}
