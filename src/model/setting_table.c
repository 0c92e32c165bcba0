/* After a change, put the output of `scorep-info config-vars --markdown` into docs/settings.md. */
#include "model/setting_table.h"

#include "base/memory.h"
#include "model/settings.h"

static const struct setting_word timers[] = {
    {"tsc", TIMER_CYCLE_COUNTER}, {"gettimeofday", TIMER_GETTIMEOFDAY}, {"clock_gettime", TIMER_CLOCK_GETTIME}, {0}};

static const struct setting_word mpi_groups[] = {
    {"cg", MPI_CALLS_CG},
    {"coll", MPI_CALLS_COLL},
    {"env", MPI_CALLS_ENV},
    {"err", MPI_CALLS_ERR},
    {"ext", MPI_CALLS_EXT},
    {"io", MPI_CALLS_IO},
    {"misc", MPI_CALLS_MISC},
    {"p2p", MPI_CALLS_P2P},
    {"perf", MPI_CALLS_PERF},
    {"rma", MPI_CALLS_RMA},
    {"spawn", MPI_CALLS_SPAWN},
    {"topo", MPI_CALLS_TOPO},
    {"type", MPI_CALLS_TYPE},
    {"xreqtest", MPI_CALLS_XREQTEST},
    {"xnonblock", 0},
    {"default",
     MPI_CALLS_CG | MPI_CALLS_COLL | MPI_CALLS_ENV | MPI_CALLS_IO | MPI_CALLS_P2P | MPI_CALLS_RMA | MPI_CALLS_TOPO},
    {"all", 2 * MPI_CALLS_XREQTEST - 1},
    {"none", 0},
    {"no", 0},
    {0},
};

enum { KOKKOS_DEFAULT = KOKKOS_REGIONS | KOKKOS_USER | KOKKOS_MALLOC };

static const struct setting_word kokkos_features[] = {
    {"regions", KOKKOS_REGIONS},
    {"user", KOKKOS_USER},
    {"malloc", KOKKOS_MALLOC},
    {"memcpy", KOKKOS_MEMCPY},
    {"default", KOKKOS_DEFAULT},
    {"yes", KOKKOS_DEFAULT},
    {"1", KOKKOS_DEFAULT},
    {"none", 0},
    {"no", 0},
    {0},
};

// clang-format off
#define ALL_OR_NOTHING(usual) {"default", usual}, {"yes", usual}, {"true", usual}, {"1", usual}, \
                              {"none", 0}, {"no", 0}, {"false", 0}, {"0", 0}
// clang-format on

/* The words without a value have no effect; see docs/gpu.md. */
static const struct setting_word cuda_features[] = {
    {"runtime", DEVICE_CALLS},
    {"driver", DEVICE_DRIVER_CALLS},
    {"kernel", DEVICE_KERNELS},
    {"kernel_serial", DEVICE_SERIAL_KERNELS},
    {"kernel_counter", DEVICE_KERNELS},
    {"kernel_callsite", DEVICE_LAUNCH_SITES},
    {"memcpy", DEVICE_COPIES},
    {"gpumemusage", DEVICE_MEMORY},
    {"sync", 0},
    {"idle", 0},
    {"pure_idle", 0},
    {"references", 0},
    {"flushatexit", 0},
    {"dontflushatexit", 0},
    ALL_OR_NOTHING(DEVICE_CALLS | DEVICE_DRIVER_CALLS | DEVICE_KERNELS | DEVICE_COPIES | DEVICE_MEMORY),
    {0},
};

static const struct setting_word opencl_features[] = {
    {"api", DEVICE_CALLS},
    {"kernel", DEVICE_KERNELS},
    {"kernel_callsite", DEVICE_LAUNCH_SITES},
    {"memcpy", DEVICE_COPIES},
    ALL_OR_NOTHING(DEVICE_CALLS | DEVICE_KERNELS | DEVICE_COPIES),
    {0},
};

static const struct setting_word openacc_features[] = {
    {"regions", OPENACC_REGIONS},
    {"wait", OPENACC_WAIT},
    {"enqueue", OPENACC_ENQUEUE},
    {"device_alloc", 0},
    {"kernel_properties", 0},
    {"variable_names", 0},
    ALL_OR_NOTHING(OPENACC_REGIONS | OPENACC_WAIT | OPENACC_ENQUEUE),
    {0},
};

static const struct setting_word openmp_target_features[] = {
    {"kernel", DEVICE_KERNELS}, {"memory", DEVICE_COPIES}, ALL_OR_NOTHING(DEVICE_KERNELS | DEVICE_COPIES), {0}};

