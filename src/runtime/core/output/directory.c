#include "runtime/core/output/directory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/files.h"
#include "base/memory.h"
#include "format/dropped_filter.h"
#include "format/otf2/archive_writer.h"
#include "format/piece/folder.h"
#include "runtime/core/clock.h"

#define UNNAMED "scorep-measurement-tmp"

enum { LOCK_TRIES = 2000, LOCK_PAUSE_NS = 1000000 };
enum { RESERVE = 1 << 20, RESERVE_PER_RANK = 32 << 10 };

static char *path, *parent;
static bool is_named, is_linked;

/* Captured at start-up, since the program may change its environment and working directory. */
static struct text {
    char *bytes;
    size_t size;
} settings_text, filter_text, selection_text;

static char *stamped(const char *prefix, const char *name, time_t when)
{
    struct tm local;
    char date[32];
    strftime(date, sizeof date, "%Y%m%d_%H%M", localtime_r(&when, &local));
    return format_text("%s%s-%s_%" PRIu64, prefix, name, date, clock_now());
}

/* Such a directory is used as it is, since it may be all that the user can write to on its file system. */
static bool is_linked_and_empty(void)
{
    DIR *directory = is_linked ? opendir(path) : NULL;
    if (!directory)
        return false;
    size_t entries = 0;
    while (entries <= 2 && readdir(directory))
        entries++;
    closedir(directory);
    return entries <= 2;
}

/* The link says on which file system the results belong, so it stays, and its target is the experiment directory. */
static bool follow_link(struct error *error)
{
    struct stat status;
    is_linked = is_named && lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
    if (!is_linked)
        return true;
    char *link = path, *target = realpath(link, NULL);
    if (!target)
        return failure(error, "the target of the link %s: %s", link, strerror(errno));
    path = target;
    bool is_usable =
        is_linked_and_empty() || folder_has(path, SETTINGS_FILE) ||
        failure(error, "%s leads to %s, which is neither an empty directory nor an experiment", link, path);
    free(link);
    return is_usable;
}

static bool check_place(const struct settings *settings, struct error *error)
{
    if (is_linked_and_empty())
        return access(path, W_OK | X_OK) == 0 || failure(error, "%s: %s", path, strerror(errno));
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISDIR(status.st_mode))
        return failure(error, "%s exists and is not a directory", path);
    if (exists && is_named && !settings->overwrite_experiment)
        return failure(error, "%s exists, and SCOREP_OVERWRITE_EXPERIMENT_DIRECTORY is false", path);
    if ((!exists && errno != ENOENT) || access(parent, W_OK | X_OK) != 0)
        return failure(error, "%s: %s", exists ? parent : path, strerror(errno));
    const char *name = base_name(path);
    if (!*name || strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        return failure(error, "SCOREP_EXPERIMENT_DIRECTORY='%s' must end in a name", settings->experiment_directory);
    return !exists || !is_within(".", path) ||
           failure(error, "%s holds the working directory, and would be renamed", path);
}

static char *absolute_path(const char *name, struct error *error)
{
    char *start = *name == '/' ? copy_text("") : getcwd(NULL, 0);
    if (!start) {
        error_format(error, "the working directory: %s", strerror(errno));
        return NULL;
    }
    char *absolute = format_text("%s%s%s", start, strlen(start) > 1 ? "/" : "", name);
    free(start);
    for (size_t length = strlen(absolute); length > 1 && absolute[length - 1] == '/';)
        absolute[--length] = '\0';
    return absolute;
}

bool directory_plan(const struct settings *settings, struct error *error)
{
    is_named = *settings->experiment_directory;
    path = absolute_path(is_named ? settings->experiment_directory : UNNAMED, error);
    parent = path && follow_link(error) ? directory_name(path) : NULL;
    if (!parent || !check_place(settings, error))
        return failure_in(error, "cannot create the experiment directory");

    FILE *stream = open_memstream(&settings_text.bytes, &settings_text.size);
    if (stream) {
        settings_write(settings, stream);
        fclose(stream);
    }
    if (*settings->filter_file)
        filter_text.bytes = read_file(settings->filter_file, SIZE_MAX, &filter_text.size, error);
    if (*settings->selective_file)
        selection_text.bytes = read_file(settings->selective_file, SIZE_MAX, &selection_text.size, error);
    return true;
}

