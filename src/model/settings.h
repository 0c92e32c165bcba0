/* The SCOREP_* and PARTITUR_* variables that steer a measurement. setting_table.c declares them all. */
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

/* The features of SCOREP_KOKKOS_ENABLE. */
enum kokkos_feature { KOKKOS_REGIONS = 1 << 0, KOKKOS_USER = 1 << 1, KOKKOS_MALLOC = 1 << 2, KOKKOS_MEMCPY = 1 << 3 };

/* The features of SCOREP_CUDA_ENABLE, SCOREP_OPENCL_ENABLE and SCOREP_OPENMP_TARGET_ENABLE. */
enum device_feature {
    DEVICE_CALLS = 1 << 0, /* with CUDA, those of the runtime */
    DEVICE_DRIVER_CALLS = 1 << 1,
    DEVICE_KERNELS = 1 << 2,
    DEVICE_SERIAL_KERNELS = 1 << 3,
    DEVICE_LAUNCH_SITES = 1 << 4,
    DEVICE_COPIES = 1 << 5,
    DEVICE_MEMORY = 1 << 6,
};

/* The features of SCOREP_OPENACC_ENABLE. */
enum openacc_feature { OPENACC_REGIONS = 1 << 0, OPENACC_WAIT = 1 << 1, OPENACC_ENQUEUE = 1 << 2 };

#define AUTOMATIC_SECONDS (-1.0)

/* Lists of names, with the characters that separate them. */
struct counter_settings {
    const char *per_thread, *per_process, *separators;
};

struct plugin_settings {
    const char *names, *separators;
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
    const char *selective_file;
    bool user_topologies, mpi_topologies;
    double checkpoint_seconds; /* 0 for never, or AUTOMATIC_SECONDS */
    double budget_percent;     /* 0 for none */
    uint64_t trace_limit;
    bool unwinding;
    const char *sampling_events, *sampling_separators;
    struct counter_settings papi, perf, rusage;
    struct plugin_settings metric_plugins, substrate_plugins;
    bool memory_recording, mpi_memory_recording, posix_io;
    uint64_t kokkos_features;                                        /* bits of enum kokkos_feature */
    uint64_t cuda_features, opencl_features, openmp_target_features; /* bits of enum device_feature */
    uint64_t openacc_features;                                       /* bits of enum openacc_feature */
};

/* Fails on a value that cannot be used, naming the variable and what it accepts. With `warn`, prints a line for each
 * value that is tolerated but probably not meant, each wish that we cannot fulfil, and each misspelt name. */
bool settings_read(struct settings *settings, bool warn, struct error *error);

/* One NAME=value line for each setting that has an effect, as in scorep.cfg. */
void settings_write(const struct settings *settings, FILE *stream);

/* The variables that are set to something else than their default, as a shell's NAME=value words. To be freed. */
char *settings_that_differ(void);
