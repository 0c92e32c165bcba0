/* Builds that take more than one command: with --pomp a source is rewritten before it is compiled, and with
 * --instrument-filter its object file afterwards. */
#pragma once

#include "cli/instrument/additions.h"
#include "cli/instrument/runner.h"

struct build {
    struct build_command command;
    struct toolchain toolchain;
    struct instrumentation wanted;
    struct runner runner;
    const char *filter_file; /* or NULL */
    const char *opari_options;
    bool keeps_files;
};

bool needs_stages(const struct build *build);

/* Returns the exit status. Sets the error unless a command has explained the failure. */
int build_in_stages(const struct build *build, struct error *error);
