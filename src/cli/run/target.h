/* Finds programs, and tells how they were built. */
#pragma once

#include "base/compiler.h"

struct target {
    bool is_instrumented, uses_open_mpi, uses_mpich, uses_openmp, uses_pthreads;
    bool is_script, is_static;
    char mpi_library[32]; /* the soname of the one that it links, or empty */
};

/* Looks on PATH and in `directory`, as launchers do. The result is to be freed; NULL when there is no such program. */
char *find_program(const char *word, const char *directory);

struct target inspect_target(const char *path);
