#include "runtime/core/output/checkpoint.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/files.h"
#include "format/otf2/archive_writer.h"
#include "format/piece/folder.h"
#include "runtime/core/measurement.h"
#include "runtime/core/output/neighbours.h"
#include "runtime/core/output/snapshot.h"
#include "runtime/core/process.h"
#include "runtime/core/recorder.h"
#include "runtime/core/shelter.h"
#include "runtime/core/spin_lock.h"

enum { SPARE_MEMORY = 16 << 20 };

static _Atomic pid_t owner, dying_thread;
static _Atomic(void *) spare_memory; /* never touched, so it counts against limits only */

/* Under the lock. */
static struct spin_lock lock;
static struct shelter holder;
static bool has_piece, has_warned;
static const char *ending = "";

void exclude_checkpoints(void)
{
    struct shelter shelter;
    shelter_enter(&shelter);
    spin_lock(&lock);
    holder = shelter;
}

void allow_checkpoints(void)
{
    struct shelter shelter = holder;
    spin_unlock(&lock);
    shelter_leave(&shelter);
}

void checkpoints_start(void)
{
    owner = getpid();
    spare_memory = pages_allocate(SPARE_MEMORY);
}

void make_room_for_results(void)
{
    pages_free(atomic_exchange(&spare_memory, NULL), SPARE_MEMORY);
    int file = open("/", O_PATH | O_CLOEXEC);
    if (file >= 0 || errno == EMFILE)
        close(file >= 0 ? file : STDIN_FILENO);
}

static char *piece_path(char path[PATH_MAX], const char *suffix)
{
    snprintf(path, PATH_MAX, "%s/" PIECE_FOLDER "/%u" PIECE_SUFFIX "%s", process.directory, process.transport.rank,
             suffix);
    return path;
}

static char *in_directory(char path[PATH_MAX], const char *name)
{
    snprintf(path, PATH_MAX, "%s/%s", process.directory, name);
    return path;
}

void release_reserve(void)
{
    char path[PATH_MAX];
    unlink(in_directory(path, RESERVE_FILE));
}

/* A node may be lost, and its cache with it; a process that merely ends has no time for that. */
static bool store(const struct byte_writer *piece, bool is_durable)
{
    char path[PATH_MAX], temporary[PATH_MAX];
    if (!has_piece)
        mkdir(in_directory(path, PIECE_FOLDER), 0755);
    has_piece = true;
    errno = piece->failed ? ENOMEM : EFBIG;
    int file = piece->failed || piece->size > file_size_limit()
                   ? -1
                   : open(piece_path(temporary, ".part"), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (file < 0)
        return false;
    bool stored = write_all(file, piece->bytes, piece->size) && (!is_durable || fdatasync(file) == 0);
    stored &= close(file) == 0;
    stored = stored && rename(temporary, piece_path(path, "")) == 0;
    int cause = errno;
    if (!stored)
        unlink(temporary);
    errno = cause;
    return stored;
}

/* With the lock held. */
static uint64_t checkpoint(enum fate fate, bool shows_pause)
{
    struct byte_writer piece = {0};
    uint64_t began_at = clock_now();
    if (!recorders_hold(shows_pause) && !*ending) {
        recorders_go_on();
        return 0;
    }
    bool has_process_lock = try_to_lock_process();
    measurement_catch_up();
    for_each_linked (struct recorder, recorder, &all_recorders)
        if (process.settings.tracing && !recorder->rewind_points)
            trace_store_full_chunks(&recorder->trace);
    take_snapshot(&piece, ending);
    if (has_process_lock)
        unlock_process();
    if (fate != IS_DYING)
        recorders_go_on();
    uint64_t duration = clock_now() - began_at;

    bool stored = store(&piece, !*ending && !neighbours_are_waiting());
    if (!stored && *ending) {
        release_reserve();
        stored = store(&piece, false);
    }
    if (!stored && (!has_warned || *ending))
        print_diagnostic("rank %u: cannot write a checkpoint to %s: %m", process.transport.rank, process.directory);
    has_warned |= !stored;
    byte_writer_free(&piece);
    return duration;
}

uint64_t write_checkpoint(bool shows_pause)
{
    exclude_checkpoints();
    uint64_t duration =
        owner == getpid() && process.directory && !dying_thread ? checkpoint(MAY_GO_ON, shows_pause) : 0;
    allow_checkpoints();
    return duration;
}

/* For an MPI program that ends before MPI_Init has found it a directory. */
static void make_own_directory(void)
{
    char path[PATH_MAX];
    mkdir(process.directory_of_last_resort, 0755);
    process.directory = process.directory_of_last_resort;
    if (process.settings.tracing)
        mkdir(in_directory(path, TRACE_NAME), 0755);
}

void yield_to_dying_thread(void)
{
    while (owner == getpid() && dying_thread && dying_thread != gettid())
        syscall(SYS_ppoll, NULL, 0, NULL, NULL, 0);
}

void write_last_checkpoint(const char *how, enum fate fate)
{
    static bool has_ended;
    if (owner != getpid() || (fate == MAY_GO_ON && !process.directory))
        return;
    yield_to_dying_thread();
    /* MPI_Abort, for one, goes on to exit or raise a signal. */
    bool is_repeated = has_ended;
    uint32_t request = is_repeated ? 0 : ask_neighbours_for_checkpoints();
    exclude_checkpoints();
    if (owner && !dying_thread && !is_repeated) {
        if (!process.directory)
            make_own_directory();
        if (fate != MAY_GO_ON)
            make_room_for_results();
        if (fate == IS_DYING)
            dying_thread = gettid();
        ending = how;
        checkpoint(fate, true);
        has_ended = fate != MAY_GO_ON;
        ending = has_ended ? how : "";
        if (has_ended && process.transport.size == 1)
            print_diagnostic("the run ends early (%s); `partitur recover %s` makes results of what was measured", how,
                             process.directory);
    }
    allow_checkpoints();
    if (!is_repeated)
        wait_for_neighbours(request, has_ended);
    yield_to_dying_thread();
}

void checkpoints_end(void)
{
    char path[PATH_MAX];
    exclude_checkpoints();
    owner = 0;
    if (has_piece)
        unlink(piece_path(path, ""));
    allow_checkpoints();
    neighbours_leave();
}
