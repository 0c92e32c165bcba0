/* Everything is kept in integers, so that the order in which it is added up makes no difference. */
#include "analysis/statistics.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/files.h"
#include "base/sorting.h"
#include "model/tree_order.h"
#include "transport/reduction.h"

/* Scalasca's patterns in its order, then ours. */
static const enum analysis_metric listed[] = {
    METRIC_LATE_SENDER,
    METRIC_WRONG_ORDER,
    METRIC_LATE_RECEIVER,
    METRIC_NXN_WAIT,
    METRIC_BARRIER_WAIT,
    METRIC_EARLY_REDUCE,
    METRIC_EARLY_SCAN,
    METRIC_LATE_BROADCAST,
    METRIC_BARRIER_COMPLETION,
    METRIC_NXN_COMPLETION,
    METRIC_OMP_EXPLICIT_BARRIER_WAIT,
    METRIC_OMP_IMPLICIT_BARRIER_WAIT,
    METRIC_OMP_LOCK_CONTENTION,
    METRIC_OMP_CRITICAL_CONTENTION,
    METRIC_MUTEX_CONTENTION,
    METRIC_CONDITION_CONTENTION,
    METRIC_THREAD_JOIN_WAIT,
    METRIC_PROBE_WAIT,
    METRIC_POLLING_WAIT,
    METRIC_ALLTOALLV_WAIT,
    METRIC_NEIGHBOR_WAIT,
    METRIC_NONBLOCKING_WAIT,
    METRIC_COMM_CREATE_WAIT,
    METRIC_RMA_CREATE_WAIT,
    METRIC_RMA_FREE_WAIT,
    METRIC_RMA_FENCE_WAIT,
    METRIC_RMA_EARLY_WAIT,
    METRIC_RMA_SYNC_LATE_POST,
    METRIC_RMA_COMM_LATE_POST,
    METRIC_RMA_SYNC_LOCK,
    METRIC_RMA_COMM_LOCK,
    METRIC_RMA_SYNC_PROGRESS,
    METRIC_RMA_COMM_PROGRESS,
    METRIC_DEVICE_WAIT,
    METRIC_LATE_LAUNCH,
    METRIC_STREAM_WAIT,
};

/* Quantiles come from a histogram with 2^5 bins for each power of two. */
enum { BIN_BITS = 5, BIN_COUNT = (64 - BIN_BITS + 1) << BIN_BITS, WORST_COUNT = 5 };

struct pattern_statistics {
    uint64_t count, shortest, longest;
    unsigned __int128 sum, sum_of_squares;
    struct instance worst[WORST_COUNT]; /* longest first, each on another call path */
    struct bin {
        uint64_t count, sum;
    } bins[BIN_COUNT];
};

struct statistics {
    struct pattern_statistics *of_metric[METRIC_COUNT + 1]; /* NULL for those that are not listed */
    struct pattern_statistics patterns[COUNT_OF(listed)];
};

void statistics_start(struct analysis *analysis)
{
    for (unsigned i = 0; i < analysis->worker_count; i++) {
        struct statistics *statistics = analysis->workers[i].statistics = allocate(1, sizeof *statistics);
        for (size_t k = 0; k < COUNT_OF(listed) && analysis->options->statistics; k++)
            statistics->of_metric[listed[k]] = &statistics->patterns[k];
    }
}

void statistics_free(struct analysis *analysis)
{
    for (unsigned i = 0; i < analysis->worker_count; i++)
        free(analysis->workers[i].statistics);
}

void statistics_add_sample(struct worker *worker, enum analysis_metric metric, uint64_t duration)
{
    struct pattern_statistics *pattern = worker->statistics->of_metric[metric];
    if (!pattern || duration == 0)
        return;
    pattern->shortest = pattern->count++ ? minimum(pattern->shortest, duration) : duration;
    pattern->longest = maximum(pattern->longest, duration);
    pattern->sum += duration;
    pattern->sum_of_squares += (unsigned __int128)duration * duration;
    uint64_t dropped_bits = excess(63 - (unsigned)__builtin_clzll(duration), BIN_BITS);
    struct bin *bin = &pattern->bins[(dropped_bits << BIN_BITS) + (duration >> dropped_bits)];
    bin->count++;
    bin->sum += duration;
}

static bool is_worse(const struct instance *a, const struct instance *b)
{
    return (COMPARE(a->duration, b->duration) ?: COMPARE(b->enter, a->enter) ?: COMPARE(b->location, a->location) ?: COMPARE(b->path, a->path)) > 0;
}

static void keep_if_bad(struct pattern_statistics *pattern, struct instance instance)
{
    struct instance *worst = pattern->worst;
    if (instance.duration == 0 || !is_worse(&instance, &worst[WORST_COUNT - 1]))
        return;
    size_t at = 0;
    while (at < WORST_COUNT - 1 && worst[at].duration && worst[at].path != instance.path)
        at++;
    if (!is_worse(&instance, &worst[at]))
        return;
    for (; at > 0 && is_worse(&instance, &worst[at - 1]); at--)
        worst[at] = worst[at - 1];
    worst[at] = instance;
}

