/* Applies a filter to an object file, by taking the calls of hooks out of the functions that it excludes. Functions get
 * their names and files from the code that names them at run time, so a filter means the same in both places. */
#pragma once

#include "cli/instrument/runner.h"
#include "format/filter.h"

/* May leave a file in the folder `scratch`. */
bool filter_object(const char *path, struct filter *filter, const char *scratch, const struct runner *runner,
                   struct error *error);
