/* What CUDA's driver and NVTX load. The program's children inherit the variables that name it, so it depends on
 * nothing, and loads an adapter only into a process that is being measured. */
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/error.h"
#include "base/files.h"

EXPORTED int InitializeInjection(void);
EXPORTED int InitializeInjectionNvtx2(void *get_table);

static void *find_in_adapter(const char *what, const char *library, const char *function)
{
    Dl_info own;
    if (!dlopen("libpartitur.so", RTLD_LAZY | RTLD_NOLOAD) || !dladdr(find_in_adapter, &own))
        return NULL;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s%s", (int)(base_name(own.dli_fname) - own.dli_fname), own.dli_fname, library);
    void *adapter = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!adapter)
        print_diagnostic("warning: %s is not measured: %s", what,
                         access(path, F_OK) == 0 ? dlerror() : "this Partitur was built without a CUDA toolkit");
    return adapter ? dlsym(adapter, function) : NULL;
}

int InitializeInjection(void)
{
    void (*start)(void) = find_in_adapter("CUDA", "libpartitur_cuda.so", "partitur_start_cuda");
    if (start)
        start();
    return true;
}

/* Each library that uses NVTX calls this for itself. */
int InitializeInjectionNvtx2(void *get_table)
{
    bool (*start)(void *) = find_in_adapter("NVTX", "libpartitur_nvtx.so", "partitur_start_nvtx");
    return start && start(get_table);
}
