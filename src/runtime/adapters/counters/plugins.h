/* Metric plug-ins. Synchronous ones are sources of counters; asynchronous ones bring their own timestamps. */
#pragma once

#include <scorep/SCOREP_MetricPlugins.h>

#include "runtime/adapters/counters/counters.h"

struct metric_plugin {
    SCOREP_Metric_Plugin_Info info;
    char *name, *setting;
    bool is_responsible; /* this process is one that reads it */
};

/* Whether there is any. */
bool load_metric_plugins(void);
void add_plugin_sets(bool is_per_process);
void tell_metric_plugins(enum observed_stage stage);

/* Starts an asynchronous metric. All of them are fetched when the run ends, and written to a location of their own. */
bool add_series(const struct metric_plugin *plugin, struct custom_metric custom, struct error *error);
void write_series(void);
