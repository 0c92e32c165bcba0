#include "report/values.h"

#include <string.h>

#include "base/containers.h"

bool is_task_root(const struct profile *profile, uint32_t path)
{
    const struct region *region = path_region(profile, path);
    return region->role == ROLE_ARTIFICIAL && strcmp(region->name, TASKS_REGION) == 0;
}

void values_init(struct values *values, const struct profile *profile, struct row_source source)
{
    size_t path_count = arrlenu(profile->tree.paths), location_count = arrlenu(profile->definitions.locations);
    *values = (struct values){.profile = profile,
                              .source = source,
                              .path_count = path_count,
                              .location_count = location_count,
                              .first_callee = allocate_ids(path_count),
                              .next_callee = allocate(path_count, sizeof(uint32_t)),
                              .fetched = allocate(location_count, sizeof(union value))};
    for (uint32_t path = (uint32_t)path_count; path-- > 0;) {
        uint32_t caller = profile->tree.paths[path].parent;
        if (caller == NO_ID || is_task_root(profile, path))
            continue;
        values->next_callee[path] = values->first_callee[caller];
        values->first_callee[caller] = path;
    }
}

void values_free(struct values *values)
{
    free(values->first_callee);
    free(values->next_callee);
    free(values->fetched);
}

static uint32_t first_contained(const struct values *values, uint32_t metric, uint32_t path)
{
    return values->profile->metrics[metric].includes_callees ? values->first_callee[path] : NO_ID;
}

bool values_has_row(const struct values *values, uint32_t metric, uint32_t path)
{
    if (metric == NO_ID || values->profile->metrics[metric].is_empty)
        return false;
    return values->source.has_row(values->source.context, metric, path) ||
           first_contained(values, metric, path) != NO_ID;
}

void values_add_stored_row(struct values *values, uint32_t metric, uint32_t path, double factor, double *row)
{
    struct row_source source = values->source;
    if (values->has_failed || !source.has_row(source.context, metric, path))
        return;
    memset(values->fetched, 0, values->location_count * sizeof *values->fetched);
    values->has_failed = !source.fetch(source.context, metric, &path, 1, values->fetched, &values->error);
    enum value_type type = values->profile->metrics[metric].type;
    for (size_t i = 0; i < values->location_count; i++)
        row[i] += factor * stored_as_real(values->fetched[i], type);
}

void values_add_row(struct values *values, uint32_t metric, uint32_t path, double factor, double *row)
{
    if (metric == NO_ID)
        return;
    values_add_stored_row(values, metric, path, factor, row);
    for (uint32_t callee = first_contained(values, metric, path); callee != NO_ID; callee = values->next_callee[callee])
        values_add_stored_row(values, metric, callee, -factor, row);
}

void values_get_row(struct values *values, uint32_t metric, uint32_t path, double *row)
{
    memset(row, 0, values->location_count * sizeof *row);
    values_add_row(values, metric, path, 1, row);
}

double sum_of(const double *row, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += row[i];
    return sum;
}

bool values_succeeded(const struct values *values, struct error *error)
{
    if (values->has_failed)
        *error = values->error;
    return !values->has_failed;
}
