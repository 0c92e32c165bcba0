/* Whatever `partitur run` starts preloads this gate, wrapper scripts and their commands too. It does nothing in them.
 * In the application it starts the program again, before any of its code has run, with the runtime and the adapters
 * that fit its libraries; and there it takes them out of the environment, so that the program's children run alone. */
#include <fcntl.h>
#include <link.h>
#include <linux/limits.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "machine/processor.h"
#include "model/launch.h"
#include "runtime/adapters/preload/gate/environment.h"
#include "runtime/adapters/preload/gate/launcher.h"

struct process {
    char **arguments, **environment;
    char executable[PATH_MAX];
    const char *gate, *sanitizer; /* paths of loaded libraries, or NULL */
    const char *mpi, *openmp_adapter;
    bool has_runtime, has_late_mpi, has_opencl;
};

enum verdict { LEAVE_ALONE, CANDIDATE, APPLICATION };

static void note_library(struct process *process, const char *path)
{
    const char *name = file_name_of(path);
    process->has_runtime |= is_same_text(name, "libpartitur.so");
    process->has_late_mpi |= is_same_text(name, "libpartitur_late_mpi.so");
    process->has_opencl |= after_prefix(name, "libOpenCL.so") != NULL;
    if (is_same_text(name, GATE_LIBRARY))
        process->gate = path;
    if (after_prefix(name, "libasan.so") || after_prefix(name, "libclang_rt.asan"))
        process->sanitizer = path;
    if (!process->mpi && is_mpi_library(name))
        process->mpi = name;
    if (!process->openmp_adapter && after_prefix(name, "libgomp.so"))
        process->openmp_adapter = "libpartitur_gomp.so";
    if (!process->openmp_adapter && (after_prefix(name, "libomp.so") || after_prefix(name, "libiomp5.so")))
        process->openmp_adapter = "libpartitur_ompt.so";
}

static bool exists(const char *path)
{
    return direct_system_call(SYS_faccessat, AT_FDCWD, path, F_OK) == 0;
}

static bool is_python(const struct process *process)
{
    const char *name = file_name_of(process->executable);
    return after_prefix(name, "python") || after_prefix(name, "pypy");
}

static bool is_rank(const struct process *process)
{
    return find_variable(process->environment, "OMPI_COMM_WORLD_RANK") ||
           find_variable(process->environment, "PMI_RANK") || find_variable(process->environment, "PMIX_RANK");
}

static bool is_system_command(const char *path)
{
    path = after_prefix(path, "/usr") ?: path;
    return after_prefix(path, "/bin/") || after_prefix(path, "/sbin/") || after_prefix(path, "/lib") ||
           is_wrapper_program(file_name_of(path));
}

static bool is_target(const struct process *process, const char *target)
{
    const char *script = is_python(process) ? process->arguments[1] : NULL;
    return is_same_text(process->executable, target) ||
           (script && *target && is_same_text(file_name_of(script), file_name_of(target)));
}

/* Behind a script, the application is whatever uses MPI; without a launcher, also what uses OpenMP, or else the first
 * program that is not the system's. */
static enum verdict judge(const struct process *process)
{
    const char *target = variable_value(process->environment, TARGET_VARIABLE) ?: "";
    const char *only_target = after_prefix(target, TARGET_IS_ONLY);
    if (is_target(process, only_target ?: target))
        return APPLICATION;
    if (only_target)
        return LEAVE_ALONE;
    if (process->mpi || is_python(process))
        return CANDIDATE;
    if (is_system_command(process->executable))
        return LEAVE_ALONE;
    if (is_rank(process))
        return CANDIDATE;
    const char *directory = variable_value(process->environment, "SCOREP_EXPERIMENT_DIRECTORY");
    return process->openmp_adapter || (directory && !exists(directory)) ? APPLICATION : LEAVE_ALONE;
}

/* False if this installation lacks the library. */
static bool add_library(struct text_builder *list, const struct process *process, const char *name)
{
    struct text_builder before = *list;
    append(list, ":");
    append_part(list, process->gate, file_name_of(process->gate));
    append(list, name);
    if (!list->next || exists(before.next + 1))
        return true;
    *list = before;
    *list->next = '\0';
    return false;
}

