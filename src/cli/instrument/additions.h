/* The flags and libraries that turn a command into an instrumenting one. */
#pragma once

#include "base/error.h"
#include "cli/instrument/build_command.h"

enum choice { CHOICE_AUTOMATIC, CHOICE_YES, CHOICE_NO };

struct instrumentation {
    bool without_functions, keeps_inlining;
    bool without_threads;
    enum choice mpi, openmp;
};

/* The whole command as a growable array that ends in NULL; NULL on failure. */
char **instrumented_command(const struct build_command *command, const struct instrumentation *wanted,
                            struct error *error);
