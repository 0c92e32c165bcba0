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
};

struct attribute {
    const char *key, *value;
};

struct profile {
    struct definitions definitions;
    struct call_tree tree;
    struct metric *metrics;       /* growable array, parents first */
    struct attribute *attributes; /* growable array */
};

/* Where a profile's values come from. `fetch` gets zeroed `rows` and fills in one row for each of `paths`; a row has
 * one value for each location, in order of id. */
struct row_source {
    bool (*fetch)(void *context, uint32_t metric, const uint32_t *paths, size_t path_count, union value *rows,
                  struct error *error);
    void *context;
};

/* Both copy their texts. */
uint32_t profile_add_metric(struct profile *profile, struct metric metric);
void profile_add_attribute(struct profile *profile, const char *key, const char *value);

/* NO_ID and NULL when there is none. */
uint32_t profile_find_metric(const struct profile *profile, const char *unique_name);
const char *profile_find_attribute(const struct profile *profile, const char *key);

void profile_free(struct profile *profile);
