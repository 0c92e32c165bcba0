/* The names and shapes of a profile's three trees, as web/profile/profile.js reads them. */
#pragma once

#include <jansson.h>

#include "report/page/totals.h"

json_t *describe_metrics(const struct profile *profile, struct cell **totals);
json_t *describe_system(const struct profile *profile);

/* The regions that the outline uses, and its nodes' parameters. `region_of_node` gets an index into those regions for
 * each node, or NO_ID for a merged one. */
json_t *describe_program(const struct profile *profile, const struct outline *outline, uint32_t *region_of_node);
