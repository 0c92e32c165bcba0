/* From a process's piece to the files in the experiment directory. Failures are reported, not returned: the program is
 * over, and its exit status is its own. */
#pragma once

#include "base/byte_stream.h"

struct outputs {
    bool profile, trace;
};

/* Collective. If anything cannot be written, each process leaves a checkpoint instead. */
void write_results(const struct byte_writer *piece, struct outputs outputs);
