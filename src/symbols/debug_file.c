#include "symbols/debug_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/memory.h"

enum { LONGEST_BUILD_ID = 64 };

Elf *open_elf_file(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP_PRIVATE, NULL);
    elf_cntl(elf, ELF_C_FDREAD);
    close(descriptor);
    return elf;
}

/* Takes over `path`. */
static Elf *open_if_same_build(char *path, const void *id, ssize_t size)
{
    Elf *elf = open_elf_file(path);
    free(path);
    const void *other_id;
    if (elf && dwelf_elf_gnu_build_id(elf, &other_id) == size && memcmp(id, other_id, (size_t)size) == 0)
        return elf;
    elf_end(elf);
    return NULL;
}

Elf *open_debug_file(Elf *binary, const char *path)
{
    const void *id;
    ssize_t size = dwelf_elf_gnu_build_id(binary, &id);
    if (size <= 0 || size > LONGEST_BUILD_ID)
        return NULL;
    char digits[2 * LONGEST_BUILD_ID + 1];
    for (ssize_t i = 0; i < size; i++)
        snprintf(digits + 2 * i, sizeof "00", "%02x", ((const uint8_t *)id)[i]);
    Elf *elf = open_if_same_build(format_text("/usr/lib/debug/.build-id/%.2s/%s.debug", digits, digits + 2), id, size);

    const char *name = elf || !path ? NULL : dwelf_elf_gnu_debuglink(binary, &(GElf_Word){0});
    char *real_path = name ? realpath(path, NULL) : NULL;
    static const char *const folders[] = {"", ".debug/"};
    for (size_t i = 0; real_path && !elf && i < COUNT_OF(folders); i++)
        elf = open_if_same_build(
            format_text("%.*s%s%s", (int)(base_name(real_path) - real_path), real_path, folders[i], name), id, size);
    free(real_path);
    return elf;
}
