/* Regions as people name them. */
#pragma once

#include "model/definitions.h"

/* A function without its return type, parameters and template arguments. To be freed. */
char *bare_region_name(const struct region *region);

/* A long C++ name loses its parameters and template arguments, which would fill a line. To be freed. */
char *short_region_name(const struct region *region);

/* By its full or mangled name, or by that without parameters. */
bool region_is_called(const struct region *region, const char *name);
