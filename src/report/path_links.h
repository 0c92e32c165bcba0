/* Finds the call paths of one run in a profile of the same run, which may stem from another tool or an earlier
 * analysis. Its ids then say nothing, so paths are the same if their regions' names and files are. */
#pragma once

#include "model/profile.h"

/* By path of `tree`: the same path in the profile, or NO_ID; to be freed. */
uint32_t *link_call_paths(const struct call_tree *tree, const struct region *regions, const struct profile *profile);
