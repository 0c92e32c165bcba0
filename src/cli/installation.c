#include "cli/installation.h"

#include "base/error.h"
#include "base/files.h"
#include "base/memory.h"
#include "model/launch.h"

char *installation_prefix(void)
{
    char *executable = realpath("/proc/self/exe", NULL);
    if (!executable) {
        print_diagnostic("cannot find Partitur's installation: /proc/self/exe: %m");
        exit(EXIT_FAILURE);
    }
    char *bin = directory_name(executable), *prefix = directory_name(bin);
    free(bin);
    free(executable);
    return prefix;
}

char *installed_path(const char *relative)
{
    char *prefix = installation_prefix(), *path = format_text("%s/%s", prefix, relative);
    free(prefix);
    return path;
}

char *installed_mpi_adapter(const char *soname)
{
    char relative[sizeof "lib/" + ADAPTER_NAME_SIZE] = "lib/";
    name_mpi_adapter(soname, relative + sizeof "lib/" - 1);
    return installed_path(relative);
}
