#include "format/cube/tar.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "base/containers.h"
#include "base/files.h"

#define LARGEST_OCTAL_SIZE 077777777777

struct header {
    char name[100], mode[8], owner[8], group[8], size[12], time[12], checksum[8], type, link[100];
    char magic[6], version[2], unused[247];
};
_Static_assert(sizeof(struct header) == TAR_BLOCK_SIZE, "a header fills a block");

static const char zero_block[TAR_BLOCK_SIZE];

static size_t padding_after(uint64_t size)
{
    return -size % TAR_BLOCK_SIZE;
}

static void write_zero_blocks(FILE *stream, size_t count)
{
    while (count-- > 0)
        fwrite(zero_block, 1, sizeof zero_block, stream);
}

static void write_header(FILE *stream, const char *name, char type, uint64_t size)
{
    struct header header = {.mode = "0000644",
                            .owner = "0000000",
                            .group = "0000000",
                            .type = type,
                            .magic = "ustar",
                            .version = {'0', '0'}};
    snprintf(header.name, sizeof header.name, "%s", name);
    snprintf(header.size, sizeof header.size, "%011" PRIo64, size > LARGEST_OCTAL_SIZE ? 0 : size);
    snprintf(header.time, sizeof header.time, "%011" PRIo64, (uint64_t)seconds_since_epoch() & LARGEST_OCTAL_SIZE);
    memset(header.checksum, ' ', sizeof header.checksum);
    unsigned sum = 0;
    for (size_t i = 0; i < sizeof header; i++)
        sum += ((const uint8_t *)&header)[i];
    snprintf(header.checksum, sizeof header.checksum, "%06o", sum & 0777777);
    fwrite(&header, 1, sizeof header, stream);
}

static void write_pax_header(FILE *stream, uint64_t size)
{
    char block[TAR_BLOCK_SIZE] = "";
    int length = snprintf(block, sizeof block, "29 size=%020" PRIu64 "\n", size);
    write_header(stream, "PaxHeader", 'x', (uint64_t)length);
    fwrite(block, 1, sizeof block, stream);
}

static size_t header_blocks(const struct tar_writer *tar)
{
    return tar->has_pax_header ? 3 : 1;
}

void tar_begin_member(struct tar_writer *tar, uint64_t largest_size)
{
    tar->header_offset = ftello(tar->stream);
    tar->has_pax_header = largest_size > LARGEST_OCTAL_SIZE;
    write_zero_blocks(tar->stream, header_blocks(tar));
}

uint64_t tar_member_size(const struct tar_writer *tar)
{
    return (uint64_t)(ftello(tar->stream) - tar->header_offset) - header_blocks(tar) * TAR_BLOCK_SIZE;
}

bool tar_end_member(struct tar_writer *tar, const char *name)
{
    uint64_t size = tar_member_size(tar);
    fwrite(zero_block, 1, padding_after(size), tar->stream);
    if (ferror(tar->stream) || fseeko(tar->stream, tar->header_offset, SEEK_SET) != 0)
        return false;
    if (tar->has_pax_header)
        write_pax_header(tar->stream, size);
    write_header(tar->stream, name, '0', size);
    return fseeko(tar->stream, 0, SEEK_END) == 0;
}

void tar_finish(struct tar_writer *tar)
{
    write_zero_blocks(tar->stream, 2);
}

/* Octal, or base 256 when the first bit is set. */
static bool parse_size(const struct header *header, uint64_t *size)
{
    if (*header->size & 0x80) {
        memcpy(size, header->size + sizeof header->size - sizeof *size, sizeof *size);
        *size = be64toh(*size);
        return true;
    }
    char text[sizeof header->size + 1] = "", *end;
    memcpy(text, header->size, sizeof header->size);
    *size = strtoull(text, &end, 8);
    return end != text && (*end == '\0' || *end == ' ');
}

/* 0 when the records give no size. */
static uint64_t parse_pax_size(struct mapped_file records)
{
    static const char key[] = " size=";
    const uint8_t *found = memmem(records.bytes, records.size, key, strlen(key)), *end = records.bytes + records.size;
    uint64_t size = 0;
    for (const uint8_t *digit = found ? found + strlen(key) : end; digit < end && *digit >= '0' && *digit <= '9';
         digit++)
        size = size * 10 + (*digit - '0');
    return size;
}

static bool has_magic(const struct header *header)
{
    return memcmp(header->magic, "ustar", strlen("ustar")) == 0;
}

bool tar_list(struct mapped_file archive, struct tar_member **members, struct error *error)
{
    sh_new_arena(*members);
    if (archive.size < TAR_BLOCK_SIZE || !has_magic((const struct header *)archive.bytes))
        return failure(error, archive.size ? "this is not a CUBE4 (.cubex) file" : "the file is empty");
    uint64_t pax_size = 0;
    for (size_t at = 0; at + TAR_BLOCK_SIZE <= archive.size;) {
        const struct header *header = (const struct header *)(archive.bytes + at);
        at += TAR_BLOCK_SIZE;
        if (memcmp(header, zero_block, TAR_BLOCK_SIZE) == 0)
            continue;
        uint64_t size;
        if (!has_magic(header) || !parse_size(header, &size))
            return failure(error, "the file is damaged: no archive header at byte %zu", at - TAR_BLOCK_SIZE);
        size = pax_size ? pax_size : size;
        if (size > archive.size - at)
            return failure(error, "the file is cut short: at least %" PRIu64 " bytes are missing",
                           size - (archive.size - at));
        struct mapped_file contents = {archive.bytes + at, size};
        pax_size = header->type == 'x' ? parse_pax_size(contents) : 0;
        char name[sizeof header->name + 1] = "";
        memcpy(name, header->name, sizeof header->name);
        if (header->type == '0' || header->type == '\0')
            shput(*members, base_name(name), contents);
        at += size + padding_after(size);
    }
    return true;
}
