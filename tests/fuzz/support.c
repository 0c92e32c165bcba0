#include "support.h"

#include <ftw.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"

enum { OPEN_FOLDERS = 8 };

static char *scratch_folder;

void fail_requirement(const char *what, const char *file, int line)
{
    fprintf(stderr, "%s:%d: not true: %s\n", file, line, what);
    abort();
}

void require_mention(const struct error *error, const char *name)
{
    REQUIRE(strstr(error->message, name));
}

struct mapped_file take_part(struct mapped_file *rest)
{
    const uint8_t *separator = memmem(rest->bytes, rest->size, PART_SEPARATOR, strlen(PART_SEPARATOR));
    struct mapped_file part = {rest->bytes, separator ? (size_t)(separator - rest->bytes) : rest->size};
    size_t taken = part.size + (separator ? strlen(PART_SEPARATOR) : 0);
    *rest = (struct mapped_file){rest->bytes + taken, rest->size - taken};
    return part;
}

static int remove_inner(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind;
    return place->level ? remove(path) : 0;
}

static void empty_scratch_folder(void)
{
    REQUIRE(nftw(scratch_folder, remove_inner, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0);
}

static void remove_scratch_folder(void)
{
    empty_scratch_folder();
    rmdir(scratch_folder);
}

void enter_empty_folder(void)
{
    if (scratch_folder) {
        empty_scratch_folder();
        return;
    }
    const char *parent = getenv("TMPDIR");
    scratch_folder = format_text("%s/partitur-fuzz-XXXXXX", parent ? parent : "/tmp");
    REQUIRE(mkdtemp(scratch_folder) && chdir(scratch_folder) == 0);
    atexit(remove_scratch_folder);
}

void put_file(const char *path, struct mapped_file contents)
{
    FILE *stream = fopen(path, "wb");
    REQUIRE(stream && fwrite(contents.bytes, 1, contents.size, stream) == contents.size && fclose(stream) == 0);
}

char *part_as_text(struct mapped_file part)
{
    return memcpy(allocate(part.size + 1, 1), part.bytes, part.size);
}

FILE *discarding_stream(void)
{
    static FILE *stream;
    if (!stream)
        stream = fopen("/dev/null", "w");
    return stream;
}

void touch_text(const char *text)
{
    fputs(text, discarding_stream());
}

/* The linker puts these in place of map_file and unmap_file: a sanitizer knows where a heap block ends, but not where
 * the file in a mapping does. */
STAND_IN_FOR(map_file, copy_file);
STAND_IN_FOR(unmap_file, free_file);

bool copy_file(const char *path, struct mapped_file *file, struct error *error)
{
    *file = (struct mapped_file){0};
    char *bytes = read_file(path, SIZE_MAX, &file->size, error);
    if (bytes)
        file->bytes = reallocate(bytes, file->size);
    return bytes;
}

void free_file(struct mapped_file *file)
{
    free((void *)file->bytes);
    *file = (struct mapped_file){0};
}
