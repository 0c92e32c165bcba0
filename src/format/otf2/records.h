/* The layout of OTF2's event records: the one table behind both our encoder and our decoder. */
#pragma once

#include "base/compiler.h"

/* X(name, id, has a length byte, fields). One letter stands for each field:
 *   b byte   c 32 bits, compressed   C 64 bits, compressed   S signed 64 bits   T timestamp, 8 bytes
 * and these for references, stored like `c` and translated by the location's mapping tables:
 *   s string   r region   g group   M metric   m communicator   p parameter   w window   x calling context
 *   i interrupt generator   f I/O file   h I/O handle
 * METRIC continues with as many pairs of `b` and `C`, and PROGRAM_BEGIN with as many `s`, as the last field says. */
#define TRACE_RECORDS(X)                                    \
    X(BUFFER_FLUSH, 10, true, "T")                          \
    X(MEASUREMENT_ON_OFF, 11, true, "b")                    \
    X(ENTER, 12, false, "r")                                \
    X(LEAVE, 13, false, "r")                                \
    X(MPI_SEND, 14, true, "cmcC")                           \
    X(MPI_ISEND, 15, true, "cmcCC")                         \
    X(MPI_ISEND_COMPLETE, 16, false, "C")                   \
    X(MPI_IRECV_REQUEST, 17, false, "C")                    \
    X(MPI_RECV, 18, true, "cmcC")                           \
    X(MPI_IRECV, 19, true, "cmcCC")                         \
    X(MPI_REQUEST_TEST, 20, false, "C")                     \
    X(MPI_REQUEST_CANCELLED, 21, false, "C")                \
    X(MPI_COLLECTIVE_BEGIN, 22, true, "")                   \
    X(MPI_COLLECTIVE_END, 23, true, "bmcCC")                \
    X(OMP_FORK, 24, false, "c")                             \
    X(OMP_JOIN, 25, true, "")                               \
    X(OMP_ACQUIRE_LOCK, 26, true, "cc")                     \
    X(OMP_RELEASE_LOCK, 27, true, "cc")                     \
    X(OMP_TASK_CREATE, 28, false, "C")                      \
    X(OMP_TASK_SWITCH, 29, false, "C")                      \
    X(OMP_TASK_COMPLETE, 30, false, "C")                    \
    X(METRIC, 31, true, "Mb")                               \
    X(PARAMETER_STRING, 32, true, "ps")                     \
    X(PARAMETER_INT, 33, true, "pS")                        \
    X(PARAMETER_UNSIGNED_INT, 34, true, "pC")               \
    X(RMA_WIN_CREATE, 35, true, "w")                        \
    X(RMA_WIN_DESTROY, 36, true, "w")                       \
    X(RMA_COLLECTIVE_BEGIN, 37, true, "")                   \
    X(RMA_COLLECTIVE_END, 38, true, "bcwcCC")               \
    X(RMA_GROUP_SYNC, 39, true, "cwg")                      \
    X(RMA_REQUEST_LOCK, 40, true, "wcCb")                   \
    X(RMA_ACQUIRE_LOCK, 41, true, "wcCb")                   \
    X(RMA_TRY_LOCK, 42, true, "wcCb")                       \
    X(RMA_RELEASE_LOCK, 43, true, "wcC")                    \
    X(RMA_SYNC, 44, true, "wcb")                            \
    X(RMA_WAIT_CHANGE, 45, true, "w")                       \
    X(RMA_PUT, 46, true, "wcCC")                            \
    X(RMA_GET, 47, true, "wcCC")                            \
    X(RMA_ATOMIC, 48, true, "wcbCCC")                       \
    X(RMA_OP_COMPLETE_BLOCKING, 49, true, "wC")             \
    X(RMA_OP_COMPLETE_NON_BLOCKING, 50, true, "wC")         \
    X(RMA_OP_TEST, 51, true, "wC")                          \
    X(RMA_OP_COMPLETE_REMOTE, 52, true, "wC")               \
    X(THREAD_FORK, 53, true, "bc")                          \
    X(THREAD_JOIN, 54, true, "b")                           \
    X(THREAD_TEAM_BEGIN, 55, true, "m")                     \
    X(THREAD_TEAM_END, 56, true, "m")                       \
    X(THREAD_ACQUIRE_LOCK, 57, true, "bcc")                 \
    X(THREAD_RELEASE_LOCK, 58, true, "bcc")                 \
    X(THREAD_TASK_CREATE, 59, true, "mcc")                  \
    X(THREAD_TASK_SWITCH, 60, true, "mcc")                  \
    X(THREAD_TASK_COMPLETE, 61, true, "mcc")                \
    X(THREAD_CREATE, 62, true, "mC")                        \
    X(THREAD_BEGIN, 63, true, "mC")                         \
    X(THREAD_WAIT, 64, true, "mC")                          \
    X(THREAD_END, 65, true, "mC")                           \
    X(CALLING_CONTEXT_ENTER, 66, true, "xc")                \
    X(CALLING_CONTEXT_LEAVE, 67, true, "x")                 \
    X(CALLING_CONTEXT_SAMPLE, 68, true, "xci")              \
    X(IO_CREATE_HANDLE, 69, true, "hbcc")                   \
    X(IO_DESTROY_HANDLE, 70, true, "h")                     \
    X(IO_DUPLICATE_HANDLE, 71, true, "hhc")                 \
    X(IO_SEEK, 72, true, "hSbC")                            \
    X(IO_CHANGE_STATUS_FLAGS, 73, true, "hc")               \
    X(IO_DELETE_FILE, 74, true, "bf")                       \
    X(IO_OPERATION_BEGIN, 75, true, "hbcCC")                \
    X(IO_OPERATION_TEST, 76, true, "hC")                    \
    X(IO_OPERATION_ISSUED, 77, true, "hC")                  \
    X(IO_OPERATION_COMPLETE, 78, true, "hCC")               \
    X(IO_OPERATION_CANCELLED, 79, true, "hC")               \
    X(IO_ACQUIRE_LOCK, 80, true, "hb")                      \
    X(IO_RELEASE_LOCK, 81, true, "hb")                      \
    X(IO_TRY_LOCK, 82, true, "hb")                          \
    X(PROGRAM_BEGIN, 83, true, "sc")                        \
    X(PROGRAM_END, 84, true, "S")                           \
    X(NON_BLOCKING_COLLECTIVE_REQUEST, 85, true, "C")       \
    X(NON_BLOCKING_COLLECTIVE_COMPLETE, 86, true, "bmcCCC") \
    X(COMM_CREATE, 87, true, "m")                           \
    X(COMM_DESTROY, 88, true, "m")

