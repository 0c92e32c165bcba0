/* Runs the instrumenter's commands, or only prints them. Lists of words end with NULL. */
#pragma once

#include "base/compiler.h"

struct runner {
    bool is_verbose, is_dry_run;
};

/* Returns only after a dry run or a failure, with the exit status that a shell would give. */
int become_command(const struct runner *runner, char **words);

/* Waits for it, and returns its exit status. A signal that would end us ends it instead, and makes all later commands
 * fail, so that the caller can clean up. */
int run_and_wait(const struct runner *runner, char **words);
