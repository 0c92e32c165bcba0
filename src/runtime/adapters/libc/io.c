#include "runtime/adapters/libc/io.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "format/otf2/archive_writer.h"
#include "runtime/core/launcher.h"
#include "runtime/core/process.h"
#include "runtime/core/program/signals.h"
#include "runtime/core/program/vfork.h"
#include "runtime/core/shelter.h"

DEFINE_FAMILY(io_functions, "POSIX I/O");

enum { MOST_DESCRIPTORS = 1 << 20 };

/* For a descriptor and for its stream: the handle plus one, or 0. NULL unless records are wanted. */
static _Atomic uint32_t (*handles)[2];

static _Thread_local uint64_t operation_count __attribute__((tls_model("initial-exec")));

static bool has_handles(int descriptor)
{
    return handles && (unsigned)descriptor < MOST_DESCRIPTORS;
}

static uint32_t define_file(const char *path)
{
    return intern_object(&process.definitions, OBJECT_FILE, (struct shared_object){path, NO_ID});
}

/* Reopening a file under the same descriptor gives the same handle. Defining one calls malloc, which a signal may have
 * interrupted. */
COLD static uint32_t define_handle(struct io_target target, bool is_inherited)
{
    if (!has_handles(target.descriptor) || is_in_signal_handler())
        return NO_ID;
    static char link[32], path[PATH_MAX];
    lock_process();
    snprintf(link, sizeof link, "/proc/self/fd/%d", target.descriptor);
    ssize_t length = readlink(link, path, sizeof path - 1);
    uint32_t handle = NO_ID;
    if (length > 0) {
        path[length] = 0;
        define_file(path);
        uint32_t flags = (target.is_stream ? HANDLE_IS_STREAM : 0) | (is_inherited ? HANDLE_IS_INHERITED : 0);
        uint64_t serial = pair_key((uint32_t)getpid(), (uint32_t)target.descriptor << HANDLE_FLAG_BITS | flags);
        handle = intern_object(&process.definitions, OBJECT_OPEN_FILE, (struct shared_object){path, NO_ID, serial});
    }
    unlock_process();
    handles[target.descriptor][target.is_stream] = handle + 1;
    return handle;
}

ALWAYS_INLINE uint32_t handle_of(struct io_target target)
{
    if (!has_handles(target.descriptor))
        return NO_ID;
    uint32_t known = handles[target.descriptor][target.is_stream];
    return known ? known - 1 : define_handle(target, true);
}

void forget_descriptor(int descriptor)
{
    if (has_handles(descriptor) && current_recorder != &recorder_after_vfork)
        handles[descriptor][false] = handles[descriptor][true] = 0;
}

ALWAYS_INLINE struct recorder *enter_io(struct io_call *call, const struct library_function *function,
                                        const uintptr_t *slot, struct io_target target)
{
    struct recorder *recorder = are_dropped(&function->calls) ? NULL : enter_library_call(function, slot, &call->time);
    call->slot = slot;
    call->handle = recorder ? handle_of(target) : NO_ID;
    return recorder;
}

bool begin_io(struct io_call *call, const struct library_function *function, const uintptr_t *slot,
              struct io_target target)
{
    int saved_errno = errno;
    struct recorder *recorder = enter_io(call, function, slot, target);
    if (recorder)
        recorder_release(recorder);
    errno = saved_errno;
    return recorder != NULL;
}

bool begin_transfer(struct io_call *call, const struct library_function *function, const uintptr_t *slot,
                    struct io_target target, OTF2_IoOperationMode mode, uint64_t requested, int64_t offset)
{
    int saved_errno = errno;
    struct recorder *recorder = enter_io(call, function, slot, target);
    call->mode = mode;
    if (call->handle != NO_ID) {
        call->operation_id = ++operation_count;
        trace_transfer(recorder, call->time, call->handle, mode, OTF2_IO_OPERATION_FLAG_NONE, requested,
                       call->operation_id, offset);
    }
    if (recorder)
        recorder_release(recorder);
    errno = saved_errno;
    return recorder != NULL;
}

bool resume_io(struct io_call *call)
{
    call->saved_errno = errno;
    return (call->recorder = resume_wrapped_call(call->slot, &call->time)) != NULL;
}

void end_io(struct io_call *call)
{
    leave_wrapped_call(call->recorder, call->time);
    errno = call->saved_errno;
}

__attribute__((flatten)) void end_transfer(struct io_call *call, int64_t bytes)
{
    if (!resume_io(call))
        return;
    uint64_t moved = bytes > 0 ? (uint64_t)bytes : 0;
    add_volume(call->recorder, call->mode == OTF2_IO_OPERATION_MODE_READ ? MEASURED_BYTES_READ : MEASURED_BYTES_WRITTEN,
               moved);
    if (call->handle != NO_ID)
        TRACE(call->recorder, call->time, IO_OPERATION_COMPLETE, call->handle, moved, call->operation_id, call->mode);
    end_io(call);
}

