#include "analysis/results.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "analysis/parallel/pool.h"
#include "base/patterns.h"
#include "base/sorting.h"
#include "transport/reduction.h"
#include "transport/shared_profile.h"

struct cell {
    uint32_t path, location;
    double value;
};

struct results {
    struct analysis *analysis;
    struct profile profile;
    uint32_t *sources; /* growable array: for each metric of the profile, ours or METRIC_COUNT plus a counter */
    /* This process's values of one metric, by global path. */
    uint32_t sorted_metric;
    struct cell *cells;
    uint32_t *starts;
};

static double *row_of_source(const struct timeline *timeline, uint32_t source)
{
    if (source < METRIC_COUNT)
        return find_row(timeline, source);
    for_each (row, timeline->counter_rows)
        if (row->metric == source - METRIC_COUNT)
            return row->values;
    return NULL;
}

/* The time of tasks is in their stubs already. */
static void include_callees(const struct timeline *timeline, double *values)
{
    for (size_t path = arrlenu(values); path-- > 1;)
        if (timeline->paths[path].kind != KIND_TASKS)
            values[timeline->tree.paths[path].parent] += values[path];
}

/* For waiting that is found like that of `from`, but has another place in the hierarchy. */
static void split_metric(const struct analysis *analysis, struct timeline *timeline, enum analysis_metric from,
                         const char *region_pattern, enum analysis_metric to)
{
    double *row = find_row(timeline, from);
    for (uint32_t path = 0; path < arrlenu(row); path++) {
        if (row[path] != 0 &&
            MATCHES(analysis->trace.definitions.regions[timeline->tree.paths[path].region].name, region_pattern)) {
            add_value(timeline, to, path, row[path]);
            row[path] = 0;
        }
    }
}

static void finish_values(struct worker *worker, struct timeline *timeline, void *context)
{
    (void)context;
    const struct analysis *analysis = worker->analysis;
    split_metric(analysis, timeline, METRIC_POLLING_WAIT, "MPI_Win_*", METRIC_RMA_POLLING_WAIT);
    split_metric(analysis, timeline, METRIC_OMP_EXPLICIT_BARRIER_WAIT, "*" UNCLASSIFIED_BARRIER_WORDS "*",
                 METRIC_OMP_UNCLASSIFIED_BARRIER_WAIT);
    uint32_t root = timeline->paths[ROOT_PATH].global_id;
    bool has_program =
        root != NO_ID && analysis->tree.paths[root].region != analysis->artificial[ARTIFICIAL_UNINSTRUMENTED];
    double *time = find_row(timeline, METRIC_TIME);
    include_callees(timeline, time);
    if (!has_program)
        time[ROOT_PATH] = 0;
    for_each (row, timeline->counter_rows) {
        if (analysis->trace.counters[row->metric].mode == COUNTER_ABSOLUTE || !row->values)
            continue;
        double outside = row->values[ROOT_PATH];
        include_callees(timeline, row->values);
        if (!has_program)
            row->values[ROOT_PATH] = outside;
    }
}

/* For each of our metrics and each counter: the number of locations that have it. */
static uint64_t *count_uses(const struct analysis *analysis)
{
    size_t count = METRIC_COUNT + arrlenu(analysis->trace.counters);
    uint64_t *uses = allocate(count, sizeof *uses);
    for_each_timeline (timeline, analysis) {
        for (size_t metric = 0; metric < METRIC_COUNT; metric++)
            uses[metric] += find_row(timeline, metric) != NULL;
        for_each (row, timeline->counter_rows)
            uses[METRIC_COUNT + row->metric]++;
    }
    transport_sum(analysis->transport, uses, count);
    return uses;
}

static bool is_wanted(const struct analysis *analysis, enum analysis_metric metric, uint64_t uses)
{
    const struct analysis_options *options = analysis->options;
    if (is_device_metric(metric) && !analysis->has_streams)
        return false;
    if (metric >= FIRST_ROOT_CAUSE_METRIC)
        return options->root_causes;
    return metric >= FIRST_CRITICAL_PATH_METRIC ? options->critical_path : metric != METRIC_HITS || uses > 0;
}

static void define_own_metrics(struct results *results, const uint64_t *uses)
{
    static const char *const units[] = {[UNIT_SECONDS] = "sec", [UNIT_COUNT] = "occ", [UNIT_BYTES] = "bytes"};
    uint32_t ids[METRIC_COUNT + 1] = {[METRIC_NONE] = NO_ID};
    for (uint32_t id = 0; id < METRIC_COUNT; id++) {
        const struct metric_description *own = &analysis_metrics[id];
        if (!is_wanted(results->analysis, id, uses[id]))
            continue;
        struct metric metric = {own->unique_name,
                                own->display_name,
                                units[own->unit],
                                own->description,
                                own->unit == UNIT_SECONDS ? VALUE_DOUBLE : VALUE_INT64,
                                .includes_callees = id == METRIC_TIME,
                                .is_empty = uses[id] == 0,
                                .parent = ids[own->parent]};
        ids[id] = profile_add_metric(&results->profile, metric);
        arrput(results->sources, id);
    }
}

