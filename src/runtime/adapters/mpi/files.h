/* MPI-IO. Files are followed only in a trace; a profile needs just the bytes. */
#pragma once

#include <string.h>

#include "runtime/adapters/mpi/sizes.h"

struct file;

struct transfer {
    bool is_write, is_collective;
    uint64_t bytes;    /* asked for; the status tells how many were moved */
    MPI_Offset offset; /* in the view's units; negative if the call names none */
};

/* The function's name tells the kind of transfer, and the compiler works that out. */
#define TRANSFER_AT(offset, count, type)                                                                    \
    ((struct transfer){strstr(__func__, "write"), strstr(__func__, "_all") || strstr(__func__, "_ordered"), \
                       bytes_of(count, type), offset})
#define TRANSFER(count, type) TRANSFER_AT(-1, count, type)

/* NULL if it is not traced. */
struct file *find_file(MPI_File handle);

void file_opened(const struct call *call, MPI_Comm comm, const char *name, int mode, MPI_File handle);
void file_closed(const struct call *call, struct file *file);
void record_deletion(const struct call *call, const char *name);
void record_seek(const struct call *call, MPI_File handle, MPI_Offset offset, int whence, bool is_shared);

void record_transfer(const struct call *call, MPI_File handle, struct transfer transfer, const MPI_Status *status);
void record_transfer_start(const struct call *call, MPI_File handle, struct transfer transfer,
                           const MPI_Request *request);
void record_split_begin(const struct call *call, MPI_File handle, struct transfer transfer);
void record_split_end(const struct call *call, MPI_File handle, struct transfer transfer, const MPI_Status *status);
