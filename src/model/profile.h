/* The three dimensions of a profile: metrics, call paths and locations. The values stay with whoever has them (a file,
 * an analysis, other processes) and are fetched a few rows at a time. A zeroed profile is empty. */
#pragma once

#include "base/error.h"
#include "model/call_tree.h"
#include "model/definitions.h"

enum value_type { VALUE_DOUBLE, VALUE_UINT64, VALUE_INT64, VALUE_MINIMUM, VALUE_MAXIMUM };

/* `real` for doubles, minima and maxima. */
union value {
    double real;
    uint64_t count;
    int64_t signed_count;
};

struct metric {
    const char *unique_name, *display_name, *unit, *description;
    enum value_type type;
    bool includes_callees; /* a call path's value contains those of the paths below it */
    bool is_empty;         /* all values are zero and need not be fetched */
    uint32_t parent;       /* NO_ID for a root; a parent's value contains its children's */
    bool is_void;          /* does not apply to this run; viewers grey it out */
    bool is_opaque;        /* a formula or a compound value in a file, which reads as empty */
};

struct attribute {
    const char *key, *value;
};

/* Tells apart sibling paths to the same region. */
struct parameter {
    uint32_t path;
    bool is_numeric;
    const char *key, *value;
};

/* Where most of a call path's own time was: the line of the call, or for a sampled function its hottest line. */
struct path_line {
    const char *file;
    int32_t line; /* 0 when unknown */
};

/* A Cartesian grid of locations. */
struct topology {
    const char *name;
    struct dimension {
        const char *name;
        uint32_t size;
        bool is_periodic;
    } * dimensions; /* growable array */
    struct grid_point {
        uint32_t location;
        const char *coordinates; /* a number for each dimension, with blanks between */
    } * points;                  /* growable array */
};

/* A file's own words for a region, which can say more than the enums: "libwrap:fftw", "dynamic phase". */
struct region_words {
    const char *paradigm, *role;
    bool is_program; /* it has a count of arguments, perhaps 0 */
};

struct profile {
    struct definitions definitions;
    struct call_tree tree;
    struct metric *metrics;            /* growable array, parents first */
    struct attribute *attributes;      /* growable array */
    struct parameter *parameters;      /* growable array, ordered by path */
    struct path_line *path_lines;      /* growable array by path; may end before the last */
    struct topology *topologies;       /* growable array */
    struct region_words *region_words; /* growable array by region; empty unless read from a file */
    uint32_t *creators;                /* likewise, by process: the one that an accelerator works for, else itself */
    uint32_t *path_numbers;            /* likewise, by path: its id in the file, unchecked */
};

/* Where a profile's values come from. `fetch` gets zeroed `rows` and fills in one row for each of `paths`; a row has
 * one value for each location, in order of id. */
struct row_source {
    bool (*fetch)(void *context, uint32_t metric, const uint32_t *paths, size_t path_count, union value *rows,
                  struct error *error);
    void *context;
    /* Optional. False promises a row of zeros, which then is not fetched. */
    bool (*has_row)(void *context, uint32_t metric, uint32_t path);
};

static inline bool is_additive(enum value_type type)
{
    return type != VALUE_MINIMUM && type != VALUE_MAXIMUM;
}

static inline bool is_integral(enum value_type type)
{
    return type == VALUE_UINT64 || type == VALUE_INT64;
}

static inline double value_as_real(union value value, enum value_type type)
{
    return type == VALUE_UINT64 ? (double)value.count : type == VALUE_INT64 ? (double)value.signed_count : value.real;
}

static inline const struct region *path_region(const struct profile *profile, uint32_t path)
{
    return &profile->definitions.regions[profile->tree.paths[path].region];
}

/* These copy their texts. */
uint32_t profile_add_metric(struct profile *profile, struct metric metric);
void profile_add_attribute(struct profile *profile, const char *key, const char *value);
void profile_set_path_line(struct profile *profile, uint32_t path, struct path_line line);

struct path_line profile_path_line(const struct profile *profile, uint32_t path);

/* The first of the path's `count` parameters. */
const struct parameter *profile_parameters(const struct profile *profile, uint32_t path, size_t *count);

/* NO_ID and NULL when there is none. */
uint32_t profile_find_metric(const struct profile *profile, const char *unique_name);
const char *profile_find_attribute(const struct profile *profile, const char *key);

void profile_free(struct profile *profile);
