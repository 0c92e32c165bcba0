/* What `partitur run` and the processes that it starts agree on. The gate uses this without the C library. */
#pragma once

#include "base/text.h"

/* The command as the user typed it. */
#define COMMAND_VARIABLE "PARTITUR_COMMAND"

/* The real path of the program that the command names, unless that is a script other than Python's; after
 * TARGET_IS_ONLY if no other program may be measured. */
#define TARGET_VARIABLE "PARTITUR_TARGET"
#define TARGET_IS_ONLY "only:"

/* From the gate to the runtime that it has preloaded. A candidate counts only if it goes on to use MPI. */
#define PRELOADED_VARIABLE "PARTITUR_PRELOADED"
#define PRELOADED_APPLICATION "application"
#define PRELOADED_CANDIDATE "candidate"

#define GATE_LIBRARY "libpartitur_gate.so"

static inline bool is_mpi_library(const char *soname)
{
    return after_prefix(soname, "libmpi.so.") || after_prefix(soname, "libmpich.so.");
}

/* Shells, and commands that only start another. */
static inline bool is_wrapper_program(const char *name)
{
    // clang-format off
    static const char names[][16] = {
        "sh", "bash", "dash", "zsh", "ksh", "csh", "tcsh", "perl", "make", "xargs", "ssh",
        "env", "nice", "nohup", "time", "timeout", "chrt", "stdbuf", "setarch", "setsid",
        "numactl", "taskset", "hwloc-bind", "likwid-pin", "ionice", "prlimit", "flock", "perf", "strace", "gdb",
        "mpirun", "mpiexec", "srun", "orterun", "orted", "prterun", "prted", "prte", "mpiexec.hydra", "hydra_pmi_proxy"};
    // clang-format on
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (is_same_text(name, names[i]))
            return true;
    return false;
}

/* Writes the file name of the adapter for an MPI library: libpartitur_mpi.40.so for libmpi.so.40. */
enum { LONGEST_SONAME = 64, ADAPTER_NAME_SIZE = LONGEST_SONAME + 16 };
static inline void name_mpi_adapter(const char *soname, char name[ADAPTER_NAME_SIZE])
{
    for (const char *at = "libpartitur_"; *at;)
        *name++ = *at++;
    for (const char *at = after_prefix(soname, "lib") ?: soname; *at && at < soname + LONGEST_SONAME;) {
        at = after_prefix(at, ".so") ?: at;
        if (*at)
            *name++ = *at++;
    }
    for (const char *at = ".so"; (*name++ = *at++);)
        continue;
}