/* Of a lacking setting, only those words are listed that ask for nothing, or for no more than its default. */
static const struct setting_word formats[] = {{"default"}, {"cube4"}, {0}};
static const struct setting_word clustering_modes[] = {{"subtree"}, {"1"}, {0}};
static const struct setting_word on_or_off[] = {{"default"}, {"yes"},   {"true"}, {"1"}, {"none"},
                                                {"no"},      {"false"}, {"0"},    {0}};

// clang-format off
#define FIELD(name) {SETTING_WORKS, offsetof(struct settings, name)}
#define NEEDLESS {SETTING_NEEDLESS}
#define LACKING {SETTING_LACKING}

const struct setting setting_table[] = {
    {"SCOREP_ENABLE_PROFILING", SETTING_BOOLEAN, FIELD(profiling), "true", "Record a call-path profile"},
    {"SCOREP_ENABLE_TRACING", SETTING_BOOLEAN, FIELD(tracing), "false", "Record a trace"},
    {"SCOREP_ENABLE_UNWINDING", SETTING_BOOLEAN, FIELD(unwinding), "false",
     "Take call paths from the stack, and sample the time between events"},
    {"SCOREP_SAMPLING_EVENTS", SETTING_TEXT, FIELD(sampling_events), "timer@4000",
     "With unwinding: timer@ and the microseconds between samples; if set but empty, there are none"},
    {"SCOREP_SAMPLING_SEP", SETTING_TEXT, FIELD(sampling_separators), ",", "What separates sampling events"},
    {"SCOREP_FILTERING_FILE", SETTING_TEXT, FIELD(filter_file), "", "A filter file, which says what to leave out"},
    {"SCOREP_SELECTIVE_CONFIG_FILE", SETTING_TEXT, FIELD(selective_file), "",
     "A file that names the user regions, and their visits, to which recording is limited"},
    {"SCOREP_TOTAL_MEMORY", SETTING_SIZE, FIELD(total_memory), "16000K", "Each process's trace buffer"},
    {"SCOREP_EXPERIMENT_DIRECTORY", SETTING_TEXT, FIELD(experiment_directory), "",
     "Where the results go; by default a new directory named after the time"},
    {"SCOREP_OVERWRITE_EXPERIMENT_DIRECTORY", SETTING_BOOLEAN, FIELD(overwrite_experiment), "true",
     "Rename an existing experiment directory; if false, stop instead"},
    {"SCOREP_FORCE_CFG_FILES", SETTING_BOOLEAN, FIELD(force_config_files), "true",
     "Create the experiment directory even if nothing is recorded"},
    {"PARTITUR_CHECKPOINT", SETTING_SECONDS, FIELD(checkpoint_seconds), "auto",
     "Seconds between the checkpoints from which a killed run is recovered; 0 for never"},
    {"PARTITUR_BUDGET", SETTING_PERCENT, FIELD(budget_percent), "0",
     "The overhead to keep to, by dropping hot functions and condensing polls; 0 records everything"},
    {"PARTITUR_TRACE_LIMIT", SETTING_SIZE, FIELD(trace_limit), "0",
     "The size of one process's trace at which the whole trace ends; 0 for 1G under a budget, and else for none"},
    {"SCOREP_PROFILING_BASE_NAME", SETTING_TEXT, FIELD(profile_base_name), "profile",
     "The profile's name, before .cubex"},
    {"SCOREP_PROFILING_MAX_CALLPATH_DEPTH", SETTING_NUMBER, FIELD(max_call_path_depth), "0",
     "In the profile, deeper calls are merged into one region, COLLAPSE; 0 for no limit"},
    {"SCOREP_TIMER", SETTING_CHOICE, FIELD(timer), "tsc",
     "The clock: the cycle counter, or under either other name the system's monotonic one", timers},
    {"SCOREP_MACHINE_NAME", SETTING_TEXT, FIELD(machine_name), "Linux", "The root of the system tree"},
    {"SCOREP_VERBOSE", SETTING_BOOLEAN, FIELD(verbose), "false", "Say where the results are"},
    {"SCOREP_MPI_ENABLE_GROUPS", SETTING_SET, FIELD(mpi_groups), "default", "Which MPI functions are recorded",
     mpi_groups},
    {"SCOREP_TOPOLOGY_MPI", SETTING_BOOLEAN, FIELD(mpi_topologies), "true", "Record MPI's Cartesian topologies"},
    {"SCOREP_TOPOLOGY_USER", SETTING_BOOLEAN, FIELD(user_topologies), "true",
     "Record the topologies that the program defines through the user API"},
    {"SCOREP_METRIC_PAPI", SETTING_TEXT, FIELD(papi.per_thread), "", "PAPI events to count on each thread"},
    {"SCOREP_METRIC_PAPI_PER_PROCESS", SETTING_TEXT, FIELD(papi.per_process), "",
     "PAPI events to count on each process's first thread"},
    {"SCOREP_METRIC_PAPI_SEP", SETTING_TEXT, FIELD(papi.separators), ",", "What separates PAPI events"},
    {"SCOREP_METRIC_PERF", SETTING_TEXT, FIELD(perf.per_thread), "", "Linux perf events to count on each thread"},
    {"SCOREP_METRIC_PERF_PER_PROCESS", SETTING_TEXT, FIELD(perf.per_process), "",
     "Linux perf events to count on each process's first thread"},
    {"SCOREP_METRIC_PERF_SEP", SETTING_TEXT, FIELD(perf.separators), ",", "What separates perf events"},
    {"SCOREP_METRIC_RUSAGE", SETTING_TEXT, FIELD(rusage.per_thread), "", "Fields of getrusage to read on each thread"},
    {"SCOREP_METRIC_RUSAGE_PER_PROCESS", SETTING_TEXT, FIELD(rusage.per_process), "",
     "Fields of getrusage to read on each process's first thread"},
    {"SCOREP_METRIC_RUSAGE_SEP", SETTING_TEXT, FIELD(rusage.separators), ",", "What separates fields of getrusage"},
    {"SCOREP_METRIC_PLUGINS", SETTING_TEXT, FIELD(metric_plugins.names), "",
     "Metric plug-ins to load; SCOREP_METRIC_NAME lists the metrics of the plug-in NAME"},
    {"SCOREP_METRIC_PLUGINS_SEP", SETTING_TEXT, FIELD(metric_plugins.separators), ",",
     "What separates metric plug-ins, and their metrics"},
    {"SCOREP_SUBSTRATE_PLUGINS", SETTING_TEXT, FIELD(substrate_plugins.names), "", "Substrate plug-ins to load"},
    {"SCOREP_SUBSTRATE_PLUGINS_SEP", SETTING_TEXT, FIELD(substrate_plugins.separators), ",",
     "What separates substrate plug-ins"},
    {"SCOREP_MEMORY_RECORDING", SETTING_BOOLEAN, FIELD(memory_recording), "false", "Record the use of the heap"},
    {"SCOREP_MPI_MEMORY_RECORDING", SETTING_BOOLEAN, FIELD(mpi_memory_recording), "false",
     "Record the memory of MPI_Alloc_mem"},
    {"SCOREP_IO_POSIX", SETTING_BOOLEAN, FIELD(posix_io), "false", "Record POSIX and stdio input and output"},
    {"SCOREP_KOKKOS_ENABLE", SETTING_SET, FIELD(kokkos_features), "no", "What is recorded of Kokkos", kokkos_features},
    {"SCOREP_CUDA_ENABLE", SETTING_SET, FIELD(cuda_features), "yes", "What is recorded of CUDA", cuda_features},
    {"SCOREP_OPENCL_ENABLE", SETTING_SET, FIELD(opencl_features), "yes", "What is recorded of OpenCL", opencl_features},
    {"SCOREP_OPENACC_ENABLE", SETTING_SET, FIELD(openacc_features), "yes", "What is recorded of OpenACC",
     openacc_features},
    {"SCOREP_OPENMP_TARGET_ENABLE", SETTING_SET, FIELD(openmp_target_features), "yes",
     "Which of OpenMP's target constructs are recorded", openmp_target_features},

    {"SCOREP_PAGE_SIZE", SETTING_SIZE, NEEDLESS, "8K", "The unit in which Score-P hands out its memory"},
    {"SCOREP_EXECUTABLE", SETTING_TEXT, NEEDLESS, "", "The program's path, which is always known here"},
    {"SCOREP_MPI_MAX_COMMUNICATORS", SETTING_NUMBER, NEEDLESS, "50", "A limit on communicators; there is none"},
    {"SCOREP_MPI_MAX_WINDOWS", SETTING_NUMBER, NEEDLESS, "50", "A limit on windows; there is none"},
    {"SCOREP_MPI_MAX_EPOCHS", SETTING_NUMBER, NEEDLESS, "50", "A limit on open epochs; there is none"},
    {"SCOREP_MPI_MAX_GROUPS", SETTING_NUMBER, NEEDLESS, "50", "A limit on groups; there is none"},
    {"SCOREP_PROFILING_TASK_EXCHANGE_NUM", SETTING_SIZE, NEEDLESS, "1K", "Tunes Score-P's reuse of task records"},
    {"SCOREP_PROFILING_ENABLE_CORE_FILES", SETTING_BOOLEAN, NEEDLESS, "false", "Helps to debug Score-P's profiler"},
    {"SCOREP_DEBUG_UNIFY", SETTING_BOOLEAN, NEEDLESS, "true", "Helps to debug Score-P's merging of definitions"},
    {"SCOREP_PROFILING_ENABLE_CLUSTERING", SETTING_BOOLEAN, NEEDLESS, "true",
     "Merges similar iterations; every iteration is kept here"},
    {"SCOREP_TOPOLOGY_PLATFORM", SETTING_BOOLEAN, NEEDLESS, "true", "Can leave out the network's topology, as here"},
    {"SCOREP_TRACING_MAX_PROCS_PER_SION_FILE", SETTING_SIZE, NEEDLESS, "1K", "Applies to SION files only"},
    {"SCOREP_TRACING_CONVERT_CALLING_CONTEXT_EVENTS", SETTING_BOOLEAN, NEEDLESS, "false",
     "Asks for enter and leave events, which all traces have"},
    {"SCOREP_LIBWRAP_PATH", SETTING_TEXT, NEEDLESS, "", "Applies to library wrappers only"},
    {"SCOREP_LIBWRAP_ENABLE_SEP", SETTING_TEXT, NEEDLESS, ",", "Applies to library wrappers only"},
    {"SCOREP_CUDA_BUFFER", SETTING_SIZE, NEEDLESS, "1M", "A limit on CUDA's buffers; there is none"},
    {"SCOREP_CUDA_BUFFER_CHUNK", SETTING_SIZE, NEEDLESS, "8K", "The unit in which Score-P hands out CUDA's buffers"},
    {"SCOREP_HIP_ACTIVITY_BUFFER_SIZE", SETTING_SIZE, NEEDLESS, "1M", "Applies to HIP only"},
    {"SCOREP_OPENCL_BUFFER_QUEUE", SETTING_SIZE, NEEDLESS, "8K", "A limit on a queue's buffer; there is none"},
    {"SCOREP_OPENMP_TARGET_BUFFER_CHUNK_SIZE", SETTING_SIZE, NEEDLESS, "8K", "Applies to OpenMP offloading only"},
    {"SCOREP_OPENMP_TARGET_DEVICE_TRACING_ENABLE", SETTING_BOOLEAN, NEEDLESS, "true",
     "Applies to OpenMP offloading only"},

    {"SCOREP_PROFILING_FORMAT", SETTING_CHOICE, LACKING, "default", "Profiles in formats other than cube4", formats},
    {"SCOREP_PROFILING_CLUSTER_COUNT", SETTING_SIZE, LACKING, "64", "Clustering of iterations"},
    {"SCOREP_PROFILING_CLUSTERING_MODE", SETTING_CHOICE, LACKING, "subtree", "Clustering of iterations",
     clustering_modes},
    {"SCOREP_PROFILING_CLUSTERED_REGION", SETTING_TEXT, LACKING, "", "Clustering of iterations"},
    {"SCOREP_TRACING_USE_SION", SETTING_BOOLEAN, LACKING, "false", "Traces in SION files"},
    {"SCOREP_TOPOLOGY_PROCESS", SETTING_BOOLEAN, LACKING, "true", "Profiles without the Process x Thread topology"},
    {"SCOREP_LIBWRAP_ENABLE", SETTING_TEXT, LACKING, "", "Library wrappers"},
    {"SCOREP_SHMEM_MEMORY_RECORDING", SETTING_BOOLEAN, LACKING, "false", "Recording of SHMEM's memory"},
    {"SCOREP_HIP_ENABLE", SETTING_SET, LACKING, "yes", "Recording of HIP", on_or_off},
    {0},
};
// clang-format on

char *setting_accepted_values(const struct setting *setting)
{
    static const char *const by_type[] = {
        [SETTING_BOOLEAN] = "true, yes, on, false, no, off or a number",
        [SETTING_TEXT] = "any text",
        [SETTING_NUMBER] = "a whole number",
        [SETTING_SIZE] = "a whole number of bytes with an optional K, M or G, such as 16M",
        [SETTING_SECONDS] = "a number of seconds, such as 0.5, or auto",
        [SETTING_PERCENT] = "a number from 0 to 100, such as 2.5",
        [SETTING_CHOICE] = "one of",
        [SETTING_SET] = "a comma-separated list (~name removes) of",
    };
    char *text = copy_text(by_type[setting->type]);
    for (const struct setting_word *word = setting->words; word && word->name; word++)
        extend_text(&text, "%s %s", word == setting->words ? ":" : ",", word->name);
    return text;
}