/* Cube allows few characters in a unique name, and a counter may be named like another metric. */
static char *unique_counter_name(const struct profile *profile, const char *name)
{
    char *plain = copy_text(*name ? name : "counter");
    for (char *at = plain; *at; at++)
        if (!isalnum((unsigned char)*at) && *at != ':' && *at != '=')
            *at = '_';
    if (profile_find_metric(profile, plain) == NO_ID)
        return plain;
    char *numbered = format_text("%s_%zu", plain, arrlenu(profile->metrics));
    free(plain);
    return numbered;
}

static void define_counters(struct results *results, const uint64_t *uses)
{
    const struct trace_counter *counters = results->analysis->trace.counters;
    for (uint32_t id = 0; id < arrlenu(counters); id++) {
        if (uses[METRIC_COUNT + id] == 0)
            continue;
        const struct trace_counter *counter = &counters[id];
        bool is_level = counter->mode == COUNTER_ABSOLUTE;
        char *name = unique_counter_name(&results->profile, counter->name);
        struct metric metric = {name,
                                counter->name,
                                counter->unit,
                                counter->description,
                                is_level           ? VALUE_MAXIMUM
                                : counter->is_real ? VALUE_DOUBLE
                                                   : VALUE_INT64,
                                .includes_callees = !is_level,
                                .parent = NO_ID};
        profile_add_metric(&results->profile, metric);
        arrput(results->sources, METRIC_COUNT + id);
        free(name);
    }
}

static void sort_cells(struct results *results, uint32_t metric)
{
    const struct analysis *analysis = results->analysis;
    size_t path_count = arrlenu(analysis->tree.paths);
    results->sorted_metric = metric;
    arrsetlen(results->cells, 0);
    memset(results->starts, 0, (path_count + 1) * sizeof *results->starts);
    for_each_timeline (timeline, analysis) {
        const double *values = row_of_source(timeline, results->sources[metric]);
        for (size_t path = 0; path < arrlenu(values); path++) {
            uint32_t id = timeline->paths[path].global_id;
            if (values[path] != 0 && id != NO_ID) {
                arrput(results->cells, ((struct cell){id, timeline->location, values[path]}));
                results->starts[id + 1]++;
            }
        }
    }
    accumulate_counts(results->starts, path_count);
    sort_by_first_field(results->cells, arrlenu(results->cells), sizeof *results->cells, path_count);
}

static bool fetch_own_rows(void *context, uint32_t metric, const uint32_t *paths, size_t path_count, union value *rows,
                           struct error *error)
{
    (void)error;
    struct results *results = context;
    const struct analysis *analysis = results->analysis;
    if (metric != results->sorted_metric)
        sort_cells(results, metric);
    uint32_t source = results->sources[metric];
    bool is_time = source < METRIC_COUNT && analysis_metrics[source].unit == UNIT_SECONDS;
    bool is_integer = results->profile.metrics[metric].type == VALUE_INT64;
    for (size_t row = 0; row < path_count; row++)
        for (uint32_t i = results->starts[paths[row]]; i < results->starts[paths[row] + 1]; i++) {
            const struct cell *cell = &results->cells[i];
            union value *value = &rows[row * analysis->count + cell->location - analysis->first];
            if (is_integer)
                value->signed_count = llrint(cell->value);
            else
                value->real = is_time ? cell->value / (double)analysis->trace.ticks_per_second : cell->value;
        }
    return true;
}

bool write_results(struct analysis *analysis, const struct attribute *attributes, const char *path, struct error *error)
{
    run_per_location(analysis, finish_values, NULL);
    /* The profile borrows the definitions and the tree. */
    struct results results = {analysis,
                              {analysis->trace.definitions, analysis->tree},
                              .sorted_metric = NO_ID,
                              .starts = allocate(arrlenu(analysis->tree.paths) + 1, sizeof *results.starts)};
    uint64_t *uses = count_uses(analysis);
    define_own_metrics(&results, uses);
    define_counters(&results, uses);
    profile_add_attribute(&results.profile, "Creator", "Partitur Trace Analyzer " PARTITUR_VERSION);
    for_each (attribute, attributes)
        profile_add_attribute(&results.profile, attribute->key, attribute->value);

    bool is_written = write_shared_profile(analysis->transport, path, &results.profile, analysis->count,
                                           (struct row_source){fetch_own_rows, &results}, error);
    analysis->trace.definitions = results.profile.definitions;
    arrfree(results.profile.metrics);
    arrfree(results.profile.attributes);
    arrfree(results.sources);
    arrfree(results.cells);
    free(results.starts);
    free(uses);
    return is_written;
}
