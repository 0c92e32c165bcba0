#include "report/slices.h"

#include <string.h>
#include <sys/param.h>

#include "base/containers.h"

/* Keeping one row for about this many paths bounds both the memory and the work for a row with callees. */
enum { PATHS_PER_KEPT_ROW = 32 };

/* All by path, and made on first use. */
struct metric_cache {
    double **kept_rows;
    double *stored_totals, *subtree_totals;
    bool *has_stored_total;
};

static uint32_t containing_path(const struct slices *slices, uint32_t path)
{
    return is_task_root(slices->profile, path) ? NO_ID : slices->profile->tree.paths[path].parent;
}

static void measure_subtrees(struct slices *slices)
{
    uint32_t *row_counts = allocate(slices->values.path_count, sizeof *row_counts);
    for (uint32_t path = (uint32_t)slices->values.path_count; path-- > 0;) {
        slices->subtree_ends[path] = MAX(slices->subtree_ends[path], path + 1);
        slices->is_kept[path] = row_counts[path] >= PATHS_PER_KEPT_ROW;
        uint32_t parent = slices->profile->tree.paths[path].parent;
        if (parent == NO_ID)
            continue;
        slices->subtree_ends[parent] = MAX(slices->subtree_ends[parent], slices->subtree_ends[path]);
        row_counts[parent] += 1 + (slices->is_kept[path] ? 0 : row_counts[path]);
    }
    free(row_counts);
}

static bool place_paths(struct slices *slices)
{
    bool has_tasks = false;
    for (uint32_t path = 0; path < slices->values.path_count; path++) {
        uint32_t parent = slices->profile->tree.paths[path].parent;
        slices->depths[path] = parent == NO_ID ? 0 : slices->depths[parent] + 1;
        slices->is_in_tasks[path] =
            is_task_root(slices->profile, path) || (parent != NO_ID && slices->is_in_tasks[parent]);
        has_tasks |= slices->is_in_tasks[path];
    }
    return has_tasks;
}

/* The stub where a task ran is left out, since the tree of tasks holds its values again. */
static void list_paths_by_region(struct slices *slices, bool has_tasks)
{
    size_t region_count = arrlenu(slices->profile->definitions.regions);
    uint32_t *open_until = allocate(region_count, sizeof *open_until);
    slices->first_of_region = allocate(region_count, sizeof(uint32_t));
    memset(slices->first_of_region, 0xff, region_count * sizeof(uint32_t));
    for (uint32_t path = 0; path < slices->values.path_count; path++) {
        uint32_t region = slices->profile->tree.paths[path].region;
        enum role role = path_region(slices->profile, path)->role;
        if (has_tasks && !slices->is_in_tasks[path] && (role == ROLE_TASK || role == ROLE_TASK_UNTIED))
            continue;
        slices->is_recursion[path] = path < open_until[region];
        open_until[region] = MAX(open_until[region], slices->subtree_ends[path]);
        slices->next_of_region[path] = slices->first_of_region[region];
        slices->first_of_region[region] = path;
    }
    free(open_until);
}

static void number_paths(struct slices *slices)
{
    size_t count = slices->values.path_count, placed = 0;
    const uint32_t *in_file = slices->profile->path_numbers;
    slices->numbers = allocate(count, sizeof(uint32_t));
    slices->paths_by_number = memset(allocate(count, sizeof(uint32_t)), 0xff, count * sizeof(uint32_t));
    for (; placed < arrlenu(in_file) && in_file[placed] < count && slices->paths_by_number[in_file[placed]] == NO_ID;
         placed++)
        slices->paths_by_number[in_file[placed]] = (uint32_t)placed;
    for (uint32_t path = 0; path < count; path++) {
        slices->numbers[path] = placed == count ? in_file[path] : path;
        slices->paths_by_number[slices->numbers[path]] = path;
    }
}

void slices_init(struct slices *slices, const struct profile *profile, struct row_source source)
{
    size_t path_count = arrlenu(profile->tree.paths), location_count = arrlenu(profile->definitions.locations);
    *slices = (struct slices){.profile = profile,
                              .subtree_ends = allocate(path_count, sizeof(uint32_t)),
                              .depths = allocate(path_count, sizeof(uint32_t)),
                              .is_in_tasks = allocate(path_count, sizeof(bool)),
                              .next_of_region = allocate(path_count, sizeof(uint32_t)),
                              .is_recursion = allocate(path_count, sizeof(bool)),
                              .is_kept = allocate(path_count, sizeof(bool)),
                              .caches = allocate(arrlenu(profile->metrics), sizeof(struct metric_cache)),
                              .stored_row = allocate(location_count, sizeof(double)),
                              .path_row = allocate(location_count, sizeof(double))};
    values_init(&slices->values, profile, source);
    measure_subtrees(slices);
    number_paths(slices);
    list_paths_by_region(slices, place_paths(slices));
}

