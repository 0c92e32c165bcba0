/* Writes one profile from values that are spread over the processes. */
#pragma once

#include "model/profile.h"
#include "transport/transport.h"

/* Collective. Each process owns `own_locations` locations, following those of the rank before it, and `own_values`
 * gives rows of that width for rank 0's call paths. Rank 0, whose `path` and `profile` count, holds one batch of rows
 * at a time. Only rank 0 fails. */
bool write_shared_profile(const struct transport *transport, const char *path, const struct profile *profile,
                          size_t own_locations, struct row_source own_values, struct error *error);
