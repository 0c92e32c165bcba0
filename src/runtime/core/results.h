/* From a process's piece to the files in the experiment directory. Failures are reported, not returned: the program is
 * over, and its exit status is its own. */
#pragma once

#include "base/byte_stream.h"

struct outputs {
    bool profile, trace;
};

/* Collective. */
void write_results(const struct byte_writer *piece, struct outputs outputs);

/* For a rank that ends without the others. */
void write_own_piece(const struct byte_writer *piece);
