/* Understands the command that `run` or scan is given: the launcher, the number of ranks and the measured program. */
#pragma once

#include "base/error.h"
#include "cli/run/target.h"

enum launcher { NO_LAUNCHER, OPEN_MPI, HYDRA, SLURM, OTHER_LAUNCHER };

/* One program of an MPMD line, or the only one. */
struct launch_part {
    size_t options_start, options_end; /* the launcher's words for it */
    const char *target_word;
    size_t target_index;
    struct target target;
    uint64_t ranks; /* 0 when unknown */
};

enum accepted_programs { ONLY_INSTRUMENTED, ANY_PROGRAM };

struct launch_line {
    enum accepted_programs accepted;
    char **words; /* ends with NULL */
    enum launcher launcher;
    struct launch_part *parts;      /* growable array */
    uint64_t ranks_per_node, nodes; /* 0 when unknown */
    const char *directory;          /* in which the programs start */
};

/* Free the line even if this fails. */
bool launch_line_parse(struct launch_line *line, char **words, enum accepted_programs accepted, struct error *error);
void launch_line_free(struct launch_line *line);

/* Scalasca's name for the experiment, such as scorep_bt_4x6_sum; to be freed. */
char *experiment_name(const struct launch_line *line, bool is_trace);
