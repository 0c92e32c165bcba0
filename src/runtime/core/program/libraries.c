#include "runtime/core/program/libraries.h"

#include <dlfcn.h>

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