/* Each pair has flags of open, and OTF2's flag for them. */
static uint32_t translate_flags(int flags, const int (*pairs)[2])
{
    uint32_t translated = 0;
    for (; (*pairs)[0]; pairs++)
        translated |= (flags & (*pairs)[0]) == (*pairs)[0] ? (uint32_t)(*pairs)[1] : 0;
    return translated;
}

void note_opening(const struct io_call *call, struct io_target target, int flags)
{
    static const int creation[][2] = {{O_CREAT, OTF2_IO_CREATION_FLAG_CREATE},
                                      {O_TRUNC, OTF2_IO_CREATION_FLAG_TRUNCATE},
                                      {O_DIRECTORY, OTF2_IO_CREATION_FLAG_DIRECTORY},
                                      {O_EXCL, OTF2_IO_CREATION_FLAG_EXCLUSIVE},
                                      {O_NOFOLLOW, OTF2_IO_CREATION_FLAG_NO_FOLLOW},
                                      {O_TMPFILE, OTF2_IO_CREATION_FLAG_TEMPORARY_FILE},
                                      {0}};
    static const int status[][2] = {{O_CLOEXEC, OTF2_IO_STATUS_FLAG_CLOSE_ON_EXEC},
                                    {O_APPEND, OTF2_IO_STATUS_FLAG_APPEND},
                                    {O_NONBLOCK, OTF2_IO_STATUS_FLAG_NON_BLOCKING},
                                    {O_SYNC, OTF2_IO_STATUS_FLAG_SYNC},
                                    {O_DSYNC, OTF2_IO_STATUS_FLAG_DATA_SYNC},
                                    {O_DIRECT, OTF2_IO_STATUS_FLAG_AVOID_CACHING},
                                    {0}};
    OTF2_IoAccessMode access = (flags & O_ACCMODE) == O_RDONLY   ? OTF2_IO_ACCESS_MODE_READ_ONLY
                               : (flags & O_ACCMODE) == O_WRONLY ? OTF2_IO_ACCESS_MODE_WRITE_ONLY
                                                                 : OTF2_IO_ACCESS_MODE_READ_WRITE;
    uint32_t handle = define_handle(target, false);
    if (handle != NO_ID)
        TRACE(call->recorder, call->time, IO_CREATE_HANDLE, handle, access, translate_flags(flags, creation),
              translate_flags(flags, status));
}

void note_duplicate(const struct io_call *call, int descriptor)
{
    forget_descriptor(descriptor);
    uint32_t handle = call->handle != NO_ID ? define_handle(descriptor_target(descriptor), false) : NO_ID;
    if (handle != NO_ID && handle != call->handle)
        TRACE(call->recorder, call->time, IO_DUPLICATE_HANDLE, call->handle, handle, OTF2_IO_STATUS_FLAG_NONE);
}

void note_closing(const struct io_call *call)
{
    if (call->handle != NO_ID)
        TRACE(call->recorder, call->time, IO_DESTROY_HANDLE, call->handle);
}

/* OTF2 numbers the origins as Linux does. */
void note_seek(const struct io_call *call, int64_t offset, int whence, int64_t position)
{
    if (call->handle != NO_ID && position >= 0)
        TRACE(call->recorder, call->time, IO_SEEK, call->handle, (uint64_t)offset, (uint64_t)whence,
              (uint64_t)position);
}

void note_deletion(const struct io_call *call, const char *path, bool is_stream)
{
    if (!path || is_in_signal_handler())
        return;
    static char directory[PATH_MAX], absolute[2 * PATH_MAX];
    lock_process();
    bool is_relative = *path != '/' && getcwd(directory, sizeof directory);
    snprintf(absolute, sizeof absolute, "%s%s%s", is_relative ? directory : "", is_relative ? "/" : "", path);
    uint32_t file = define_file(absolute);
    unlock_process();
    TRACE(call->recorder, call->time, IO_DELETE_FILE, is_stream ? STDIO_PARADIGM : POSIX_IO_PARADIGM, file);
}

void redirect_io_calls(void)
{
    if (!is_imported("close")) {
        warn_of_omission("SCOREP_IO_POSIX", "I/O", "the program has its own functions for it, or is linked statically");
        return;
    }
    if (process.wants_records && !handles)
        handles = pages_allocate(MOST_DESCRIPTORS * sizeof *handles);
    redirect(&all_io_functions);
}