void slices_free(struct slices *slices)
{
    for (size_t metric = 0; metric < arrlenu(slices->profile->metrics); metric++) {
        struct metric_cache *cache = &slices->caches[metric];
        for (size_t path = 0; cache->kept_rows && path < slices->values.path_count; path++)
            free(cache->kept_rows[path]);
        free(cache->kept_rows);
        free(cache->stored_totals);
        free(cache->subtree_totals);
        free(cache->has_stored_total);
    }
    values_free(&slices->values);
    free(slices->subtree_ends);
    free(slices->depths);
    free(slices->numbers);
    free(slices->paths_by_number);
    free(slices->is_in_tasks);
    free(slices->first_of_region);
    free(slices->next_of_region);
    free(slices->is_recursion);
    free(slices->is_kept);
    free(slices->caches);
    free(slices->stored_row);
    free(slices->path_row);
}

static double combine(enum value_type type, double a, double b)
{
    if (is_additive(type) || a == 0 || b == 0)
        return a + b;
    return (type == VALUE_MINIMUM) == (a < b) ? a : b;
}

static void combine_rows(const struct slices *slices, uint32_t metric, double factor, const double *other, double *row)
{
    enum value_type type = slices->sums_extremes ? VALUE_DOUBLE : slices->profile->metrics[metric].type;
    for (size_t i = 0; i < slices->values.location_count; i++)
        row[i] = combine(type, row[i], factor * other[i]);
}

/* Into `stored_row`. False for a row of zeros, which is not read. */
static bool read_stored_row(struct slices *slices, uint32_t metric, uint32_t path)
{
    if (!values_has_row(&slices->values, metric, path))
        return false;
    memset(slices->stored_row, 0, slices->values.location_count * sizeof(double));
    values_add_stored_row(&slices->values, metric, path, 1, slices->stored_row);
    return true;
}

static void add_subtree(struct slices *slices, uint32_t metric, uint32_t top, double factor, double *row)
{
    double **kept_rows = slices->caches[metric].kept_rows;
    for (uint32_t path = top; path < slices->subtree_ends[top];) {
        bool is_apart = path != top && is_task_root(slices->profile, path), is_whole = kept_rows && kept_rows[path];
        if (!is_apart && (is_whole || read_stored_row(slices, metric, path)))
            combine_rows(slices, metric, factor, is_whole ? kept_rows[path] : slices->stored_row, row);
        path = is_apart || is_whole ? slices->subtree_ends[path] : path + 1;
    }
}

static void keep_rows(struct slices *slices, uint32_t metric)
{
    double **kept_rows = slices->caches[metric].kept_rows = allocate(slices->values.path_count, sizeof *kept_rows);
    for (uint32_t path = (uint32_t)slices->values.path_count; path-- > 0;)
        if (slices->is_kept[path]) {
            double *row = allocate(slices->values.location_count, sizeof *row);
            add_subtree(slices, metric, path, 1, row);
            kept_rows[path] = row;
        }
}

/* An extreme cannot be taken apart again, so a path has the stored one with and without its callees. */
static bool is_as_stored(const struct metric *metric, bool with_callees)
{
    return with_callees == metric->includes_callees || (!with_callees && !is_additive(metric->type));
}

static void add_row(struct slices *slices, uint32_t metric, bool with_callees, uint32_t path, double factor,
                    double *row)
{
    const struct metric *definition = &slices->profile->metrics[metric];
    if (definition->is_empty)
        return;
    if (is_as_stored(definition, with_callees)) {
        values_add_stored_row(&slices->values, metric, path, factor, row);
    } else if (!with_callees) {
        values_add_row(&slices->values, metric, path, factor, row);
    } else {
        if (!slices->caches[metric].kept_rows && slices->subtree_ends[path] - path > PATHS_PER_KEPT_ROW)
            keep_rows(slices, metric);
        add_subtree(slices, metric, path, factor, row);
    }
}

