/* The estimate of a trace's size from a profile, by region and by type of region, with and without a filter. */
#pragma once

#include <stdio.h>

#include "format/filter.h"
#include "model/profile.h"

/* Ties in a table keep this order. A region that calls one of the types after SCORE_COM is itself SCORE_COM. */
enum score_type {
    SCORE_ALL,
    SCORE_FLT,
    SCORE_USR,
    SCORE_SCOREP,
    SCORE_COM,
    SCORE_MPI,
    SCORE_OMP,
    SCORE_SHMEM,
    SCORE_PTHREAD,
    SCORE_CUDA,
    SCORE_OPENCL,
    SCORE_OPENACC,
    SCORE_MEMORY,
    SCORE_IO,
    SCORE_KOKKOS,
    SCORE_HIP,
    SCORE_LIB,
    SCORE_TYPE_COUNT
};

extern const struct score_type_traits {
    const char *name;
    bool is_filterable;
} score_types[SCORE_TYPE_COUNT];

struct score_row {
    const struct region *region; /* NULL in the row of a type */
    enum score_type type;
    bool is_filterable, is_removed;
    uint64_t max_bytes, total_bytes; /* of one process; of all */
    uint64_t visits, hits;
    double time;
};

struct score {
    struct score_row types[SCORE_TYPE_COUNT], filtered_types[SCORE_TYPE_COUNT];
    struct score_row *regions; /* growable array of those that were visited */
    uint64_t most_locations;   /* in a process */
    bool has_samples, has_filter;
};

/* Takes a profile that was read from a file. `filter` may be NULL. The result points into the profile. */
bool score_compute(struct score *score, const struct profile *profile, struct row_source source, struct filter *filter,
                   uint32_t counter_count, struct error *error);
void score_free(struct score *score);

static inline double microseconds_per_visit(const struct score_row *row)
{
    return row->visits ? row->time / (double)row->visits * 1e6 : 0;
}

/* What a MANGLED pattern is tested against. */
static inline const char *symbol_of(const struct region *region)
{
    return *region->mangled_name ? region->mangled_name : region->name;
}
