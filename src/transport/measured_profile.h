/* Writes the profile of a merged experiment. */
#pragma once

#include "model/experiment.h"
#include "transport/transport.h"

/* Collective, after merge_experiments. The experiment's first `own_locations` locations are those whose values this
 * process has. Only rank 0 fails. */
bool write_measured_profile(const struct transport *transport, const char *path, struct experiment *experiment,
                            size_t own_locations, const struct id_mapping *global_ids, struct error *error);
