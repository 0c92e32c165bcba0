/* The SCOREP_* and PARTITUR_* variables that steer a measurement. One table in settings.c declares them all. */
#pragma once

#include <stdio.h>

#include "base/error.h"

enum timer { TIMER_CYCLE_COUNTER, TIMER_GETTIMEOFDAY, TIMER_CLOCK_GETTIME };

/* The groups of SCOREP_MPI_ENABLE_GROUPS. */
enum mpi_calls {
    MPI_CALLS_CG = 1 << 0,
    MPI_CALLS_COLL = 1 << 1,
    MPI_CALLS_ENV = 1 << 2,
    MPI_CALLS_ERR = 1 << 3,
    MPI_CALLS_EXT = 1 << 4,
    MPI_CALLS_IO = 1 << 5,
    MPI_CALLS_MISC = 1 << 6,
    MPI_CALLS_P2P = 1 << 7,
    MPI_CALLS_PERF = 1 << 8,
    MPI_CALLS_RMA = 1 << 9,
    MPI_CALLS_SPAWN = 1 << 10,
    MPI_CALLS_TOPO = 1 << 11,
    MPI_CALLS_TYPE = 1 << 12,
    MPI_CALLS_XREQTEST = 1 << 13,
};

/* Texts point into the environment, and are empty when unset. */
struct settings {
    bool profiling, tracing, verbose;
    bool overwrite_experiment, force_config_files;
    const char *experiment_directory, *filter_file, *machine_name, *profile_base_name;
    uint64_t total_memory;
    uint64_t max_call_path_depth; /* 0 for no limit */
    uint64_t timer;               /* enum timer */
    uint64_t mpi_groups;          /* bits of enum mpi_calls */
};

/* Fails on a value that cannot be used, naming the variable and what it accepts. With `warn`, prints a line for each
 * value that is tolerated but probably not meant. */
bool settings_read(struct settings *settings, bool warn, struct error *error);

/* One NAME=value line for each setting, as in scorep.cfg. */
void settings_write(const struct settings *settings, FILE *stream);
