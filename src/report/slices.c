#include "report/slices.h"

#include <string.h>

#include "base/containers.h"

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

void slices_init(struct slices *slices, const struct profile *profile, struct row_source source)
{
    *slices = (struct slices){.profile = profile,
                              .outline = outline_calls(profile),
                              .is_in_tasks = allocate(arrlenu(profile->tree.paths), sizeof(bool)),
                              .caches = allocate(arrlenu(profile->metrics), sizeof(struct metric_cache)),
                              .stored_row = allocate(arrlenu(profile->definitions.locations), sizeof(double))};
    values_init(&slices->values, profile, source);
    for (uint32_t path = 0; path < slices->values.path_count; path++) {
        uint32_t parent = profile->tree.paths[path].parent;
        slices->is_in_tasks[path] = is_task_root(profile, path) || (parent != NO_ID && slices->is_in_tasks[parent]);
    }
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
    call_outline_free(&slices->outline);
    free(slices->is_in_tasks);
    free(slices->caches);
    free(slices->stored_row);
}

static void combine_rows(const struct slices *slices, uint32_t metric, const double *other, double *row)
{
    enum value_type type = slices->profile->metrics[metric].type;
    for (size_t i = 0; i < slices->values.location_count; i++)
        row[i] = combine_reals(type, row[i], other[i]);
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

static void add_subtree(struct slices *slices, uint32_t metric, uint32_t top, double *row)
{
    double **kept_rows = slices->caches[metric].kept_rows;
    for (uint32_t path = top; path < slices->outline.subtree_ends[top];) {
        bool is_apart = path != top && is_task_root(slices->profile, path), is_whole = kept_rows && kept_rows[path];
        if (!is_apart && (is_whole || read_stored_row(slices, metric, path)))
            combine_rows(slices, metric, is_whole ? kept_rows[path] : slices->stored_row, row);
        path = is_apart || is_whole ? slices->outline.subtree_ends[path] : path + 1;
    }
}

static void keep_rows(struct slices *slices, uint32_t metric)
{
    double **kept_rows = slices->caches[metric].kept_rows = allocate(slices->values.path_count, sizeof *kept_rows);
    for (uint32_t path = (uint32_t)slices->values.path_count; path-- > 0;)
        if (slices->outline.is_kept[path]) {
            double *row = allocate(slices->values.location_count, sizeof *row);
            add_subtree(slices, metric, path, row);
            kept_rows[path] = row;
        }
}

/* An extreme cannot be taken apart again, so a path has the stored one with and without its callees. */
static bool is_as_stored(const struct metric *metric, bool with_callees)
{
    return with_callees == metric->includes_callees || (!with_callees && !is_additive(metric->type));
}

static void add_row(struct slices *slices, uint32_t metric, bool with_callees, uint32_t path, double *row)
{
    const struct metric *definition = &slices->profile->metrics[metric];
    if (definition->is_empty)
        return;
    if (is_as_stored(definition, with_callees)) {
        values_add_stored_row(&slices->values, metric, path, 1, row);
    } else if (!with_callees) {
        values_add_row(&slices->values, metric, path, 1, row);
    } else {
        if (!slices->caches[metric].kept_rows && slices->outline.subtree_ends[path] - path > PATHS_PER_KEPT_ROW)
            keep_rows(slices, metric);
        add_subtree(slices, metric, path, row);
    }
}

void slices_path_row(struct slices *slices, struct slice slice, uint32_t path, double *row)
{
    memset(row, 0, slices->values.location_count * sizeof *row);
    add_row(slices, slice.metric, slice.with_callees, path, row);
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
            total = combine_reals(type, total, slices->stored_row[i]);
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
        totals[path] = combine_reals(type, totals[path], stored_total(slices, metric, path));
        uint32_t caller = containing_path(slices, path);
        if (caller != NO_ID)
            totals[caller] = combine_reals(type, totals[caller], totals[path]);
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
    return total_of(slices, slice.metric, slice.with_callees, path);
}
