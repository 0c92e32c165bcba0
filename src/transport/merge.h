/* Merges the definitions and call trees of all processes, in a tree. No values travel. */
#pragma once

#include "model/experiment.h"
#include "transport/transport.h"

/* Collective. Afterwards rank 0's experiment describes the whole run, with processes and locations in order of rank,
 * and `global_ids` leads from this process's ids to those of the files; it is to be freed. A process that cannot read
 * another's message fails, but still plays its part. */
bool merge_experiments(const struct transport *transport, struct experiment *experiment, struct id_mapping *global_ids,
                       struct error *error);
