#include "cli/destination.h"

#include <string.h>
#include <sys/stat.h>

#include "base/patterns.h"

bool destination_open(struct destination *destination, const char *path, struct error *error)
{
    static char buffer[64 << 10];
    *destination = (struct destination){stdout, path};
    struct stat status;
    if (path && strcmp(path, "-") != 0) {
        bool exists = lstat(path, &status) == 0;
        if (exists && MATCHES(path, "*.cubex", "*.otf2", "*.def", "*.evt"))
            return failure(error, "%s is part of a measurement; choose another name for the output", path);
        if (!exists || S_ISREG(status.st_mode))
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
