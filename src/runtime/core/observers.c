#include "runtime/core/observers.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#include "base/containers.h"
#include "base/memory.h"

static const struct observer *const known[] = {&counter_observer, &substrate_observer};
static const struct observer *active[COUNT_OF(known)];
static size_t active_count;

unsigned observers_start(void)
{
    unsigned mode = 0;
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        unsigned needed = known[i]->start();
        if (needed)
            active[active_count++] = known[i];
        mode |= needed;
    }
    return mode;
}

void observe_event(struct recorder *recorder, const struct node *node, bool enters, uint64_t time)
{
    int saved_errno = errno;
    for (size_t i = 0; i < active_count; i++)
        active[i]->event(recorder, node, enters, time);
    errno = saved_errno;
}

void observe_stage(enum observed_stage stage)
{
    struct recorder *own = current_recorder;
    current_recorder = &closed_recorder;
    for (size_t i = 0; i < active_count; i++)
        active[i]->stage(stage, own);
    current_recorder = own;
}

static bool first_variable_is_zero(const char *const *names)
{
    for (; *names; names++) {
        const char *value = getenv(*names);
        if (value)
            return strcmp(value, "0") == 0;
    }
    return true;
}

bool is_first_process(void)
{
    return first_variable_is_zero(
        (const char *[]){"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "PALS_RANKID", "SLURM_PROCID", NULL});
}

bool is_first_process_on_host(void)
{
    return first_variable_is_zero(
        (const char *[]){"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "PALS_LOCAL_RANKID", "SLURM_LOCALID", NULL});
}

void warn_of_omission(const char *setting, const char *name, const char *cause)
{
    if (is_first_process_on_host())
        print_diagnostic("warning: %s: the run goes on without '%s': %s", setting, name, cause);
}

char **split_names(const char *list, const char *separators, const char *blanks)
{
    char **names = NULL, *copy = copy_text(list);
    for (char *rest = copy, *name; (name = strsep(&rest, separators));) {
        name += strspn(name, blanks);
        size_t length = strlen(name);
        while (length > 0 && strchr(blanks, name[length - 1]))
            length--;
        if (length > 0)
            arrput(names, format_text("%.*s", (int)length, name));
    }
    free(copy);
    return names;
}

void free_names(char **names)
{
    for_each (name, names)
        free(*name);
    arrfree(names);
}

/* Naming dlopen would earn each static program a warning from the linker. Such a program does not find it. */
void *open_library(const char *library, int flags, struct error *error)
{
    __typeof__(dlopen) *open = dlsym(RTLD_DEFAULT, "dlopen");
    void *handle = open ? open(library, flags) : NULL;
    if (!handle)
        error_format(error, "%s", open ? dlerror() : "the program is linked statically");
    return handle;
}

void *load_function(const char *library, const char *function, struct error *error)
{
    void *handle = open_library(library, RTLD_NOW | RTLD_LOCAL, error),
         *address = handle ? dlsym(handle, function) : NULL;
    if (handle && !address)
        error_format(error, "%s", dlerror());
    return address;
}
