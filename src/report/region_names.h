/* Regions as people name them: a C++ function without its parameters and template arguments, which would fill a line.
 */
#pragma once

#include "model/definitions.h"

/* To be freed. */
char *short_region_name(const struct region *region);

/* By its full, short or mangled name. */
bool region_is_called(const struct region *region, const char *name);
