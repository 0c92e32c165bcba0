#include "runtime/adapters/mpi/files.h"

#include <otf2/otf2.h>

#include "format/otf2/archive_writer.h"
#include "runtime/adapters/mpi/communicators.h"
#include "runtime/adapters/mpi/completion.h"
#include "runtime/core/shelter.h"

struct file {
    struct handle_entry entry;
    uint32_t id;
    MPI_File handle;
    uint64_t split_id; /* of the one split collective that may be under way */
};

static struct handle_table files;

struct file *find_file(MPI_File handle)
{
    return process.wants_records ? find_handle(&files, HANDLE_KEY(handle)) : NULL;
}

static uint32_t define_file(const char *name)
{
    lock_process();
    uint32_t id = intern_object(&process.definitions, OBJECT_FILE, (struct shared_object){name, NO_ID});
    unlock_process();
    return id;
}

void file_opened(const struct call *call, MPI_Comm comm, const char *name, int mode, MPI_File handle)
{
    struct file file = {.id = define_shared_object(comm, OBJECT_OPEN_FILE, name), handle};
    if (file.id == NO_ID)
        return;
    define_file(name);
    add_handle(&files, HANDLE_KEY(handle), &file, sizeof file);
    OTF2_IoAccessMode access = mode & MPI_MODE_RDONLY   ? OTF2_IO_ACCESS_MODE_READ_ONLY
                               : mode & MPI_MODE_WRONLY ? OTF2_IO_ACCESS_MODE_WRITE_ONLY
                                                        : OTF2_IO_ACCESS_MODE_READ_WRITE;
    OTF2_IoCreationFlag creation = (mode & MPI_MODE_CREATE ? OTF2_IO_CREATION_FLAG_CREATE : 0) |
                                   (mode & MPI_MODE_EXCL ? OTF2_IO_CREATION_FLAG_EXCLUSIVE : 0) |
                                   (mode & MPI_MODE_UNIQUE_OPEN ? OTF2_IO_CREATION_FLAG_UNIQUE : 0);
    OTF2_IoStatusFlag status = (mode & MPI_MODE_APPEND ? OTF2_IO_STATUS_FLAG_APPEND : 0) |
                               (mode & MPI_MODE_DELETE_ON_CLOSE ? OTF2_IO_STATUS_FLAG_DELETE_ON_CLOSE : 0);
    TRACE(call->recorder, call->time, IO_CREATE_HANDLE, file.id, access, creation, status);
}

void file_closed(const struct call *call, struct file *file)
{
    if (!file)
        return;
    TRACE(call->recorder, call->time, IO_DESTROY_HANDLE, file->id);
    remove_handle(&files, &file->entry);
}

void record_deletion(const struct call *call, const char *name)
{
    TRACE(call->recorder, call->time, IO_DELETE_FILE, MPI_IO_PARADIGM, define_file(name));
}

void record_seek(const struct call *call, MPI_File handle, MPI_Offset offset, int whence, bool is_shared)
{
    const struct file *file = find_file(handle);
    MPI_Offset position = -1;
    if (!file)
        return;
    (is_shared ? PMPI_File_get_position_shared : PMPI_File_get_position)(handle, &position);
    OTF2_IoSeekOption origin = whence == MPI_SEEK_SET   ? OTF2_IO_SEEK_FROM_START
                               : whence == MPI_SEEK_CUR ? OTF2_IO_SEEK_FROM_CURRENT
                                                        : OTF2_IO_SEEK_FROM_END;
    TRACE(call->recorder, call->time, IO_SEEK, file->id, (uint64_t)offset, origin, (uint64_t)position);
}

/* Returns the operation's id. */
static uint64_t trace_begin(const struct call *call, const struct file *file, struct transfer transfer, bool blocks)
{
    uint64_t id = next_request_id();
    if (!wants_records(call->recorder))
        return id;
    OTF2_IoOperationFlag flags = (blocks ? 0 : OTF2_IO_OPERATION_FLAG_NON_BLOCKING) |
                                 (transfer.is_collective ? OTF2_IO_OPERATION_FLAG_COLLECTIVE : 0);
    OTF2_IoOperationMode mode = transfer.is_write ? OTF2_IO_OPERATION_MODE_WRITE : OTF2_IO_OPERATION_MODE_READ;
    MPI_Offset position = -1;
    if (transfer.offset >= 0 && transfer.bytes > 0)
        PMPI_File_get_byte_offset(file->handle, transfer.offset, &position);
    trace_transfer(call->recorder, call->begin_time, file->id, mode, flags, transfer.bytes, id, position);
    if (!blocks)
        TRACE(call->recorder, call->time, IO_OPERATION_ISSUED, file->id, id);
    return id;
}

static struct request request_for(const struct file *file, struct transfer transfer, uint64_t id)
{
    return (struct request){id, .object = file ? file->id : NO_ID,
                            .kind = transfer.is_write ? REQUEST_WRITE : REQUEST_READ};
}

void record_transfer(const struct call *call, MPI_File handle, struct transfer transfer, const MPI_Status *status)
{
    const struct file *file = find_file(handle);
    struct request request = request_for(file, transfer, file ? trace_begin(call, file, transfer, true) : 0);
    record_request_end(call, &request, status);
}

void record_transfer_start(const struct call *call, MPI_File handle, struct transfer transfer,
                           const MPI_Request *request)
{
    if (!follows_requests()) {
        add_volume(call->recorder, transfer.is_write ? MEASURED_BYTES_WRITTEN : MEASURED_BYTES_READ, transfer.bytes);
        return;
    }
    const struct file *file = find_file(handle);
    struct request started = request_for(file, transfer, file ? trace_begin(call, file, transfer, false) : 0);
    start_request(call, request, &started);
}

void record_split_begin(const struct call *call, MPI_File handle, struct transfer transfer)
{
    struct file *file = find_file(handle);
    if (file)
        file->split_id = trace_begin(call, file, transfer, false);
}

void record_split_end(const struct call *call, MPI_File handle, struct transfer transfer, const MPI_Status *status)
{
    const struct file *file = find_file(handle);
    struct request request = request_for(file, transfer, file ? file->split_id : 0);
    record_request_end(call, &request, status);
}
