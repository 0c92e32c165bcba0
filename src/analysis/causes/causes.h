/* The passes that follow settled waits back to their causes. Both are collective. */
#pragma once

#include "analysis/context.h"

/* Charges each wait to the work that made its causer late. */
void find_root_causes(struct analysis *analysis);

/* Finds the chain of work that sets the run time, and what its imbalance costs the other locations. */
void find_critical_path(struct analysis *analysis);
