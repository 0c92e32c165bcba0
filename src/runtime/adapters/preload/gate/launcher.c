#include "runtime/adapters/preload/gate/launcher.h"

#include <sys/syscall.h>

#include "machine/processor.h"
#include "model/launch.h"
#include "runtime/adapters/preload/gate/environment.h"

#define OPEN_MPI_LIST "mca_base_env_list"

/* It refuses -x beside its list of variables. */
static bool needs_forwarding(const char *executable, char **arguments, char **environment)
{
    const char *name = file_name_of(executable);
    for (char **word = arguments; *word; word++)
        if (after_prefix(*word, COMMAND_VARIABLE) || is_same_text(*word, OPEN_MPI_LIST))
            return false;
    return (is_same_text(name, "orterun") || is_same_text(name, "prterun")) &&
           find_variable(environment, COMMAND_VARIABLE) && !find_variable(environment, "OMPI_MCA_" OPEN_MPI_LIST);
}

static char **add_flags(char **next, char **environment)
{
    for (char **entry = environment; *entry; entry++) {
        if (after_prefix(*entry, "SCOREP_") || after_prefix(*entry, "PARTITUR_") ||
            after_prefix(*entry, "LD_PRELOAD=")) {
            *next++ = "-x";
            *next++ = *entry;
        }
    }
    return next;
}

void restart_launcher_with_forwarding(const char *executable, char **arguments, char **environment)
{
    if (!needs_forwarding(executable, arguments, environment))
        return;
    size_t part_count = 1;
    for (char **word = arguments; *word; word++)
        part_count += is_same_text(*word, ":");
    char *words[count_entries(arguments) + 2 * part_count * count_entries(environment) + 1], **next = words;
    for (char **word = arguments; *word; word++) {
        *next++ = *word;
        if (word == arguments || is_same_text(*word, ":"))
            next = add_flags(next, environment);
    }
    *next = NULL;
    direct_system_call(SYS_execve, (long)executable, words, (long)environment);
}
