/* Relates each location's work to that on the critical path. */
#pragma once

#include "analysis/context.h"

/* Collective. Needs the values of the critical path. */
void find_performance_impact(struct analysis *analysis);
