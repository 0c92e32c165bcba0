/* The pieces in an experiment directory, merged in this process. */
#pragma once

#include "base/files.h"
#include "format/piece/state.h"
#include "model/experiment.h"

struct rank_piece {
    struct mapped_file file; /* empty if the rank left no usable piece */
    struct piece_state state;
    struct id_mapping ids;
    uint32_t first_location, location_count;
};

/* Every rank has a process and at least one location, so that ranks keep their numbers. */
struct merged_pieces {
    struct experiment experiment;
    struct rank_piece *ranks;          /* growable array */
    const struct process_state *first; /* of the lowest rank that has a piece */
    uint32_t present_count, damaged_count;
};

/* A damaged piece is reported and left out. Fails if none is usable. Free the result in any case. */
bool merge_piece_files(const char *directory, struct merged_pieces *merged, struct error *error);
void merged_pieces_free(struct merged_pieces *merged);

static inline bool has_piece(const struct rank_piece *rank)
{
    return rank->file.size > 0;
}

double seconds_covered(const struct process_state *state);
