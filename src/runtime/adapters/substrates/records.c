/* Turns what the adapters record for a trace into the plug-ins' events. Each function here knows a family of records,
 * and returns false for the others. Where nothing is translated, OTF2 and the plug-ins use the same numbers. */
#include <errno.h>
#include <unistd.h>

#include "runtime/adapters/substrates/handles.h"

/* The record's fields, as arguments. */
#define WIDE(index) fields[index]
#define NUMBER(index) ((uint32_t)fields[index])
#define RANK(index) ((SCOREP_MpiRank)fields[index])
#define COLLECTIVE(index) collective_type(NUMBER(index))
#define PARADIGM(index) paradigm_type(NUMBER(index))
#define COMM(index) plain_handle(SCOREP_HANDLE_TYPE_INTERIM_COMMUNICATOR, NUMBER(index))
#define WINDOW(index) plain_handle(SCOREP_HANDLE_TYPE_RMA_WINDOW, NUMBER(index))
#define OPEN_FILE(index) plain_handle(SCOREP_HANDLE_TYPE_IO_HANDLE, NUMBER(index))

#define ON(record, ...)       \
    case RECORD_##record:     \
        DELIVER(__VA_ARGS__); \
        return true

static SCOREP_CollectiveType collective_type(enum collective_operation operation)
{
    return operation == COLLECTIVE_SCAN                   ? SCOREP_COLLECTIVE_SCAN
           : operation == COLLECTIVE_EXSCAN               ? SCOREP_COLLECTIVE_EXSCAN
           : operation == COLLECTIVE_REDUCE_SCATTER_BLOCK ? SCOREP_COLLECTIVE_REDUCE_SCATTER_BLOCK
                                                          : (SCOREP_CollectiveType)operation;
}

static bool deliver_message(struct SCOREP_Location *location, uint64_t time, enum record record, const uint64_t *fields)
{
    switch (record) {
        ON(MPI_SEND, MPI_SEND, MpiSend, RANK(0), COMM(1), NUMBER(2), WIDE(3));
        ON(MPI_RECV, MPI_RECV, MpiRecv, RANK(0), COMM(1), NUMBER(2), WIDE(3));
        ON(MPI_ISEND, MPI_ISEND, MpiIsend, RANK(0), COMM(1), NUMBER(2), WIDE(3), WIDE(4));
        ON(MPI_IRECV, MPI_IRECV, MpiIrecv, RANK(0), COMM(1), NUMBER(2), WIDE(3), WIDE(4));
        ON(MPI_ISEND_COMPLETE, MPI_ISEND_COMPLETE, MpiIsendComplete, WIDE(0));
        ON(MPI_IRECV_REQUEST, MPI_IRECV_REQUEST, MpiIrecvRequest, WIDE(0));
        ON(MPI_REQUEST_TEST, MPI_REQUEST_TESTED, MpiRequestTested, WIDE(0));
        ON(MPI_REQUEST_CANCELLED, MPI_REQUEST_CANCELLED, MpiRequestCancelled, WIDE(0));
        ON(MPI_COLLECTIVE_BEGIN, MPI_COLLECTIVE_BEGIN, MpiCollectiveBegin);
        ON(MPI_COLLECTIVE_END, MPI_COLLECTIVE_END, MpiCollectiveEnd, COMM(1), RANK(2), COLLECTIVE(0), WIDE(3), WIDE(4));
        ON(NON_BLOCKING_COLLECTIVE_REQUEST, MPI_NON_BLOCKING_COLLECTIVE_REQUEST, MpiNonBlockingCollectiveRequest,
           WIDE(0));
        ON(NON_BLOCKING_COLLECTIVE_COMPLETE, MPI_NON_BLOCKING_COLLECTIVE_COMPLETE, MpiNonBlockingCollectiveComplete,
           COMM(1), RANK(2), COLLECTIVE(0), WIDE(3), WIDE(4), WIDE(5));
        ON(COMM_CREATE, COMM_CREATE, CommCreate, COMM(0));
        ON(COMM_DESTROY, COMM_DESTROY, CommDestroy, COMM(0));
    default:
        return false;
    }
}

/* OTF2 lacks the plain ADD before this one. */
static SCOREP_RmaAtomicType atomic_type(uint32_t type)
{
    return type < SCOREP_RMA_ATOMIC_TYPE_ADD ? type : SCOREP_RMA_ATOMIC_TYPE_FETCH_AND_ACCUMULATE;
}