char *directory_provisional_prefix(const char *host)
{
    return format_text("%s/scorep-early-%s-%d-", parent, host, getpid());
}

char *directory_of_last_resort(const char *host)
{
    return format_text("%s/scorep-failed-%s-%d", parent, host, getpid());
}

/* Where the file system has no locks, nobody waits. */
static int take_turn(void)
{
    int descriptor = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (int tries = 0;
         descriptor >= 0 && flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK && tries < LOCK_TRIES;
         tries++)
        nanosleep(&(struct timespec){0, LOCK_PAUSE_NS}, NULL);
    return descriptor;
}

static void set_room_aside(uint32_t rank_count)
{
    char *name = format_text("%s/" RESERVE_FILE, path);
    uint64_t size = RESERVE + (uint64_t)rank_count * RESERVE_PER_RANK;
    int file = size <= file_size_limit() ? open(name, O_WRONLY | O_CREAT | O_CLOEXEC, 0666) : -1;
    if (file >= 0) {
        posix_fallocate(file, 0, (off_t)size);
        close(file);
    }
    free(name);
}

void directory_avoid_planned(void)
{
    char *planned = path;
    if (planned)
        path = format_text("%s-%d-%" PRIu64, planned, getpid(), clock_now());
    free(planned);
}

static bool move_aside(struct error *error)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return true;
    if (experiment_is_in_use(path)) {
        directory_avoid_planned();
        if (is_named)
            print_diagnostic("a running job is using the experiment directory, so this one writes to %s", path);
        return true;
    }
    char *aside = is_named ? stamped(path, "", status.st_mtime) : stamped(parent, "/scorep-failed", status.st_mtime);
    bool moved = rename(path, aside) == 0 || errno == ENOENT ||
                 failure(error, "cannot rename %s to %s: %s", path, aside, strerror(errno));
    free(aside);
    return moved;
}

static bool make_directory(const char *directory, struct error *error)
{
    return mkdir(directory, 0755) == 0 || failure(error, "cannot create %s: %s", directory, strerror(errno));
}

static bool write_text(const char *name, struct text text, struct error *error)
{
    char *file_path = format_text("%s/%s", path, name);
    bool written = write_file(file_path, text.bytes, text.size, error);
    free(file_path);
    return written;
}

static bool write_manifest(const struct settings *settings, struct error *error)
{
    char *profile = format_text("- `%s.cubex`: the call-path profile (CUBE4)\n", settings->profile_base_name);
    char *text = format_text(
        "# Experiment directory\n\nWritten by Partitur " PARTITUR_VERSION ". After a complete run it holds:\n\n"
        "- `scorep.cfg`: the settings of the measurement\n%s%s%s",
        filter_text.bytes ? "- `scorep.filter`: a copy of the filter file\n" : "", settings->profiling ? profile : "",
        settings->tracing ? "- `traces.otf2`, `traces.def` and `traces/`: the event trace (OTF2)\n" : "");
    bool written = write_text("MANIFEST.md", (struct text){text, strlen(text)}, error);
    free(text);
    free(profile);
    return written;
}

const char *directory_create(const struct settings *settings, uint32_t rank_count, struct error *error)
{
    /* Jobs that start at once take turns, so that none finds another's directory before it is marked. */
    int turn = take_turn();
    bool created = (is_linked_and_empty() || (move_aside(error) && make_directory(path, error))) &&
                   write_text(SETTINGS_FILE, settings_text, error);
    if (created)
        mark_experiment_in_use(path);
    close(turn);

    char *traces = format_text("%s/" TRACE_NAME, path);
    created = created && (!settings->tracing || make_directory(traces, error)) && write_manifest(settings, error) &&
              (!filter_text.bytes || write_text(USER_FILTER_FILE, filter_text, error)) &&
              (!selection_text.bytes || write_text("scorep.selective", selection_text, error));
    free(traces);
    if (created && settings->tracing)
        set_room_aside(rank_count);
    return created ? path : NULL;
}

const char *directory_finish(void)
{
    remove_piece_folder(path);
    if (is_named)
        return path;
    char *final = stamped(parent, "/scorep", seconds_since_epoch());
    if (rename(path, final) == 0)
        return final;
    print_diagnostic("cannot rename %s to %s: %m", path, final);
    free(final);
    return path;
}