/* The next metric after `after` to subtract from the slice's, or NO_ID. */
static uint32_t next_submetric(const struct slices *slices, struct slice slice, uint32_t after)
{
    const struct metric *metrics = slices->profile->metrics;
    if (slice.without_submetrics && is_additive(metrics[slice.metric].type))
        for (uint32_t metric = after + 1; metric < arrlenu(metrics); metric++)
            if (metrics[metric].parent == slice.metric && is_additive(metrics[metric].type))
                return metric;
    return NO_ID;
}

void slices_path_row(struct slices *slices, struct slice slice, uint32_t path, double *row)
{
    memset(row, 0, slices->values.location_count * sizeof *row);
    for (uint32_t metric = slice.metric; metric != NO_ID; metric = next_submetric(slices, slice, metric))
        add_row(slices, metric, slice.with_callees, path, metric == slice.metric ? 1 : -1, row);
}

static double stored_total(struct slices *slices, uint32_t metric, uint32_t path)
{
    struct metric_cache *cache = &slices->caches[metric];
    if (!cache->stored_totals) {
        cache->stored_totals = allocate(slices->values.path_count, sizeof(double));
        cache->has_stored_total = allocate(slices->values.path_count, sizeof(bool));
    }
    if (!cache->has_stored_total[path] && read_stored_row(slices, metric, path)) {
        enum value_type type = slices->profile->metrics[metric].type;
        double total = 0;
        for (size_t i = 0; i < slices->values.location_count; i++)
            total = combine(type, total, slices->stored_row[i]);
        cache->stored_totals[path] = total;
        cache->has_stored_total[path] = true;
    }
    return cache->stored_totals[path];
}

static double *sum_up_subtrees(struct slices *slices, uint32_t metric)
{
    enum value_type type = slices->profile->metrics[metric].type;
    double *totals = allocate(slices->values.path_count, sizeof *totals);
    for (uint32_t path = (uint32_t)slices->values.path_count; path-- > 0;) {
        totals[path] = combine(type, totals[path], stored_total(slices, metric, path));
        uint32_t caller = containing_path(slices, path);
        if (caller != NO_ID)
            totals[caller] = combine(type, totals[caller], totals[path]);
    }
    return totals;
}

static double total_of(struct slices *slices, uint32_t metric, bool with_callees, uint32_t path)
{
    if (slices->profile->metrics[metric].is_empty)
        return 0;
    if (is_as_stored(&slices->profile->metrics[metric], with_callees))
        return stored_total(slices, metric, path);
    if (with_callees) {
        if (!slices->caches[metric].subtree_totals)
            slices->caches[metric].subtree_totals = sum_up_subtrees(slices, metric);
        return slices->caches[metric].subtree_totals[path];
    }
    double callees = 0;
    for (uint32_t callee = slices->values.first_callee[path]; callee != NO_ID;
         callee = slices->values.next_callee[callee])
        callees += stored_total(slices, metric, callee);
    return stored_total(slices, metric, path) - callees;
}

double slices_path_total(struct slices *slices, struct slice slice, uint32_t path)
{
    double total = 0;
    for (uint32_t metric = slice.metric; metric != NO_ID; metric = next_submetric(slices, slice, metric))
        total += (metric == slice.metric ? 1 : -1) * total_of(slices, metric, slice.with_callees, path);
    return total;
}

void slices_region_row(struct slices *slices, struct slice slice, uint32_t region, double *row)
{
    memset(row, 0, slices->values.location_count * sizeof *row);
    for (uint32_t path = slices->first_of_region[region]; path != NO_ID; path = slices->next_of_region[path])
        if (!slice.with_callees || !slices->is_recursion[path]) {
            slices_path_row(slices, slice, path, slices->path_row);
            combine_rows(slices, slice.metric, 1, slices->path_row, row);
        }
}

double slices_region_total(struct slices *slices, struct slice slice, uint32_t region)
{
    double total = 0;
    for (uint32_t path = slices->first_of_region[region]; path != NO_ID; path = slices->next_of_region[path])
        if (!slice.with_callees || !slices->is_recursion[path])
            total = combine(slices->profile->metrics[slice.metric].type, total, slices_path_total(slices, slice, path));
    return total;
}

double slices_grand_total(struct slices *slices, uint32_t metric)
{
    double total = 0;
    for (uint32_t root = 0; root < slices->values.path_count; root = slices->subtree_ends[root])
        total = combine(slices->profile->metrics[metric].type, total, total_of(slices, metric, true, root));
    return total;
}
