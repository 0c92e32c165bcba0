#include "report/page/own_values.h"

#include <math.h>
#include <string.h>

#include "base/containers.h"

/* What remains of a value, relative to it, when children that add up to it are taken away. */
#define ROUNDING_NOISE 1e-13

void own_values_init(struct own_values *own, struct values *values, const struct outline *outline)
{
    const struct metric *metrics = values->profile->metrics;
    size_t count = arrlenu(metrics);
    *own = (struct own_values){.values = values,
                               .outline = outline,
                               .first_child = allocate_ids(count),
                               .next_child = allocate(count, sizeof(uint32_t)),
                               .is_loaded = allocate(count, sizeof(bool)),
                               .whole_rows = allocate(count * values->location_count, sizeof(double)),
                               .row = allocate(values->location_count, sizeof(double))};
    for (uint32_t metric = 0; metric < count; metric++) {
        if (metrics[metric].is_empty)
            continue;
        arrput(own->used_metrics, metric);
        uint32_t parent = metrics[metric].parent;
        if (parent == NO_ID || !is_additive(metrics[parent].type))
            continue;
        own->next_child[metric] = own->first_child[parent];
        own->first_child[parent] = metric;
    }
}

void own_values_free(struct own_values *own)
{
    arrfree(own->used_metrics);
    free(own->first_child);
    free(own->next_child);
    free(own->is_loaded);
    free(own->whole_rows);
    free(own->row);
}

void combine_rows(enum value_type type, double *result, const double *row, size_t length)
{
    for (size_t i = 0; i < length; i++)
        result[i] = combine_reals(type, result[i], row[i]);
}

static double *whole_row(const struct own_values *own, uint32_t metric)
{
    return own->whole_rows + metric * own->values->location_count;
}

static void add_path(struct own_values *own, uint32_t path)
{
    struct values *values = own->values;
    for_each (used, own->used_metrics) {
        uint32_t metric = *used;
        if (!values_has_row(values, metric, path))
            continue;
        values_get_row(values, metric, path, own->is_loaded[metric] ? own->row : whole_row(own, metric));
        if (own->is_loaded[metric])
            combine_rows(values->profile->metrics[metric].type, whole_row(own, metric), own->row,
                         values->location_count);
        own->is_loaded[metric] = true;
    }
}

void own_values_load(struct own_values *own, uint32_t node)
{
    memset(own->is_loaded, false, arrlenu(own->values->profile->metrics));
    for (uint32_t path = own->outline->nodes[node].first_member; path != NO_ID; path = own->outline->next_member[path])
        add_path(own, path);
}

const double *own_values_row(struct own_values *own, uint32_t metric)
{
    bool has_values = own->is_loaded[metric];
    for (uint32_t child = own->first_child[metric]; child != NO_ID && !has_values; child = own->next_child[child])
        has_values = own->is_loaded[child];
    if (!has_values)
        return NULL;

    size_t length = own->values->location_count;
    double *row = own->row, *whole = whole_row(own, metric);
    if (!own->is_loaded[metric])
        memset(whole, 0, length * sizeof *whole);
    memcpy(row, whole, length * sizeof *row);
    for (uint32_t child = own->first_child[metric]; child != NO_ID; child = own->next_child[child]) {
        const double *part = whole_row(own, child);
        for (size_t i = 0; own->is_loaded[child] && i < length; i++)
            row[i] -= part[i];
    }
    bool is_zero = true;
    for (size_t i = 0; i < length; i++) {
        bool counts = isfinite(row[i]) && fabs(row[i]) > ROUNDING_NOISE * fabs(whole[i]);
        row[i] = counts ? row[i] : 0;
        is_zero &= !counts;
    }
    return is_zero ? NULL : row;
}
