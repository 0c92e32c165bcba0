/* Reads pieces, and thereby merges them. */
#pragma once

#include "format/piece/state.h"
#include "model/experiment.h"

/* Adds the piece to the experiment: its processes and locations after those that are there, and its other definitions
 * and call paths where they are new. `mapping` gets the experiment's ids for the piece's, and is to be freed. */
bool piece_merge(struct experiment *experiment, const void *bytes, size_t size, struct id_mapping *mapping,
                 struct error *error);

/* Also gives the state that a piece on disk has, to be freed in any case. `most_members` limits the sum of the sizes
 * of its groups, and of its grids with their coordinates. */
bool piece_merge_with_state(struct experiment *experiment, const void *bytes, size_t size, uint64_t most_members,
                            struct id_mapping *mapping, struct piece_state *state, struct error *error);