static void warn_of_unknown_mpi(const struct process *process)
{
    static char text[2 * PATH_MAX];
    struct text_builder message = {text, text + sizeof text};
    append(&message, "partitur: ");
    append(&message, process->executable);
    append(&message, " is not measured, since this Partitur was not built for ");
    append(&message, process->mpi);
    append(&message, ". Build it again with that MPI's mpicc on PATH.\n");
    if (message.next)
        direct_system_call(SYS_write, STDERR_FILENO, text, message.next - text);
}

/* The whole variable, or NULL. */
static char *list_libraries(const struct process *process)
{
    static char text[8 * PATH_MAX];
    struct text_builder list = {text, text + sizeof text};
    append(&list, "LD_PRELOAD=");
    /* AddressSanitizer insists on being the first. */
    if (process->sanitizer) {
        append(&list, process->sanitizer);
        append(&list, ":");
    }
    append(&list, variable_value(process->environment, "LD_PRELOAD") ?: process->gate);
    if (process->mpi) {
        char adapter[ADAPTER_NAME_SIZE];
        name_mpi_adapter(process->mpi, adapter);
        if (!add_library(&list, process, adapter)) {
            warn_of_unknown_mpi(process);
            return NULL;
        }
    } else if (is_python(process) || is_rank(process)) {
        add_library(&list, process, "libpartitur_late_mpi.so");
    }
    /* LLVM's runtime looks for its adapter by itself, whenever it is loaded. */
    add_library(&list, process, process->openmp_adapter ?: "libpartitur_ompt.so");
    if (process->has_opencl)
        add_library(&list, process, "libpartitur_opencl.so");
    /* An interpreter's own locks would outnumber all other events. */
    if (!is_python(process))
        add_library(&list, process, "libpartitur_pthread.so");
    return add_library(&list, process, "libpartitur.so") && list.next ? text : NULL;
}

/* The name by which it was started keeps the process's name as it is, but for a script it is the script's. */
static const char *path_to_start(const struct process *process)
{
    const ElfW(auxv_t) *entry = (const void *)(process->environment + count_entries(process->environment) + 1);
    while (entry->a_type != AT_NULL && entry->a_type != AT_EXECFN)
        entry++;
    const char *path = (const char *)entry->a_un.a_val;
    bool is_same_file = path && is_same_text(path, process->arguments[0]);
    return is_same_file ? path : process->executable;
}

/* Returns only if it fails, and the program then runs unmeasured. */
static void start_again(const struct process *process, enum verdict verdict)
{
    char *libraries = list_libraries(process);
    if (!libraries)
        return;
    char *environment[count_entries(process->environment) + 3], **next = environment;
    for (char **entry = process->environment; *entry; entry++)
        if (!after_prefix(*entry, "LD_PRELOAD=") && !after_prefix(*entry, PRELOADED_VARIABLE "="))
            *next++ = *entry;
    *next++ = libraries;
    *next++ = verdict == APPLICATION ? PRELOADED_VARIABLE "=" PRELOADED_APPLICATION
                                     : PRELOADED_VARIABLE "=" PRELOADED_CANDIDATE;
    *next = NULL;
    direct_system_call(SYS_execve, (long)path_to_start(process), process->arguments, (long)environment);
}

/* ThreadSanitizer cannot see how the runtime's threads hand over data, and would fail the program for false races. */
EXPORTED const char *__tsan_default_suppressions(void);
const char *__tsan_default_suppressions(void)
{
    return "called_from_lib:libpartitur.so\n";
}

__attribute__((constructor)) static void pass_gate(int count, char **arguments, char **environment)
{
    static struct process process;
    process.arguments = arguments;
    process.environment = environment;
    for (const struct link_map *library = _r_debug.r_map; library; library = library->l_next)
        note_library(&process, library->l_name);
    /* What has not shown MPI yet may be a wrapper, whose child is the application. */
    if (process.has_runtime) {
        stop_preloading(environment, process.has_late_mpi);
        return;
    }
    if (count == 0 || !process.gate || direct_readlink("/proc/self/exe", process.executable, PATH_MAX - 1) <= 0)
        return;
    restart_launcher_with_forwarding(process.executable, arguments, environment);
    /* A program that was given to the loader as its argument cannot be started again with these arguments. */
    enum verdict verdict = after_prefix(file_name_of(process.executable), "ld-") ? LEAVE_ALONE : judge(&process);
    if (verdict != LEAVE_ALONE)
        start_again(&process, verdict);
}
