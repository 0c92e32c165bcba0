/* Finds out which compiler and which MPI library are behind a command. */
#pragma once

#include "base/error.h"
#include "cli/instrument/build_command.h"

enum compiler_family { COMPILER_OTHER, COMPILER_GCC, COMPILER_CLANG };

struct toolchain {
    const char *compiler; /* the real one */
    enum compiler_family family;
    char **added;           /* growable array: the arguments that a wrapper such as mpicc adds */
    bool prefers_few_words; /* MPICH's wrapper is a script that starts processes for each argument */
};

struct toolchain find_toolchain(const struct build_command *command);

/* The path of the shared library that the command links as -l<name> or by its path, or NULL. To be freed. */
char *find_linked_library(const struct build_command *command, const struct toolchain *toolchain, const char *name);
