/* Substrate plug-ins: libraries that are given the program's events. */
#pragma once

#include <scorep/SCOREP_SubstratePlugins.h>

#include "runtime/core/observers.h"

enum { MOST_SUBSTRATES = 16 };

extern struct substrate {
    SCOREP_SubstratePluginInfo info;
    SCOREP_Substrates_Callback events[SCOREP_SUBSTRATES_NUM_EVENTS]; /* there are none while recording is off */
} substrates[MOST_SUBSTRATES];
extern size_t substrate_count;

#define for_each_substrate(each) \
    for (const struct substrate *each = substrates; each < substrates + substrate_count; each++) // NOLINT

/* Calls that function of each plug-in that has it. */
#define TELL(function, ...)      \
    for_each_substrate (each)    \
        if (each->info.function) \
    each->info.function(__VA_ARGS__)

/* Needs `location` and `time`. The further arguments are evaluated only for a plug-in that takes the event. */
#define DELIVER(event, type, ...)               \
    for_each_substrate (each)                   \
        if (each->events[SCOREP_EVENT_##event]) \
    ((SCOREP_Substrates_##type##Cb)each->events[SCOREP_EVENT_##event])(location, time, ##__VA_ARGS__)

struct SCOREP_Location {
    const struct recorder *recorder;
    uint64_t last_time;
    uint32_t open_teams;
    void *data[MOST_SUBSTRATES];
};

/* For an event at `time`, which is raised to that of the one before. NULL when memory has run out. */
struct SCOREP_Location *location_at(struct recorder *recorder, uint64_t *time);

static inline uint64_t *counters_of(const struct SCOREP_Location *location)
{
    return (uint64_t *)location->recorder->counter_values;
}

static inline SCOREP_TaskHandle implicit_task_of(struct SCOREP_Location *location)
{
    return (SCOREP_TaskHandle)location;
}

void add_getters(SCOREP_SubstratePluginCallbacks *callbacks);
void add_communication(SCOREP_SubstratePluginCallbacks *callbacks);
