/* The values of asynchronous metric plug-ins. */
#include <stdlib.h>

#include "base/containers.h"
#include "runtime/adapters/counters/plugins.h"

static struct series {
    const struct metric_plugin *plugin;
    int32_t id;
    uint32_t metric;
    enum value_type type;
} * all_series; /* growable array */

struct sample {
    SCOREP_MetricTimeValuePair pair;
    const struct series *series;
    size_t order;
};

bool add_series(const struct metric_plugin *plugin, struct custom_metric custom, struct error *error)
{
    static struct arena arena;
    struct series series = {plugin, plugin->info.add_counter((char *)custom.metric.unique_name), NO_ID,
                            custom.metric.type};
    if (series.id < 0 || (series.metric = define_metric(&arena, custom)) == NO_ID)
        return failure(error, "the plug-in cannot start '%s'", custom.metric.unique_name);
    arrput(all_series, series);
    return true;
}

static int compare_samples(const void *left, const void *right)
{
    const struct sample *a = left, *b = right;
    return COMPARE(a->pair.timestamp, b->pair.timestamp) ?: COMPARE(a->order, b->order);
}

static struct sample *fetch_samples(void)
{
    struct sample *samples = NULL;
    for_each (series, all_series) {
        SCOREP_MetricTimeValuePair *pairs = NULL;
        uint64_t count = series->plugin->info.get_all_values(series->id, &pairs);
        for (uint64_t i = 0; pairs && i < count; i++) {
            struct sample sample = {pairs[i], series, arrlenu(samples)};
            arrput(samples, sample);
        }
        free(pairs);
    }
    return samples;
}

void write_series(void)
{
    struct sample *samples = fetch_samples();
    struct recorder *recorder = samples ? new_recorder("Metric", NO_ID) : NULL;
    if (recorder) {
        recorder->holds_only_metrics = true;
        snprintf(recorder->name, sizeof recorder->name, "Metric plug-ins");
        qsort(samples, arrlenu(samples), sizeof *samples, compare_samples);
        uint64_t begin = 0, end = clock_now();
        for_each_linked (struct recorder, older, &all_recorders)
            begin = older->frames[0].entered;
        for_each (sample, samples) {
            uint64_t time = sample->pair.timestamp < begin ? begin : sample->pair.timestamp;
            time = time < end ? time : end;
            union value value = {.count = sample->pair.value};
            if (recorder->mode & MODE_FORWARDED)
                forward_metric(recorder, time, sample->series->metric, sample->series->type, value);
            trace_metric(recorder, time, sample->series->metric, sample->series->type, value);
        }
    }
    arrfree(samples);
}
