/* The kinds of time that all views of the page tell apart by colour. */
#pragma once

#include "model/definitions.h"

/* web/timeline/activities.js has the same order. */
enum activity {
    ACTIVITY_COMPUTATION,
    ACTIVITY_DEVICE,
    ACTIVITY_IO,
    ACTIVITY_MEASUREMENT,
    ACTIVITY_THREADS,
    ACTIVITY_MPI,
    ACTIVITY_WAITING,
    ACTIVITY_COUNT,
};

/* As the metrics divide the time. `classes` are the region's, or 0 if they are unknown. Never ACTIVITY_WAITING. */
enum activity activity_of(const struct region *region, uint64_t classes);
