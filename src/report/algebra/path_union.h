/* Builds one call tree from those of several profiles. Paths are the same if their names and parameters are, all the
 * way from the root; lines and files may have changed between runs. Equal siblings are paired in their order. */
#pragma once

#include "model/profile.h"

/* Set `target`, which must have no regions yet, and zero the rest. */
struct path_union {
    struct profile *target;
    struct string_pool labels, region_keys;
    struct id_map first_twins; /* by parent and label */
    uint32_t *next_twins;      /* growable array by path */

    const struct profile *source;
    struct id_map latest_twins; /* like `first_twins`: the one that the source took last */
};

/* The target's path for the source's `path`, below the target's `parent`, which may be NO_ID. It is added if it is
 * new. Finish one source, which must be read from a file, before the next. */
uint32_t path_union_add(struct path_union *paths, const struct profile *source, uint32_t path, uint32_t parent);

void path_union_free(struct path_union *paths);
