#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/memory.h"
#include "base/patterns.h"
#include "model/launch.h"
#include "runtime/adapters/libc/redirection.h"
#include "runtime/adapters/preload/stack_changes.h"
#include "runtime/adapters/unwinding/naming.h"
#include "runtime/core/launcher.h"
#include "runtime/core/preloading.h"
#include "runtime/core/process.h"
#include "runtime/core/program/modules.h"

static bool is_preloaded, is_candidate;
static const char *planned_directory, *gate;
static pid_t owner;

static bool is_needed_by(const struct link_map *module, const char *name)
{
    const char *names = NULL;
    for (const ElfW(Dyn) *entry = module->l_ld; entry->d_tag != DT_NULL; entry++)
        names = entry->d_tag == DT_STRTAB ? (const char *)entry->d_un.d_ptr : names;
    for (const ElfW(Dyn) *entry = module->l_ld; (uintptr_t)names > module->l_addr && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED && strcmp(base_name(names + entry->d_un.d_val), name) == 0)
            return true;
    return false;
}

/* Whose Pthread calls are the program's: the executable's, and those of the libraries that it links and that did not
 * come with the system. An allocator's locks stay out, since recording them calls malloc. */
static bool is_own_code(const struct link_map *module, const struct link_map *executable)
{
    Dl_info information;
    struct link_map *allocator = NULL;
    dladdr1(dlsym(RTLD_DEFAULT, "malloc"), &information, (void **)&allocator, RTLD_DL_LINKMAP);
    if (module == allocator && information.dli_saddr)
        return false;
    return module == executable ||
           (kind_of_module(module->l_name) == CODE_OF_PROGRAM && !MATCHES(module->l_name, "/lib*", "/usr/lib*") &&
            is_needed_by(executable, base_name(module->l_name)));
}

/* Recording them would cost fifty times what they do. Samples still show them. */
static void leave_out_single_characters(void)
{
    extern struct library_function __start_io_functions[] __attribute__((visibility("hidden")));
    extern struct library_function __stop_io_functions[] __attribute__((visibility("hidden")));
    for (struct library_function *function = __start_io_functions; function < __stop_io_functions; function++)
        if (MATCHES(function->symbol, "*getc*", "*putc*"))
            function->wrapper = NULL;
}

static bool is_unset(const char *variable)
{
    const char *value = getenv(variable);
    return !value || !*value;
}

void preloading_prepare(void)
{
    const char *role = getenv(PRELOADED_VARIABLE);
    if (!role)
        return;
    is_preloaded = true;
    is_candidate = strcmp(role, PRELOADED_CANDIDATE) == 0;
    planned_directory = copy_text(process.settings.experiment_directory);
    unsetenv(PRELOADED_VARIABLE);
    process.settings.unwinding |= is_unset("SCOREP_ENABLE_UNWINDING");
    process.settings.posix_io |= is_unset("SCOREP_IO_POSIX");
}

void preloading_start(void)
{
    if (!is_preloaded)
        return;
    const struct link_map *executable = _r_debug.r_map;
    for (const struct link_map *module = executable; module; module = module->l_next) {
        if (is_own_code(module, executable))
            note_loaded_module((uintptr_t)module->l_ld);
        if (strcmp(base_name(module->l_name), GATE_LIBRARY) == 0)
            gate = module->l_name;
    }
    owner = getpid();
    leave_out_single_characters();
    redirect_libc_calls();
    redirect_stack_changes();
}

/* Without malloc, since a signal handler may call exec. */
int exec_through_gate(int (*exec)(const char *, char *const *, char *const *), const char *program,
                      char *const *arguments, char *const *environment)
{
    static const char prefix[] = "LD_PRELOAD=";
    const char *others = "";
    size_t count = 0;
    for (; environment && environment[count]; count++)
        others = after_prefix(environment[count], prefix) ?: others;
    if (!gate || owner != getpid() || process.is_mpi_rank || strstr(others, GATE_LIBRARY))
        return exec(program, arguments, environment);

    char list[sizeof prefix + strlen(others) + sizeof ":" + strlen(gate)], *extended[count + 2], **next = extended;
    stpcpy(stpcpy(stpcpy(stpcpy(list, prefix), others), *others ? ":" : ""), gate);
    for (size_t i = 0; i < count; i++)
        if (!after_prefix(environment[i], prefix))
            *next++ = environment[i];
    *next++ = list;
    *next = NULL;
    return exec(program, arguments, extended);
}

bool is_bystander(void)
{
    return is_preloaded && !process.directory &&
           (is_candidate || !is_first_process() || access(planned_directory, F_OK) == 0);
}
