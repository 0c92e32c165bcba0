/* A location that works less than the critical path takes spends the difference waiting. That headroom is blamed on
 * the call paths where the critical path does more than the location, in proportion. */
#include "analysis/causes/impact.h"

#include "analysis/parallel/pool.h"
#include "transport/reduction.h"

/* A sum over locations of a factor times the critical path's excess on each call path. A location only has to name
 * its own paths: the sum is the critical path's work times all factors, less what each location does itself. Fixed
 * point makes the order of adding irrelevant. */
typedef unsigned __int128 fixed_point; /* may wrap on the way */
#define FIXED_POINT_UNIT 0x1p40

enum blame { BLAME_ALL, BLAME_OTHER_PARTITIONS, BLAME_COUNT };

struct impact {
    uint64_t *critical; /* by global path */
    uint64_t length;
    size_t path_count;
    fixed_point **sums; /* by worker; for each blame the factors, then the amounts by global path */
};

static fixed_point *sums_of(const struct impact *impact, size_t worker, enum blame blame)
{
    return impact->sums[worker] + blame * (impact->path_count + 1);
}

static uint64_t critical_work(const struct impact *impact, const struct timeline *timeline, size_t path)
{
    return timeline->paths[path].global_id == NO_ID ? 0 : impact->critical[timeline->paths[path].global_id];
}

static void compare_with_path(struct worker *worker, struct timeline *timeline, void *context)
{
    const struct impact *impact = context;
    uint32_t path_count = (uint32_t)arrlenu(timeline->paths);
    /* Metric locations do no work, and lose no time. */
    if (arrlen(timeline->slices) < 2)
        return;
    double *common = make_row(timeline, METRIC_CRITICAL_ACTIVITIES, path_count - 1);
    double *beyond = make_row(timeline, METRIC_NON_CRITICAL_ACTIVITIES, path_count - 1);
    sum_slices(timeline, beyond);
    double work = 0, lacking = (double)impact->length, foreign = lacking, own_partition = 0;
    for (size_t path = 0; path < path_count; path++) {
        double own = beyond[path], critical = (double)critical_work(impact, timeline, path);
        common[path] = own < critical ? own : critical;
        beyond[path] = own - common[path];
        work += own;
        lacking -= common[path];
        foreign -= own > 0 ? critical : 0;
        own_partition += own > 0 ? critical + beyond[path] : 0;
    }
    double factors[BLAME_COUNT] = {lacking > 0 ? ((double)impact->length - work) / lacking : 0,
                                   foreign > 0 ? ((double)impact->length - own_partition) / foreign : 0};
    for (size_t blame = 0; blame < BLAME_COUNT; blame++) {
        fixed_point *sums = sums_of(impact, (size_t)(worker - worker->analysis->workers), blame);
        fixed_point factor = (fixed_point)(__int128)(factors[blame] * FIXED_POINT_UNIT);
        sums[0] += factor;
        for (size_t path = 0; path < path_count; path++)
            if (common[path] > 0)
                sums[1 + timeline->paths[path].global_id] +=
                    factor * (blame == BLAME_ALL ? (uint64_t)common[path] : critical_work(impact, timeline, path));
    }
}

static void add_fixed_points(void *own, const void *other, size_t size)
{
    for (size_t i = 0; i < size / sizeof(fixed_point); i++)
        ((fixed_point *)own)[i] += ((const fixed_point *)other)[i];
}

static double blamed_on(const struct impact *impact, enum blame blame, uint32_t path)
{
    const fixed_point *sums = sums_of(impact, 0, blame);
    __int128 sum = (__int128)(sums[0] * impact->critical[path] - sums[1 + path]);
    return sum > 0 ? (double)sum / FIXED_POINT_UNIT : 0;
}

static void share_out_blame(struct worker *worker, struct timeline *timeline, void *context)
{
    (void)worker;
    const struct impact *impact = context;
    const double *on_path = find_row(timeline, METRIC_CRITICAL_PATH);
    for (uint32_t path = 0; path < arrlenu(on_path); path++) {
        uint32_t id = timeline->paths[path].global_id;
        if (on_path[path] == 0 || id == NO_ID)
            continue;
        double share = on_path[path] / (double)impact->critical[id], all = blamed_on(impact, BLAME_ALL, id);
        double between = blamed_on(impact, BLAME_OTHER_PARTITIONS, id);
        add_value(timeline, METRIC_CRITICAL_IMBALANCE, path, share * all);
        add_value(timeline, METRIC_INTER_PARTITION_IMBALANCE, path, share * (between < all ? between : all));
    }
}

void find_performance_impact(struct analysis *analysis)
{
    struct impact impact = {.path_count = arrlenu(analysis->tree.paths)};
    impact.critical = allocate(impact.path_count, sizeof *impact.critical);
    for_each_timeline (timeline, analysis) {
        const double *on_path = find_row(timeline, METRIC_CRITICAL_PATH);
        for (size_t path = 0; path < arrlenu(on_path); path++)
            if (timeline->paths[path].global_id != NO_ID)
                impact.critical[timeline->paths[path].global_id] += (uint64_t)on_path[path];
    }
    transport_sum(analysis->transport, impact.critical, impact.path_count);
    for (size_t path = 0; path < impact.path_count; path++)
        impact.length += impact.critical[path];

    size_t size = BLAME_COUNT * (impact.path_count + 1) * sizeof(fixed_point);
    impact.sums = allocate(analysis->worker_count, sizeof *impact.sums);
    for (unsigned i = 0; i < analysis->worker_count; i++)
        impact.sums[i] = allocate(1, size);
    run_per_location(analysis, compare_with_path, &impact);
    for (unsigned i = 1; i < analysis->worker_count; i++) {
        add_fixed_points(impact.sums[0], impact.sums[i], size);
        free(impact.sums[i]);
    }
    transport_combine(analysis->transport, impact.sums[0], size, add_fixed_points);
    run_per_location(analysis, share_out_blame, &impact);
    free(impact.sums[0]);
    free(impact.sums);
    free(impact.critical);
}
