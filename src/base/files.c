#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

static bool map_descriptor(int descriptor, struct mapped_file *file)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return false;
    if (!S_ISREG(status.st_mode)) {
        errno = S_ISDIR(status.st_mode) ? EISDIR : ESPIPE;
        return false;
    }
    size_t size = (size_t)status.st_size;
    const void *bytes = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0) : "";
    if (bytes == MAP_FAILED)
        return false;
    *file = (struct mapped_file){bytes, size};
    return true;
}

bool map_file(const char *path, struct mapped_file *file, struct error *error)
{
    *file = (struct mapped_file){0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool mapped = descriptor >= 0 && map_descriptor(descriptor, file);
    if (!mapped)
        error_format(error, "cannot read %s: %s", path, strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return mapped;
}

void unmap_file(struct mapped_file *file)
{
    if (file->size)
        munmap((void *)file->bytes, file->size);
    *file = (struct mapped_file){0};
}

char *read_file(const char *path, size_t limit, size_t *size, struct error *error)
{
    FILE *stream = fopen(path, "rbe");
    if (!stream) {
        error_format(error, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    char *text = NULL;
    size_t capacity = 4096;
    *size = 0;
    do {
        capacity *= 2;
        text = reallocate(text, capacity + 1);
        *size += fread(text + *size, 1, capacity - *size, stream);
    } while (*size == capacity && *size <= limit);
    text[*size] = '\0';

    bool complete = true;
    if (ferror(stream))
        complete = failure(error, "cannot read %s: %s", path, strerror(errno));
    else if (*size > limit)
        complete = failure(error, "%s is larger than the limit of %zu bytes", path, limit);
    fclose(stream);
    if (complete)
        return text;
    free(text);
    return NULL;
}

bool write_all(int descriptor, const void *bytes, size_t size)
{
    for (const char *next = bytes; size > 0;) {
        ssize_t written = write(descriptor, next, size);
        if (written < 0 && errno == EINTR)
            continue;
        if (written < 0)
            return false;
        next += written;
        size -= (size_t)written;
    }
    return true;
}

uint64_t file_size_limit(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

static void release(struct output_file *file)
{
    free(file->path);
    free(file->temporary_path);
    *file = (struct output_file){0};
}

bool output_open(struct output_file *file, const char *path, struct error *error)
{
    file->path = copy_text(path);
    file->temporary_path = format_text("%s.%d.part", path, getpid());
    file->stream = fopen(file->temporary_path, "wbe");
    if (file->stream)
        return true;
    error_format(error, "cannot write %s: %s", path, strerror(errno));
    release(file);
    return false;
}

bool output_commit(struct output_file *file, struct error *error)
{
    bool written = !ferror(file->stream);
    written &= fclose(file->stream) == 0;
    written = written && rename(file->temporary_path, file->path) == 0;
    if (!written) {
        error_format(error, "cannot write %s: %s", file->path, strerror(errno));
        unlink(file->temporary_path);
    }
    release(file);
    return written;
}

void output_discard(struct output_file *file)
{
    fclose(file->stream);
    unlink(file->temporary_path);
    release(file);
}

bool write_file(const char *path, const void *bytes, size_t size, struct error *error)
{
    struct output_file file;
    if (!output_open(&file, path, error))
        return false;
    fwrite(bytes, 1, size, file.stream);
    return output_commit(&file, error);
}

char *make_temporary_folder(struct error *error)
{
    const char *chosen = getenv("TMPDIR"), *parent = chosen && *chosen ? chosen : P_tmpdir;
    char *folder = format_text("%s/partitur-XXXXXX", parent);
    if (mkdtemp(folder))
        return folder;
    error_format(error, "cannot create a temporary folder in %s: %m; TMPDIR can name another place", parent);
    free(folder);
    return NULL;
}

bool path_exists(const char *path)
{
    return lstat(path, &(struct stat){0}) == 0;
}

bool folder_has(const char *folder, const char *name)
{
    char *path = format_text("%s/%s", folder, name);
    bool exists = access(path, F_OK) == 0;
    free(path);
    return exists;
}

bool is_within(const char *path, const char *directory)
{
    char *inner = realpath(path, NULL), *outer = realpath(directory, NULL);
    size_t length = outer ? strlen(outer) : 0;
    bool result =
        inner && outer && strncmp(inner, outer, length) == 0 && (length == 1 || inner[length] == '/' || !inner[length]);
    free(inner);
    free(outer);
    return result;
}

char *numbered_path(const char *path, unsigned first)
{
    for (unsigned number = first;; number++) {
        char *numbered = format_text("%s.%u", path, number);
        if (!path_exists(numbered))
            return numbered;
        free(numbered);
    }
}

const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *directory_name(const char *path)
{
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    while (length > 0 && path[length - 1] != '/')
        length--;
    while (length > 1 && path[length - 1] == '/')
        length--;
    return length ? format_text("%.*s", (int)length, path) : copy_text(".");
}

time_t seconds_since_epoch(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *position)
{
    (void)status, (void)type, (void)position;
    return remove(path);
}

bool remove_tree(const char *path, struct error *error)
{
    return nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT) == 0 || errno == ENOENT ||
           failure(error, "cannot delete %s: %m", path);
}
