/* From the pieces that the processes hold at the end of a run to the files in its experiment directory. */
#pragma once

#include "base/byte_stream.h"
#include "format/otf2/location_writer.h"
#include "transport/transport.h"

struct run_files {
    const char *directory;
    const char *profile_name;                 /* without its suffix; NULL for no profile */
    const struct clock_offset *clock_offsets; /* this process's at start and end; NULL for no trace */
};

/* Collective, and all get the same result; only a process that knows the cause sets `error`. The empty `experiment`
 * gets the definitions of this process's subtree, which for rank 0 is the run. */
bool write_run_files(const struct transport *transport, const struct byte_writer *piece, const struct run_files *files,
                     struct experiment *experiment, struct error *error);