void statistics_add_instance(struct worker *worker, enum analysis_metric metric, struct instance instance)
{
    if (worker->statistics->of_metric[metric] && instance.path != NO_ID)
        keep_if_bad(worker->statistics->of_metric[metric], instance);
}

void statistics_forget_instances(struct analysis *analysis)
{
    for (unsigned i = 0; i < analysis->worker_count; i++)
        for (size_t k = 0; k < COUNT_OF(listed); k++)
            memset(analysis->workers[i].statistics->patterns[k].worst, 0, WORST_COUNT * sizeof(struct instance));
}

static void combine_patterns(void *own_patterns, const void *other_patterns, size_t size)
{
    for (size_t k = 0; k < size / sizeof(struct pattern_statistics); k++) {
        struct pattern_statistics *own = (struct pattern_statistics *)own_patterns + k;
        const struct pattern_statistics *other = (const struct pattern_statistics *)other_patterns + k;
        for (size_t i = 0; i < WORST_COUNT; i++)
            keep_if_bad(own, other->worst[i]);
        if (other->count == 0)
            continue;
        own->shortest = own->count ? minimum(own->shortest, other->shortest) : other->shortest;
        own->longest = maximum(own->longest, other->longest);
        own->count += other->count;
        own->sum += other->sum;
        own->sum_of_squares += other->sum_of_squares;
        for (size_t i = 0; i < BIN_COUNT; i++) {
            own->bins[i].count += other->bins[i].count;
            own->bins[i].sum += other->bins[i].sum;
        }
    }
}

/* The mean of the bin that holds the sample with this many before it. */
static double sample_at(const struct pattern_statistics *pattern, uint64_t position)
{
    const struct bin *bin = pattern->bins;
    for (; position >= bin->count; bin++)
        position -= bin->count;
    return (double)bin->sum / (double)bin->count;
}

static double quantile(const struct pattern_statistics *pattern, double fraction)
{
    double position = fraction * (double)(pattern->count - 1), weight = position - floor(position);
    return (1 - weight) * sample_at(pattern, (uint64_t)position) +
           weight * sample_at(pattern, (uint64_t)ceil(position));
}

static void print_pattern(FILE *stream, const struct analysis *analysis, const struct pattern_statistics *pattern,
                          enum analysis_metric metric, const uint32_t *ids_in_file)
{
    double rate = (double)analysis->trace.ticks_per_second;
    long double mean = (long double)pattern->sum / pattern->count;
    long double variance = fmaxl(0, (long double)pattern->sum_of_squares / pattern->count - mean * mean);
    fprintf(stream, "%-26s %9" PRIu64 " %.7f %.7f %.10f %.10f %.10f", analysis_metrics[metric].unique_name,
            pattern->count, (double)mean / rate, quantile(pattern, 0.5) / rate, (double)pattern->shortest / rate,
            (double)pattern->longest / rate, (double)pattern->sum / rate);
    if (pattern->count >= 2)
        fprintf(stream, " %.10f", (double)variance / rate / rate);
    if (pattern->count >= 5)
        fprintf(stream, " %.10f %.10f", quantile(pattern, 0.25) / rate, quantile(pattern, 0.75) / rate);
    fputc('\n', stream);
    for (const struct instance *worst = pattern->worst; worst < pattern->worst + WORST_COUNT && worst->duration;
         worst++)
        fprintf(stream, "- cnode %u enter: %.10f exit: %.10f duration: %.10f rank: %u\n", ids_in_file[worst->path],
                (double)(int64_t)(worst->enter - analysis->trace.start_time) / rate,
                (double)(int64_t)(worst->leave - analysis->trace.start_time) / rate, (double)worst->duration / rate,
                rank_of(analysis, worst->location));
    fputc('\n', stream);
}

bool statistics_write(struct analysis *analysis, const char *path, struct error *error)
{
    struct statistics *all = analysis->workers[0].statistics;
    for (unsigned i = 1; i < analysis->worker_count; i++)
        combine_patterns(all->patterns, analysis->workers[i].statistics->patterns, sizeof all->patterns);
    transport_combine(analysis->transport, all->patterns, sizeof all->patterns, combine_patterns);
    struct output_file file;
    if (analysis->transport->rank != 0)
        return true;
    if (!output_open(&file, path, error))
        return false;
    size_t path_count = arrlenu(analysis->tree.paths);
    uint32_t *order = depth_first_order(FOREST_OF(analysis->tree.paths)),
             *ids_in_file = allocate(path_count, sizeof *ids_in_file);
    for (uint32_t i = 0; i < path_count; i++)
        ids_in_file[order[i]] = i;
    fputs("PatternName               Count      Mean    Median      Minimum      Maximum      Sum     Variance    "
          "Quartil25    Quartil75\n",
          file.stream);
    for (size_t k = 0; k < COUNT_OF(listed); k++)
        if (all->patterns[k].count)
            print_pattern(file.stream, analysis, &all->patterns[k], listed[k], ids_in_file);
    free(order);
    free(ids_in_file);
    return output_commit(&file, error);
}
