#include "report/hierarchy/sanity.h"

#include <math.h>

#include "base/containers.h"
#include "base/patterns.h"
#include "report/values.h"

/* Differences of clock readings may round to just below zero. */
static const double tolerance = 1e-6;

static bool check_metric(struct values *values, uint32_t metric, double *row, struct error *error)
{
    const struct profile *profile = values->profile;
    for (uint32_t path = 0; path < values->path_count; path++) {
        if (!values_has_row(values, metric, path))
            continue;
        values_get_row(values, metric, path, row);
        for (size_t location = 0; location < values->location_count; location++)
            if (!isfinite(row[location]) || row[location] < -tolerance)
                return failure(error, "the metric '%s' is %g at call path %u (%s) on location %zu",
                               profile->metrics[metric].unique_name, row[location], path,
                               path_region(profile, path)->name, location);
    }
    return values_succeeded(values, error);
}

bool sanity_check(struct cube *cube, enum sanity_level level, struct error *error)
{
    if (level == SANITY_NONE)
        return true;
    const struct metric *metrics = cube_profile(cube)->metrics;
    struct values values;
    values_init(&values, cube_profile(cube), cube_values(cube));
    double *row = allocate(values.location_count, sizeof *row);
    bool is_sound = true;
    for (uint32_t id = 0; is_sound && id < arrlenu(metrics); id++)
        if (level == SANITY_FULL ? MATCHES(metrics[id].unit, "sec", "occ", "bytes")
                                 : MATCHES(metrics[id].unique_name, "time", "visits"))
            is_sound = check_metric(&values, id, row, error);
    free(row);
    values_free(&values);
    return is_sound;
}
