/* Regions and call paths as people name them. */
#pragma once

#include "model/profile.h"

/* A function without its return type, parameters and template arguments. To be freed. */
char *bare_region_name(const struct region *region);

/* A long C++ name loses its parameters and template arguments, which would fill a line. To be freed. */
char *short_region_name(const struct region *region);

/* By its full or mangled name, or by that without parameters. */
bool region_is_called(const struct region *region, const char *name);

/* The name of the path's region, then its parameters in brackets; to be freed. */
char *path_label(const struct profile *profile, uint32_t path);
