/* Replays a part of a location's events again, after an analysis that kept details. */
#pragma once

#include "analysis/context.h"
#include "analysis/details.h"

/* The steps in a span of time, as a growable array. The first is at its start. */
struct step *steps_in(struct analysis *analysis, const struct timeline *timeline, struct span span);

void seek_points_free(struct seek_point *points);
