#include "model/experiment.h"

#include "base/containers.h"

static const struct metric measured_metrics[MEASURED_METRIC_COUNT] = {
    {"visits", "Visits", "occ", "Number of visits", VALUE_UINT64},
    {"time", "Time", "sec", "Time spent on the call path", VALUE_DOUBLE, .includes_callees = true},
    {"min_time", "Minimum Inclusive Time", "sec", "Shortest visit, callees included", VALUE_MINIMUM},
    {"max_time", "Maximum Inclusive Time", "sec", "Longest visit, callees included", VALUE_MAXIMUM},
    {"bytes_put", "bytes_put", "bytes", "Bytes written to other processes by one-sided operations", VALUE_UINT64},
    {"bytes_get", "bytes_get", "bytes", "Bytes read from other processes by one-sided operations", VALUE_UINT64},
    {"io_bytes_read", "io_bytes_read", "bytes", "Bytes read from files", VALUE_UINT64},
    {"io_bytes_written", "io_bytes_written", "bytes", "Bytes written to files", VALUE_UINT64},
    {"bytes_sent", "bytes_sent", "bytes", "Bytes sent in messages and collective operations", VALUE_UINT64},
    {"bytes_received", "bytes_received", "bytes", "Bytes received in messages and collective operations", VALUE_UINT64},
};

void run_summary_merge(struct run_summary *summary, const struct run_summary *other)
{
    if (!summary->ticks_per_second)
        *summary = *other;
    if (other->first_time < summary->first_time) {
        summary->first_time = other->first_time;
        summary->start_date = other->start_date;
    }
    if (other->last_time > summary->last_time)
        summary->last_time = other->last_time;
    if (other->most_event_ids > summary->most_event_ids)
        summary->most_event_ids = other->most_event_ids;
    summary->has_reused_locations |= other->has_reused_locations;
    summary->used_metrics |= other->used_metrics;
}

void experiment_define_metrics(struct experiment *experiment)
{
    for (unsigned id = 0; id < MEASURED_METRIC_COUNT; id++) {
        struct metric metric = measured_metrics[id];
        metric.parent = NO_ID;
        metric.is_empty = !(experiment->summary.used_metrics >> id & 1);
        profile_add_metric(&experiment->profile, metric);
    }
}

void combine_values(enum measured_metric metric, const struct path_values *share, union value *value)
{
    union value added = share->values[metric];
    switch (measured_metrics[metric].type) {
    case VALUE_DOUBLE:
        value->real += added.real;
        break;
    case VALUE_MINIMUM:
        /* Zero stands for "not visited". */
        if (added.real > 0 && (value->real == 0 || added.real < value->real))
            *value = added;
        break;
    case VALUE_MAXIMUM:
        if (added.real > value->real)
            *value = added;
        break;
    default:
        value->count += added.count;
    }
}

void experiment_free(struct experiment *experiment)
{
    profile_free(&experiment->profile);
    string_pool_free(&experiment->event_strings);
    arrfree(experiment->matched_rules);
    arrfree(experiment->values);
}

void id_mapping_chain(struct id_mapping *first, const struct id_mapping *second)
{
    for (int kind = 0; kind < ID_KIND_COUNT; kind++)
        for_each (id, first->ids[kind])
            *id = second->ids[kind][*id];
}

void id_mapping_free(struct id_mapping *mapping)
{
    for (int kind = 0; kind < ID_KIND_COUNT; kind++)
        arrfree(mapping->ids[kind]);
}
