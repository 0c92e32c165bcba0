/* Handles number the definitions of all kinds from 1. Plug-ins are told of each before the first event that has it.
 * Past a million there are no more, and the functions here give 0, the invalid handle. */
#pragma once

#include "runtime/adapters/substrates/substrates.h"
#include "runtime/core/metrics.h"

union definition {
    struct {
        const struct region *region;
        uint32_t region_number; /* without gaps, from 0 */
    };
    const struct custom_metric *metric;
    struct sampling_set {
        const SCOREP_MetricHandle *members;
        uint32_t count;
        SCOREP_MetricOccurrence occurrence;
    } set;
    struct {
        const char *name; /* of a string, file, parameter or paradigm */
        uint32_t type;
        SCOREP_ParadigmClass paradigm_class;
    };
};

/* By handle. */
extern union definition *handle_definitions;

/* False when memory has run out. */
bool handles_start(void);

/* Held while plug-ins are told of a definition or a location, so that they need no lock for it. */
extern struct spin_lock announcing;

SCOREP_RegionHandle region_handle(const struct measured_region *region);
SCOREP_StringHandle string_handle(uint32_t id);
SCOREP_ParameterHandle parameter_handle(uint32_t id);

/* For the kinds that have no getters, such as communicators. */
SCOREP_AnyHandle plain_handle(SCOREP_HandleType type, uint32_t id);

/* A set with that one metric. */
SCOREP_SamplingSetHandle metric_set_handle(uint32_t metric, SCOREP_MetricOccurrence occurrence);

/* The counters that are read at each enter and leave; invalid if there are none. */
SCOREP_SamplingSetHandle counter_set_handle(void);

/* In getters.c. */
SCOREP_ParadigmType paradigm_type(enum paradigm paradigm);
