/* The filter that stands for what the overhead budget has dropped. */
#pragma once

#include "base/error.h"
#include "model/definitions.h"

#define USER_FILTER_FILE "scorep.filter" /* in the experiment directory, as is the next */
#define DROPPED_FILTER_FILE "partitur.filter"

/* A filter knows functions by their symbols. So this marks as dropped all that share one with a dropped function. */
void drop_namesakes(struct definitions *definitions);

/* The run's own filter, followed by the dropped functions. Writes nothing if there are none. */
bool write_dropped_filter(const char *directory, const struct definitions *definitions, struct error *error);
