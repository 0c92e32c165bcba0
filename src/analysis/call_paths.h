/* The regions and call paths of the result. */
#pragma once

#include "analysis/context.h"

/* Classifies the trace's regions, and adds the artificial ones. */
void prepare_regions(struct analysis *analysis);

/* Collective. Merges the timelines' trees, in order of location, into one that all processes have. */
void unify_call_paths(struct analysis *analysis);
