/* Reads anchor.xml, the definitions of a CUBE4 file. */
#pragma once

#include "base/files.h"
#include "format/cube/encoding.h"

/* Where a metric's values are, and in which form. */
struct metric_storage {
    uint32_t id_in_file;
    bool is_ghost; /* hidden in Cube; these have ids and members of their own */
    struct encoding encoding;
};

/* Fills the empty `profile`, and the growable array `storage` with an entry for each metric. */
bool anchor_read(struct mapped_file anchor, struct profile *profile, struct metric_storage **storage,
                 struct error *error);
