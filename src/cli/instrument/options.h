/* What is to be measured, as the options of scorep and scorep-config say. */
#pragma once

#include "base/compiler.h"

enum choice { CHOICE_AUTOMATIC, CHOICE_YES, CHOICE_NO };

struct instrumentation {
    bool without_functions, keeps_inlining;
    bool without_threads;
    bool with_user_macros, with_pomp;
    enum choice mpi, openmp, opencl;
    const char *unsupported; /* the last option that asks for something we cannot measure, or NULL */
};

/* False if it is none of the options that both commands have. */
bool read_instrumentation_option(const char *option, struct instrumentation *wanted);

void warn_of_unsupported_option(const struct instrumentation *wanted);

#define INSTRUMENTATION_OPTIONS_HELP                                                                \
    "  --user            turn on the macros of SCOREP_User.h\n"                                     \
    "  --keep-inlining   leave inlining alone: less overhead, but small functions vanish\n"         \
    "  --nocompiler      do not instrument functions\n"                                             \
    "  --mpp=mpi|none    measure MPI, or do not (default: if the compiler links an MPI library)\n"  \
    "  --thread=KIND     omp, pthread (leaves OpenMP unmeasured) or none (default: what is used)\n" \
    "  --opencl          measure OpenCL even without -lOpenCL; --noopencl never does\n"
