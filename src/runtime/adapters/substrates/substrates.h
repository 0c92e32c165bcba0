/* Substrate plug-ins: libraries that are given the program's events. */
#pragma once

#include <scorep/SCOREP_SubstratePlugins.h>

#include "runtime/core/observers.h"

enum { MOST_SUBSTRATES = 16, MOST_REGION_HANDLES = 1 << 20 };

/* A region's handle is its id plus one, and a counter's its index plus one. There is one of each of these. */
enum { COUNTER_SET_HANDLE = 1, PROGRAM_NAME_HANDLE = 1 };

struct SCOREP_Location {
    const struct recorder *recorder;
    void *data[MOST_SUBSTRATES];
};

/* By handle. */
extern struct known_region {
    const struct region *region;
    atomic_bool is_announced;
} * known_regions;

void add_getters(SCOREP_SubstratePluginCallbacks *callbacks);
void add_communication(SCOREP_SubstratePluginCallbacks *callbacks);
