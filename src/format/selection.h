/* The file of SCOREP_SELECTIVE_CONFIG_FILE: on each line a region's name, then perhaps which of its visits, counted
 * from 0, as in "solve 3, 10:12". */
#pragma once

#include "base/error.h"

struct visit_range {
    uint64_t first, last;
};

struct selection;

/* A syntax error names the file, line and token. */
struct selection *selection_read(const char *path, struct error *error);
void selection_free(struct selection *selection);

/* A growable array, or NULL for a region that is not named. */
const struct visit_range *selection_find(struct selection *selection, const char *region);