static bool deliver_one_sided(struct SCOREP_Location *location, uint64_t time, enum record record,
                              const uint64_t *fields)
{
    switch (record) {
        ON(RMA_WIN_CREATE, RMA_WIN_CREATE, RmaWinCreate, WINDOW(0));
        ON(RMA_WIN_DESTROY, RMA_WIN_DESTROY, RmaWinDestroy, WINDOW(0));
        ON(RMA_COLLECTIVE_BEGIN, RMA_COLLECTIVE_BEGIN, RmaCollectiveBegin, NUMBER(0));
        ON(RMA_COLLECTIVE_END, RMA_COLLECTIVE_END, RmaCollectiveEnd, COLLECTIVE(0), NUMBER(1), WINDOW(2), NUMBER(3),
           WIDE(4), WIDE(5));
        ON(RMA_GROUP_SYNC, RMA_GROUP_SYNC, RmaGroupSync, NUMBER(0), WINDOW(1),
           plain_handle(SCOREP_HANDLE_TYPE_GROUP, NUMBER(2)));
        ON(RMA_REQUEST_LOCK, RMA_REQUEST_LOCK, RmaRequestLock, WINDOW(0), NUMBER(1), WIDE(2), NUMBER(3));
        ON(RMA_RELEASE_LOCK, RMA_RELEASE_LOCK, RmaReleaseLock, WINDOW(0), NUMBER(1), WIDE(2));
        ON(RMA_SYNC, RMA_SYNC, RmaSync, WINDOW(0), NUMBER(1), NUMBER(2));
        ON(RMA_PUT, RMA_PUT, RmaPut, WINDOW(0), NUMBER(1), WIDE(2), WIDE(3));
        ON(RMA_GET, RMA_GET, RmaGet, WINDOW(0), NUMBER(1), WIDE(2), WIDE(3));
        ON(RMA_ATOMIC, RMA_ATOMIC, RmaAtomic, WINDOW(0), NUMBER(1), atomic_type(NUMBER(2)), WIDE(3), WIDE(4), WIDE(5));
        ON(RMA_OP_COMPLETE_NON_BLOCKING, RMA_OP_COMPLETE_NON_BLOCKING, RmaOpCompleteNonBlocking, WINDOW(0), WIDE(1));
        ON(RMA_OP_COMPLETE_REMOTE, RMA_OP_COMPLETE_REMOTE, RmaOpCompleteRemote, WINDOW(0), WIDE(1));
    default:
        return false;
    }
}

#define TEAM SCOREP_PARADIGM_OPENMP, COMM(0)
#define CONTINGENT SCOREP_PARADIGM_PTHREAD, COMM(0), NUMBER(1)

static bool deliver_thread(struct SCOREP_Location *location, uint64_t time, enum record record, const uint64_t *fields)
{
    static atomic_uint fork_count;
    uint32_t fork = record == RECORD_THREAD_FORK ? ++fork_count : 0;
    location->open_teams += (record == RECORD_THREAD_TEAM_BEGIN) - (record == RECORD_THREAD_TEAM_END);
    switch (record) {
        ON(THREAD_FORK, THREAD_FORK_JOIN_FORK, ThreadForkJoinFork, PARADIGM(0), NUMBER(1), fork);
        ON(THREAD_JOIN, THREAD_FORK_JOIN_JOIN, ThreadForkJoinJoin, PARADIGM(0));
        ON(THREAD_TEAM_BEGIN, THREAD_FORK_JOIN_TEAM_BEGIN, ThreadForkJoinTeamBegin, TEAM, (uint64_t)gettid());
        ON(THREAD_TEAM_END, THREAD_FORK_JOIN_TEAM_END, ThreadForkJoinTeamEnd, TEAM);
        ON(THREAD_ACQUIRE_LOCK, THREAD_ACQUIRE_LOCK, ThreadAcquireLock, PARADIGM(0), NUMBER(1), NUMBER(2));
        ON(THREAD_RELEASE_LOCK, THREAD_RELEASE_LOCK, ThreadReleaseLock, PARADIGM(0), NUMBER(1), NUMBER(2));
        ON(THREAD_CREATE, THREAD_CREATE_WAIT_CREATE, ThreadCreateWaitCreate, CONTINGENT);
        ON(THREAD_BEGIN, THREAD_CREATE_WAIT_BEGIN, ThreadCreateWaitBegin, CONTINGENT, (uint64_t)gettid());
        ON(THREAD_WAIT, THREAD_CREATE_WAIT_WAIT, ThreadCreateWaitWait, CONTINGENT);
        ON(THREAD_END, THREAD_CREATE_WAIT_END, ThreadCreateWaitEnd, CONTINGENT);
    default:
        return false;
    }
}

/* Plug-ins can only compare these, so the task's name serves, with a bit that no address has. */
static SCOREP_TaskHandle task_handle(struct SCOREP_Location *location, const uint64_t *fields)
{
    return WIDE(2) == 0 ? implicit_task_of(location)
                        : (SCOREP_TaskHandle)(1ULL << 63 | WIDE(0) << 46 | WIDE(1) << 32 | WIDE(2));
}

