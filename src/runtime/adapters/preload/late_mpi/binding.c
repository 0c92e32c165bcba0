/* Stands in for MPI in a program that loads it with dlopen, as Python does for mpi4py. Only the first call shows which
 * MPI that is, and so which adapter to load. */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/files.h"
#include "model/launch.h"
#include "runtime/adapters/preload/gate/environment.h"
#include "runtime/core/measurement.h"

/* As the machine's late_binding.S lays it out. */
struct entry {
    _Atomic(void *) target;
    char name[];
};

void *bind_entry(struct entry *entry);

const bool expects_mpi = true;

static Dl_info own_library(void)
{
    Dl_info library = {""};
    dladdr(own_library, &library);
    return library;
}

struct search {
    unsigned skipped;
    char path[PATH_MAX];
};

static int copy_path(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    return search->skipped-- == 0 && snprintf(search->path, sizeof search->path, "%s", module->dlpi_name) >= 0;
}

/* In any library but Partitur's, also one that was loaded with RTLD_LOCAL. */
static void *find_in_libraries(const char *name)
{
    struct search search;
    void *address = NULL;
    for (unsigned index = 1; !address && (search.skipped = index, dl_iterate_phdr(copy_path, &search)); index++) {
        void *library = strstr(search.path, "/libpartitur") ? NULL : dlopen(search.path, RTLD_LAZY | RTLD_NOLOAD);
        address = library ? dlsym(library, name) : NULL;
        if (library && !address)
            dlclose(library);
    }
    return address;
}

/* NULL if no MPI is loaded, or none that we know. */
static void *load_adapter(void)
{
    Dl_info mpi;
    void *function = find_in_libraries("PMPI_Init");
    if (!function || !dladdr(function, &mpi))
        return NULL;
    char name[ADAPTER_NAME_SIZE] = "", path[PATH_MAX];
    if (is_mpi_library(base_name(mpi.dli_fname)))
        name_mpi_adapter(base_name(mpi.dli_fname), name);
    const char *own = own_library().dli_fname;
    snprintf(path, sizeof path, "%.*s%s", (int)(base_name(own) - own), own, name);
    void *adapter = *name ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    static atomic_bool has_warned;
    if (!adapter && !atomic_exchange(&has_warned, true))
        print_diagnostic(
            "MPI is not measured, since this Partitur was not built for %s. Build it again with that MPI's "
            "mpicc on PATH.",
            mpi.dli_fname);
    if (adapter)
        stop_preloading(environ, false);
    return adapter;
}

/* For a program that has found our entry where it only tested whether there is any MPI. */
static int fail(void)
{
    return -1;
}

void *bind_entry(struct entry *entry)
{
    static _Atomic(void *) adapter;
    int saved_errno = errno;
    if (!adapter)
        adapter = load_adapter();
    void *target = adapter ? dlsym(adapter, entry->name) : find_in_libraries(entry->name);
    if (target)
        entry->target = target;
    dlerror();
    errno = saved_errno;
    return target ? target : (void *)fail;
}
