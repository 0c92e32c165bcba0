/* A counter that costs nothing to read, so that only the tool's own work is timed. */
#include <stdlib.h>
#include <string.h>

#include <scorep/SCOREP_MetricPlugins.h>

static int32_t initialize(void)
{
    return 0;
}

static void finalize(void)
{
}

static SCOREP_Metric_Plugin_MetricProperties *get_event_info(char *token)
{
    SCOREP_Metric_Plugin_MetricProperties *metrics = calloc(2, sizeof *metrics);
    if (metrics)
        *metrics = (SCOREP_Metric_Plugin_MetricProperties){strdup(token), .value_type = SCOREP_METRIC_VALUE_UINT64};
    return metrics;
}

static int32_t add_counter(char *name)
{
    (void)name;
    return 0;
}

static uint64_t get_current_value(int32_t id)
{
    static uint64_t ticks;
    return ticks += 1 + (uint64_t)id;
}

SCOREP_METRIC_PLUGIN_ENTRY(ticks)
{
    return (SCOREP_Metric_Plugin_Info){SCOREP_METRIC_PLUGIN_VERSION, .initialize = initialize,
                                       .finalize = finalize,         .get_event_info = get_event_info,
                                       .add_counter = add_counter,   .get_current_value = get_current_value};
}
