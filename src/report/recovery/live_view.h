/* One screen on a running job, from its pieces: where the time goes, how much of it is MPI, and the imbalance. */
#pragma once

#include <stdio.h>

#include "report/recovery/pieces.h"

void print_live_view(const struct merged_pieces *merged, size_t path_count, FILE *stream);
