/* Restores the functions that a stack no longer shows, because each ended by jumping to the next. */
#pragma once

#include "symbols/binary.h"

/* A call went to the function at `first`, and the one at `reached` is running in its place. Gives the functions from
 * the first on, as far as all ways from one to the other agree, as a growable array. False if the first has no symbol.
 */
bool find_tail_called_frames(struct binary *binary, uint64_t first, struct binary *reached_binary, uint64_t reached,
                             struct source_frame **frames);
