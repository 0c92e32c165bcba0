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

/* A metric that only some runs have, such as a hardware counter or the program's own. Its name identifies it. */
struct custom_metric {
    struct metric metric;
    uint8_t source, mode; /* OTF2's metric type and mode */
};

struct custom_value {
    uint32_t path, location, metric;
    union value value;
};

/* A region with parameters. Until the profile is written, a call path refers to one by VARIANT_BIT and its index. */
struct variant {
    uint32_t region;
    const char *parameters; /* for each, "n" (numeric) or "s" before the name, then the value, with FIELD_SEPARATORs */
};

#define VARIANT_BIT (1U << 31)

/* The ticks that a call path has spent on one source line. */
struct line_time {
    uint32_t path;
    struct path_line place;
    uint64_t time;
};

/* Times are ticks of rank 0's clock. */
struct run_summary {
    uint64_t ticks_per_second, first_time, last_time;
    uint64_t start_date;       /* nanoseconds since 1970 */
    uint64_t most_event_ids;   /* the most ids that the events of one process may refer to */
    bool has_reused_locations; /* some location stands for several threads, one after another */
    bool has_gaps;             /* recording was off for a time, so that events may lack their partners */
    uint64_t used_metrics;     /* a bit for each measured_metric that is not all zero */
    uint64_t overhead_ticks;   /* an estimate, summed over locations */
    uint64_t trace_end;        /* when the trace met its limit, or 0 */
};

struct experiment {
    struct profile profile;
    struct run_summary summary;
    const char *partial_note;             /* what is missing, if the run did not finish */
    struct string_pool event_strings;     /* the texts that events refer to */
    uint8_t *matched_rules;               /* growable array: for each filter rule, whether it matched anything */
    struct path_values *values;           /* growable array, for the pieces that were read here only */
    struct custom_value *custom_values;   /* likewise */
    struct custom_metric *custom_metrics; /* growable array */
    struct variant *variants;             /* growable array */
    struct attribute *notes;              /* growable array: what the first process to say so said of the run */
    struct line_time *line_times;         /* growable array, summed over locations */
    struct id_map custom_metric_ids, variant_ids, line_ids, line_time_ids;
};

/* Ids of the same things in two experiments, as growable arrays indexed by the first's. */
enum id_kind {
    ID_STRING,
    ID_REGION,
    ID_SYSTEM_NODE,
    ID_GROUP,
    ID_COMMUNICATOR,
    ID_PATH,
    ID_METRIC,
    ID_FIRST_OBJECT,
    ID_KIND_COUNT = ID_FIRST_OBJECT + OBJECT_KIND_COUNT,
};

struct id_mapping {
    uint32_t *ids[ID_KIND_COUNT];
};

void run_summary_merge(struct run_summary *summary, const struct run_summary *other);

/* From the beginning of the run to the end of its trace. */
uint64_t traced_ticks(const struct run_summary *summary);

uint32_t intern_custom_metric(struct experiment *experiment, struct custom_metric custom);

/* Both copy their texts. A note does not replace an earlier one. */
void experiment_add_note(struct experiment *experiment, struct attribute note);
void experiment_add_line_time(struct experiment *experiment, struct line_time share);

/* NULL if there is none. */
const char *experiment_find_note(const struct experiment *experiment, const char *key);

/* Gives each path of the profile the line that has most of its time. `path_ids` lead to the profile's paths. */
void experiment_choose_lines(struct experiment *experiment, const uint32_t *path_ids);

/* With VARIANT_BIT set, unless there are no parameters. */
uint32_t intern_variant(struct experiment *experiment, uint32_t region, const char *parameters);

/* The variant that a call path's `region` stands for. */
struct variant variant_of(const struct experiment *experiment, uint32_t region);

/* Defines the profile's metrics: the measured ones with their enum values as ids, then the custom ones. Also replaces
 * variants by regions and parameters, after which no more pieces can be merged. */
void experiment_complete_profile(struct experiment *experiment);

enum value_type measured_value_type(enum measured_metric metric);

/* Folds a share into the value that a location has so far. */
void combine_values(enum value_type type, union value added, union value *value);

void experiment_free(struct experiment *experiment);

/* Makes `first` lead to where `second` leads from there. */
void id_mapping_chain(struct id_mapping *first, const struct id_mapping *second);

void id_mapping_free(struct id_mapping *mapping);
