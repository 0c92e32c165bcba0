/* The tar container of a .cubex file. Not a library's: CubeLib writes wrong checksums and stray blocks, and members
 * are written before their size is known. */
#pragma once

#include "base/files.h"

struct tar_writer {
    FILE *stream; /* seekable */
    off_t header_offset;
    bool has_pax_header;
};

/* The caller writes the contents to the stream between these two. False, with errno set, when that failed. */
void tar_begin_member(struct tar_writer *tar, uint64_t largest_size);
bool tar_end_member(struct tar_writer *tar, const char *name);
void tar_finish(struct tar_writer *tar);

/* The size of the open member so far. */
uint64_t tar_member_size(const struct tar_writer *tar);

enum { TAR_BLOCK_SIZE = 512 };

/* A map from names without their folders, for shget and shfree. A missing name gives NULL bytes. */
struct tar_member {
    char *key;
    struct mapped_file value;
};

bool tar_list(struct mapped_file archive, struct tar_member **members, struct error *error);
