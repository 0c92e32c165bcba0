/* A profile's values as reports need them: doubles, for each call path without its callees. */
#pragma once

#include "model/profile.h"

struct values {
    const struct profile *profile;
    struct row_source source;
    size_t path_count, location_count;
    uint32_t *first_callee, *next_callee; /* by path: the callees whose values a caller's contain */
    union value *fetched;

    /* After a failure, rows read as zero. Callers check once, at the end. */
    bool has_failed;
    struct error error;
};

/* `source` must have has_row. */
void values_init(struct values *values, const struct profile *profile, struct row_source source);
void values_free(struct values *values);

/* In these, the metric NO_ID is all zeros. */
bool values_has_row(const struct values *values, uint32_t metric, uint32_t path);
void values_add_row(struct values *values, uint32_t metric, uint32_t path, double factor, double *row);
void values_get_row(struct values *values, uint32_t metric, uint32_t path, double *row);

/* The exception: with the callees if the metric includes them. */
void values_add_stored_row(struct values *values, uint32_t metric, uint32_t path, double factor, double *row);

/* A count in a file may have wrapped around, where a counter ran backwards, and is then negative. */
static inline double stored_as_real(union value value, enum value_type type)
{
    return value_as_real(value, type == VALUE_UINT64 ? VALUE_INT64 : type);
}

/* A sum, minimum or maximum. Zero means "not visited", and is no extreme. */
static inline double combine_reals(enum value_type type, double first, double second)
{
    if (is_additive(type) || first == 0 || second == 0)
        return first + second;
    return (first < second) == (type == VALUE_MINIMUM) ? first : second;
}

double sum_of(const double *row, size_t count);

bool values_succeeded(const struct values *values, struct error *error);

/* The root of the separate tree in which tasks are shown again. */
bool is_task_root(const struct profile *profile, uint32_t path);
