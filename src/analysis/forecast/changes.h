/* Turns a change into the time that each stretch of each timeline gains or loses. */
#pragma once

#include "analysis/clock/dependencies.h"
#include "analysis/forecast/forecast.h"

/* Adds to `gains`, by location and node, how much longer the work just before that node would take. The work after a
 * location's last call counts for the node after its hubs. */
void apply_change(struct analysis *analysis, const struct change *change, double **gains);

static inline uint32_t end_node(const struct timeline *timeline)
{
    return first_hub(timeline) + timeline->hub_count;
}

static inline bool is_changed(const struct change *change, const struct timeline *timeline, uint32_t path)
{
    return timeline->paths[path].global_id != NO_ID && change->paths[timeline->paths[path].global_id];
}
