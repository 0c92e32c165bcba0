#include "cli/installation.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/containers.h"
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

/* The loader splits LD_PRELOAD at these, and has no way to quote them. */
static bool is_preloadable(const char *path)
{
    return *path == '/' && !strpbrk(path, " :");
}

/* Unlike TMPDIR, the cache is usually shared with a job's other nodes. The link stays, since other jobs may use it. */
static char *link_in_cache(char *folder, struct error *error)
{
    const char *chosen = getenv("XDG_CACHE_HOME");
    char *cache = chosen && *chosen ? copy_text(chosen) : format_text("%s/.cache", getenv("HOME") ?: "~");
    char *link = format_text("%s/partitur-lib-%zx", cache, stbds_hash_string(folder, 0));
    bool is_linked = is_preloadable(link) && (mkdir(cache, 0700) == 0 || errno == EEXIST) &&
                     (symlink(folder, link) == 0 || errno == EEXIST);
    if (!is_linked) {
        error_format(
            error,
            "the loader takes no path with a blank or a colon, such as %s, and %s cannot hold a link instead: %s. "
            "Set XDG_CACHE_HOME to a folder that all nodes see.",
            folder, cache, is_preloadable(link) ? strerror(errno) : "its path will not do either");
        free(link);
    }
    free(cache);
    return is_linked ? link : NULL;
}

char *preloadable_library(const char *name, struct error *error)
{
    char *real = installed_path("lib"), *folder = is_preloadable(real) ? copy_text(real) : link_in_cache(real, error);
    char *path = folder ? format_text("%s/%s", folder, name) : NULL;
    free(folder);
    free(real);
    return path;
}

char *installed_mpi_adapter(const char *soname)
{
    char relative[sizeof "lib/" + ADAPTER_NAME_SIZE] = "lib/";
    name_mpi_adapter(soname, relative + sizeof "lib/" - 1);
    return installed_path(relative);
}
