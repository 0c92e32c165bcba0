/* The recipes with which Cube's own tools post-process our files. The build generates them from the metric table. */
#pragma once

#include "model/profile.h"

/* NULL for a profile that is post-processed already, or has no time and visits. */
const char *remapping_for(const struct profile *profile);
