/* Paths, whole-file input and all-or-nothing output. Errors name the file and the cause. */
#pragma once

#include <stdio.h>
#include <time.h>

#include "base/error.h"

struct mapped_file {
    const uint8_t *bytes;
    size_t size;
};

bool map_file(const char *path, struct mapped_file *file, struct error *error);
void unmap_file(struct mapped_file *file);

/* The contents with a NUL after them, to be freed. Works on pipes too. Refuses more than `limit` bytes. */
char *read_file(const char *path, size_t limit, size_t *size, struct error *error);

/* Continues after short writes and signals. Async-signal-safe; sets errno on failure. */
bool write_all(int descriptor, const void *bytes, size_t size);

/* Writing beyond this raises SIGXFSZ. */
uint64_t file_size_limit(void);

/* A file that appears under its name only when complete, so that a failure leaves any earlier one whole. */
struct output_file {
    FILE *stream;
    char *path, *temporary_path;
};

bool output_open(struct output_file *file, const char *path, struct error *error);

/* Reports any earlier write error of the stream. Releases `file` either way. */
bool output_commit(struct output_file *file, struct error *error);
void output_discard(struct output_file *file);

/* The same for contents that are at hand. */
bool write_file(const char *path, const void *bytes, size_t size, struct error *error);

/* Follows no links. A path that does not exist is no failure. */
bool remove_tree(const char *path, struct error *error);

/* A new folder in TMPDIR; to be freed. */
char *make_temporary_folder(struct error *error);

/* True of a broken link too. */
bool path_exists(const char *path);
bool folder_has(const char *folder, const char *name);
/* After following links. A directory is within itself. False when either does not exist. */
bool is_within(const char *path, const char *directory);
/* `path`, a dot and the lowest number from `first` on that gives the name of nothing; to be freed. */
char *numbered_path(const char *path, unsigned first);

static inline bool is_not_before(struct timespec time, struct timespec other)
{
    return time.tv_sec != other.tv_sec ? time.tv_sec > other.tv_sec : time.tv_nsec >= other.tv_nsec;
}

/* The part after the last slash. */
const char *base_name(const char *path);

/* The part before the last slash, or "."; to be freed. */
char *directory_name(const char *path);

/* The runtime calls neither `time` nor `dirname`: a program's variable of that name would stand in for the function. */
time_t seconds_since_epoch(void);
