/* A metric plug-in NAME is a library libNAME.so that defines SCOREP_METRIC_PLUGIN_ENTRY(NAME). See plugins.md in the
 * manual. */
#ifndef SCOREP_METRIC_PLUGINS_H
#define SCOREP_METRIC_PLUGINS_H

#include <stdbool.h>

#include <scorep/SCOREP_MetricTypes.h>

#define SCOREP_METRIC_PLUGIN_VERSION 1

#ifdef __cplusplus
#define SCOREP_METRIC_PLUGIN_ENTRY(name) \
    extern "C" SCOREP_Metric_Plugin_Info SCOREP_MetricPlugin_##name##_get_info(void)
#else
#define SCOREP_METRIC_PLUGIN_ENTRY(name) SCOREP_Metric_Plugin_Info SCOREP_MetricPlugin_##name##_get_info(void)
#endif

/* A value of 1 means base to the power of exponent, in this unit. */
typedef struct SCOREP_Metric_Plugin_MetricProperties {
    char *name, *description;
    SCOREP_MetricMode mode;
    SCOREP_MetricValueType value_type;
    SCOREP_MetricBase base;
    int64_t exponent;
    char *unit;
} SCOREP_Metric_Plugin_MetricProperties;

/* Leave zero what the plug-in does not use. */
typedef struct SCOREP_Metric_Plugin_Info {
    uint32_t plugin_version;
    SCOREP_MetricPer run_per;
    SCOREP_MetricSynchronicity sync;
    uint64_t delta_t; /* has no effect */

    int32_t (*initialize)(void); /* 0 on success */
    void (*finalize)(void);
    /* The metrics that one word of SCOREP_METRIC_NAME stands for, up to one without a name. */
    SCOREP_Metric_Plugin_MetricProperties *(*get_event_info)(char *token);
    /* Starts a metric for the calling thread. Returns an id for the functions below, or a negative number. */
    int32_t (*add_counter)(char *metric_name);

    uint64_t (*get_current_value)(int32_t id);               /* for SCOREP_METRIC_STRICTLY_SYNC */
    bool (*get_optional_value)(int32_t id, uint64_t *value); /* for SCOREP_METRIC_SYNC */
    /* For the asynchronous kinds: the clock for their timestamps, and their values in an array from malloc. */
    void (*set_clock_function)(uint64_t (*clock_time)(void));
    uint64_t (*get_all_values)(int32_t id, SCOREP_MetricTimeValuePair **time_value_list);

    void (*synchronize)(bool is_responsible, SCOREP_MetricSynchronizationMode sync_mode);
    uint64_t reserved[92];
} SCOREP_Metric_Plugin_Info;

#endif