enum record {
    RECORD_END_OF_CHUNK = 0,
    RECORD_END_OF_FILE = 2,
    RECORD_CHUNK_HEADER = 3,
    RECORD_TIMESTAMP = 5,
    RECORD_ATTRIBUTE_LIST = 6,
#define X(name, id, has_length, fields) RECORD_##name = (id),
    TRACE_RECORDS(X)
#undef X
};

/* The records in files of definitions that are read or written without libotf2. */
enum { DEFINITION_MAPPING_TABLE = 5, DEFINITION_CLOCK_OFFSET = 6, DEFINITION_GROUP = 18 };

enum { MAX_RECORD_FIELDS = 6 };

struct record_layout {
    bool has_length;
    char fields[MAX_RECORD_FIELDS + 1];
};

/* Inlined with a constant id, this folds away, and so do the loops over its fields. */
ALWAYS_INLINE struct record_layout record_layout(enum record record)
{
    switch (record) {
#define X(name, id, has_length, fields) \
    case RECORD_##name:                 \
        return (struct record_layout){has_length, fields};
        TRACE_RECORDS(X) // NOLINT(bugprone-branch-clone)
#undef X
    default:
        return (struct record_layout){true, ""};
    }
}

enum {
    CHUNK_HEADER_SIZE = 18, /* record id, byte order, numbers of the first and last event */
    CHUNK_LITTLE_ENDIAN = 0x42,
    CHUNK_BIG_ENDIAN = 0x23,
    TIMESTAMP_SIZE = 9,
    LONG_LENGTH = 0xff, /* in place of a length byte: eight bytes of length follow */
};

/* At `time` on the local clock, rank 0's clock was `offset` ticks ahead. */
struct clock_offset {
    uint64_t time;
    int64_t offset;
};

enum { RECORDING_ON = 1, RECORDING_OFF = 2 };

/* The attributes that link the host's calls to the commands on its streams. Readers know them by name. */
#define LAUNCH_ATTRIBUTE_NAME "Launch"
#define AWAITED_LAUNCH_ATTRIBUTE_NAME "Awaited launch"
#define AWAITED_STREAM_ATTRIBUTE_NAME "Awaited stream"

enum collective_operation {
    COLLECTIVE_BARRIER,
    COLLECTIVE_BCAST,
    COLLECTIVE_GATHER,
    COLLECTIVE_GATHERV,
    COLLECTIVE_SCATTER,
    COLLECTIVE_SCATTERV,
    COLLECTIVE_ALLGATHER,
    COLLECTIVE_ALLGATHERV,
    COLLECTIVE_ALLTOALL,
    COLLECTIVE_ALLTOALLV,
    COLLECTIVE_ALLTOALLW,
    COLLECTIVE_ALLREDUCE,
    COLLECTIVE_REDUCE,
    COLLECTIVE_REDUCE_SCATTER,
    COLLECTIVE_SCAN,
    COLLECTIVE_EXSCAN,
    COLLECTIVE_REDUCE_SCATTER_BLOCK,
    COLLECTIVE_CREATE_HANDLE,
    COLLECTIVE_DESTROY_HANDLE,
    COLLECTIVE_ALLOCATE,
    COLLECTIVE_DEALLOCATE,
    COLLECTIVE_CREATE_HANDLE_AND_ALLOCATE,
    COLLECTIVE_DESTROY_HANDLE_AND_DEALLOCATE,
};

/* In place of a collective's root; the last two on intercommunicators. */
#define ROOT_NONE UINT32_MAX
#define ROOT_SELF (UINT32_MAX - 1)
#define ROOT_THIS_GROUP (UINT32_MAX - 2)
