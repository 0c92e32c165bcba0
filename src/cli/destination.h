/* Where a command's text goes: standard output, or a file that appears only when it is complete. */
#pragma once

#include "base/files.h"

struct destination {
    FILE *stream;
    const char *path;
    struct output_file file; /* unused for standard output, a pipe or a device */
};

/* A page takes the place of what is there, which must not be a measurement or something like /dev/null. */
bool check_page_path(const char *path, struct error *error);

/* `path` may be NULL or "-". Refuses to replace a profile or a part of a trace. */
bool destination_open(struct destination *destination, const char *path, struct error *error);

/* Returns whether it `is_complete` and written. */
bool destination_close(struct destination *destination, bool is_complete, struct error *error);
