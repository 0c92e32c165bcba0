/* What measured processes recorded, short of their events: one process's piece, or the union of several. A zeroed
 * experiment is empty. */
#pragma once

#include "model/profile.h"

enum measured_metric {
    MEASURED_VISITS,
    MEASURED_TIME,
    MEASURED_MIN_TIME,
    MEASURED_MAX_TIME,
    MEASURED_BYTES_PUT,
    MEASURED_BYTES_GET,
    MEASURED_BYTES_READ,
    MEASURED_BYTES_WRITTEN,
    MEASURED_BYTES_SENT,
    MEASURED_BYTES_RECEIVED,
    MEASURED_METRIC_COUNT,
    FIRST_VOLUME = MEASURED_BYTES_PUT,
    VOLUME_COUNT = MEASURED_METRIC_COUNT - FIRST_VOLUME,
};

/* A share of one call path's values on one location; the same pair may have several. */
struct path_values {
    uint32_t path, location;
    union value values[MEASURED_METRIC_COUNT];
};

/* Times are ticks of rank 0's clock. */
struct run_summary {
    uint64_t ticks_per_second, first_time, last_time;
    uint64_t start_date;       /* nanoseconds since 1970 */
    uint64_t most_event_ids;   /* the most ids that the events of one process may refer to */
    bool has_reused_locations; /* some location stands for several threads, one after another */
    uint64_t used_metrics;     /* a bit for each measured_metric that is not all zero */
};

struct experiment {
    struct profile profile;
    struct run_summary summary;
    struct string_pool event_strings; /* the texts that events refer to */
    uint8_t *matched_rules;           /* growable array: for each filter rule, whether it matched anything */
    struct path_values *values;       /* growable array, for the pieces that were read here only */
};

/* Ids of the same things in two experiments, as growable arrays indexed by the first's. */
enum id_kind {
    ID_STRING,
    ID_REGION,
    ID_SYSTEM_NODE,
    ID_GROUP,
    ID_COMMUNICATOR,
    ID_PATH,
    ID_FIRST_OBJECT,
    ID_KIND_COUNT = ID_FIRST_OBJECT + OBJECT_KIND_COUNT,
};

struct id_mapping {
    uint32_t *ids[ID_KIND_COUNT];
};

void run_summary_merge(struct run_summary *summary, const struct run_summary *other);

/* Defines the measured metrics in the profile, with their enum values as ids. */
void experiment_define_metrics(struct experiment *experiment);

/* Folds a share into the value that a location has so far. */
void combine_values(enum measured_metric metric, const struct path_values *share, union value *value);

void experiment_free(struct experiment *experiment);

/* Makes `first` lead to where `second` leads from there. */
void id_mapping_chain(struct id_mapping *first, const struct id_mapping *second);

void id_mapping_free(struct id_mapping *mapping);
