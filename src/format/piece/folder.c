#include "format/piece/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/files.h"
#include "base/patterns.h"

static int open_settings(const char *directory, int access)
{
    char *path = format_text("%s/" SETTINGS_FILE, directory);
    int file = open(path, access | O_CLOEXEC | O_NONBLOCK);
    free(path);
    return file;
}

/* A mapping keeps the open file, and so its lock, without a descriptor. */
void mark_experiment_in_use(const char *directory)
{
    int file = open_settings(directory, O_RDWR);
    if (file < 0)
        return;
    void *mapping = flock(file, LOCK_EX | LOCK_NB) == 0 ? mmap(NULL, 1, PROT_NONE, MAP_SHARED, file, 0) : MAP_FAILED;
    if (mapping != MAP_FAILED)
        madvise(mapping, 1, MADV_DONTFORK);
    close(file);
}

bool experiment_is_in_use(const char *directory)
{
    int file = open_settings(directory, O_RDONLY);
    if (file < 0)
        return false;
    bool is_in_use = flock(file, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(file);
    return is_in_use;
}

bool request_checkpoints(const char *directory)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" PIECE_FOLDER, directory);
    mkdir(path, 0755);
    snprintf(path, sizeof path, "%s/" REQUEST_FILE, directory);
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    bool is_written = file >= 0 && write_all(file, "\n", 1);
    return file >= 0 && close(file) == 0 && is_written;
}

static char **list_folder(const char *directory, const char *pattern)
{
    char *folder = format_text("%s/" PIECE_FOLDER, directory), **paths = NULL;
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, versionsort);
    for (int i = 0; i < count; i++) {
        if (MATCHES(entries[i]->d_name, pattern))
            arrput(paths, format_text("%s/%s", folder, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    free(folder);
    return paths;
}

char **list_pieces(const char *directory)
{
    return list_folder(directory, "[0-9]*" PIECE_SUFFIX);
}

void remove_piece_folder(const char *directory)
{
    char **paths = list_folder(directory, "[0-9]*" PIECE_SUFFIX "*");
    static const char *const others[] = {REQUEST_FILE, PIECE_FOLDER, RESERVE_FILE};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        arrput(paths, format_text("%s/%s", directory, others[i]));
    for_each (path, paths) {
        remove(*path);
        free(*path);
    }
    arrfree(paths);
}
