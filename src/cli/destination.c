#include "cli/destination.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/patterns.h"
#include "format/cube/reader.h"

/* A link may lead to one, and a profile may have any name. */
static bool spares_measurements(const char *path, struct error *error)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return true;
    char *target = realpath(path, NULL);
    struct cube *cube = cube_open(path, error);
    bool is_measurement = cube || MATCHES(target ?: path, "*.cubex", "*.otf2", "*.def", "*.evt");
    cube_close(cube);
    free(target);
    return !is_measurement || failure(error, "%s is part of a measurement; choose another name for the output", path);
}

bool check_page_path(const char *path, struct error *error)
{
    struct stat status;
    return spares_measurements(path, error) &&
           (lstat(path, &status) != 0 || S_ISREG(status.st_mode) ||
            failure(error, "%s is not a regular file; name a file for the page", path));
}

bool destination_open(struct destination *destination, const char *path, struct error *error)
{
    static char buffer[64 << 10];
    *destination = (struct destination){stdout, path};
    struct stat status;
    if (path && strcmp(path, "-") != 0) {
        if (!spares_measurements(path, error))
            return false;
        if (lstat(path, &status) != 0 || S_ISREG(status.st_mode))
            destination->stream = output_open(&destination->file, path, error) ? destination->file.stream : NULL;
        else if (!(destination->stream = fopen(path, "we")))
            error_format(error, "cannot write %s: %m", path);
    }
    if (destination->stream)
        setvbuf(destination->stream, buffer, _IOFBF, sizeof buffer);
    return destination->stream != NULL;
}

bool destination_close(struct destination *destination, bool is_complete, struct error *error)
{
    if (destination->stream == stdout)
        return is_complete;
    if (!destination->file.stream) {
        bool is_written = !ferror(destination->stream);
        is_written &= fclose(destination->stream) == 0;
        return is_complete && (is_written || failure(error, "cannot write %s: %m", destination->path));
    }
    if (!is_complete)
        output_discard(&destination->file);
    return is_complete && output_commit(&destination->file, error);
}