/* The fourth field is the task's region where it begins or ends. */
static bool deliver_task(struct SCOREP_Location *location, uint64_t time, enum record record, const uint64_t *fields)
{
    const struct measured_region *region = (const void *)WIDE(3);
    SCOREP_TaskHandle task = task_handle(location, fields);
    uint64_t *counters = counters_of(location);
    if (record == RECORD_THREAD_TASK_CREATE) {
        DELIVER(THREAD_FORK_JOIN_TASK_CREATE, ThreadForkJoinTaskCreate, TEAM, NUMBER(1), NUMBER(2));
    } else if (record == RECORD_THREAD_TASK_SWITCH && region) {
        TELL(core_task_create, location, task);
        DELIVER(THREAD_FORK_JOIN_TASK_BEGIN, ThreadForkJoinTaskBegin, region_handle(region), counters, TEAM, NUMBER(1),
                NUMBER(2), task);
    } else if (record == RECORD_THREAD_TASK_SWITCH) {
        DELIVER(THREAD_FORK_JOIN_TASK_SWITCH, ThreadForkJoinTaskSwitch, counters, TEAM, NUMBER(1), NUMBER(2), task);
    } else if (record == RECORD_THREAD_TASK_COMPLETE && region) {
        DELIVER(THREAD_FORK_JOIN_TASK_END, ThreadForkJoinTaskEnd, region_handle(region), counters, TEAM, NUMBER(1),
                NUMBER(2), task);
        TELL(core_task_complete, location, task);
    } else {
        return false;
    }
    return true;
}

static bool deliver_io(struct SCOREP_Location *location, uint64_t time, enum record record, const uint64_t *fields)
{
    static const SCOREP_IoParadigmType paradigms[] = {[MPI_IO_PARADIGM] = SCOREP_IO_PARADIGM_MPI,
                                                      [POSIX_IO_PARADIGM] = SCOREP_IO_PARADIGM_POSIX,
                                                      [STDIO_PARADIGM] = SCOREP_IO_PARADIGM_ISOC};
    switch (record) {
        /* The plug-ins' access modes begin with NONE. */
        ON(IO_CREATE_HANDLE, IO_CREATE_HANDLE, IoCreateHandle, OPEN_FILE(0), NUMBER(1) + 1, NUMBER(2), NUMBER(3));
        ON(IO_DESTROY_HANDLE, IO_DESTROY_HANDLE, IoDestroyHandle, OPEN_FILE(0));
        ON(IO_DUPLICATE_HANDLE, IO_DUPLICATE_HANDLE, IoDuplicateHandle, OPEN_FILE(0), OPEN_FILE(1), NUMBER(2));
        ON(IO_SEEK, IO_SEEK, IoSeek, OPEN_FILE(0), (int64_t)WIDE(1), NUMBER(2), WIDE(3));
        ON(IO_DELETE_FILE, IO_DELETE_FILE, IoDeleteFile, paradigms[WIDE(0)],
           plain_handle(SCOREP_HANDLE_TYPE_IO_FILE, NUMBER(1)));
        ON(IO_OPERATION_BEGIN, IO_OPERATION_BEGIN, IoOperationBegin, OPEN_FILE(0), NUMBER(1), NUMBER(2), WIDE(3),
           WIDE(4), WIDE(5));
        ON(IO_OPERATION_ISSUED, IO_OPERATION_ISSUED, IoOperationIssued, OPEN_FILE(0), WIDE(1));
        ON(IO_OPERATION_COMPLETE, IO_OPERATION_COMPLETE, IoOperationComplete, OPEN_FILE(0), NUMBER(3), WIDE(1),
           WIDE(2));
    default:
        return false;
    }
}

static bool deliver_parameter(struct SCOREP_Location *location, uint64_t time, enum record record,
                              const uint64_t *fields)
{
    switch (record) {
        ON(PARAMETER_INT, TRIGGER_PARAMETER_INT64, TriggerParameterInt64, parameter_handle(NUMBER(0)),
           (int64_t)WIDE(1));
        ON(PARAMETER_UNSIGNED_INT, TRIGGER_PARAMETER_UINT64, TriggerParameterUint64, parameter_handle(NUMBER(0)),
           WIDE(1));
        ON(PARAMETER_STRING, TRIGGER_PARAMETER_STRING, TriggerParameterString, parameter_handle(NUMBER(0)),
           string_handle(NUMBER(1)));
    default:
        return false;
    }
}

static bool deliver_flush(struct SCOREP_Location *location, uint64_t time, enum record record, const uint64_t *fields)
{
    if (record != RECORD_BUFFER_FLUSH)
        return false;
    DELIVER(ON_TRACING_BUFFER_FLUSH_BEGIN, OnTracingBufferFlushBegin, region_handle(builtin_regions.buffer_flush),
            counters_of(location));
    time = location->last_time = WIDE(0) > time ? WIDE(0) : time;
    DELIVER(ON_TRACING_BUFFER_FLUSH_END, OnTracingBufferFlushEnd, region_handle(builtin_regions.buffer_flush),
            counters_of(location));
    return true;
}

void forward_record(struct recorder *recorder, uint64_t time, enum record record, const uint64_t *fields)
{
    static __typeof__(deliver_message) *const families[] = {
        deliver_message, deliver_thread, deliver_task, deliver_one_sided, deliver_io, deliver_parameter, deliver_flush};
    int saved_errno = errno;
    struct SCOREP_Location *location = location_at(recorder, &time);
    for (size_t i = 0; location && i < COUNT_OF(families); i++)
        if (families[i](location, time, record, fields))
            break;
    errno = saved_errno;
}
