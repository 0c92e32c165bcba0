/* The events that a substrate plug-in may ask for. plugins.md in the manual says which occur. */
#ifndef SCOREP_SUBSTRATE_EVENTS_H
#define SCOREP_SUBSTRATE_EVENTS_H

#include <stdbool.h>
#include <stddef.h>

#include <scorep/SCOREP_MetricTypes.h>
#include <scorep/SCOREP_PublicHandles.h>

struct SCOREP_Location;

/* What the functions are cast to in a table of events. */
typedef void (*SCOREP_Substrates_Callback)(void);

typedef enum SCOREP_Substrates_Mode {
    SCOREP_SUBSTRATES_RECORDING_ENABLED,
    SCOREP_SUBSTRATES_RECORDING_DISABLED,
    SCOREP_SUBSTRATES_NUM_MODES
} SCOREP_Substrates_Mode;

typedef enum SCOREP_Substrates_EventType {
    SCOREP_EVENT_ENABLE_RECORDING,
    SCOREP_EVENT_DISABLE_RECORDING,
    SCOREP_EVENT_ON_TRACING_BUFFER_FLUSH_BEGIN,
    SCOREP_EVENT_ON_TRACING_BUFFER_FLUSH_END,
    SCOREP_EVENT_ENTER_REGION,
    SCOREP_EVENT_EXIT_REGION,
    SCOREP_EVENT_SAMPLE,
    SCOREP_EVENT_CALLING_CONTEXT_ENTER,
    SCOREP_EVENT_CALLING_CONTEXT_EXIT,
    SCOREP_EVENT_ENTER_REWIND_REGION,
    SCOREP_EVENT_EXIT_REWIND_REGION,
    SCOREP_EVENT_MPI_SEND,
    SCOREP_EVENT_MPI_RECV,
    SCOREP_EVENT_MPI_COLLECTIVE_BEGIN,
    SCOREP_EVENT_MPI_COLLECTIVE_END,
    SCOREP_EVENT_MPI_ISEND_COMPLETE,
    SCOREP_EVENT_MPI_IRECV_REQUEST,
    SCOREP_EVENT_MPI_REQUEST_TESTED,
    SCOREP_EVENT_MPI_REQUEST_CANCELLED,
    SCOREP_EVENT_MPI_ISEND,
    SCOREP_EVENT_MPI_IRECV,
    SCOREP_EVENT_RMA_WIN_CREATE,
    SCOREP_EVENT_RMA_WIN_DESTROY,
    SCOREP_EVENT_RMA_COLLECTIVE_BEGIN,
    SCOREP_EVENT_RMA_COLLECTIVE_END,
    SCOREP_EVENT_RMA_TRY_LOCK,
    SCOREP_EVENT_RMA_ACQUIRE_LOCK,
    SCOREP_EVENT_RMA_REQUEST_LOCK,
    SCOREP_EVENT_RMA_RELEASE_LOCK,
    SCOREP_EVENT_RMA_SYNC,
    SCOREP_EVENT_RMA_GROUP_SYNC,
    SCOREP_EVENT_RMA_PUT,
    SCOREP_EVENT_RMA_GET,
    SCOREP_EVENT_RMA_ATOMIC,
    SCOREP_EVENT_RMA_WAIT_CHANGE,
    SCOREP_EVENT_RMA_OP_COMPLETE_BLOCKING,
    SCOREP_EVENT_RMA_OP_COMPLETE_NON_BLOCKING,
    SCOREP_EVENT_RMA_OP_TEST,
    SCOREP_EVENT_RMA_OP_COMPLETE_REMOTE,
    SCOREP_EVENT_THREAD_ACQUIRE_LOCK,
    SCOREP_EVENT_THREAD_RELEASE_LOCK,
    SCOREP_EVENT_TRIGGER_COUNTER_INT64,
    SCOREP_EVENT_TRIGGER_COUNTER_UINT64,
    SCOREP_EVENT_TRIGGER_COUNTER_DOUBLE,
    SCOREP_EVENT_TRIGGER_PARAMETER_INT64,
    SCOREP_EVENT_TRIGGER_PARAMETER_UINT64,
    SCOREP_EVENT_TRIGGER_PARAMETER_STRING,
    SCOREP_EVENT_THREAD_FORK_JOIN_FORK,
    SCOREP_EVENT_THREAD_FORK_JOIN_JOIN,
    SCOREP_EVENT_THREAD_FORK_JOIN_TEAM_BEGIN,
    SCOREP_EVENT_THREAD_FORK_JOIN_TEAM_END,
    SCOREP_EVENT_THREAD_FORK_JOIN_TASK_CREATE,
    SCOREP_EVENT_THREAD_FORK_JOIN_TASK_SWITCH,
    SCOREP_EVENT_THREAD_FORK_JOIN_TASK_BEGIN,
    SCOREP_EVENT_THREAD_FORK_JOIN_TASK_END,
    SCOREP_EVENT_THREAD_CREATE_WAIT_CREATE,
    SCOREP_EVENT_THREAD_CREATE_WAIT_WAIT,
    SCOREP_EVENT_THREAD_CREATE_WAIT_BEGIN,
    SCOREP_EVENT_THREAD_CREATE_WAIT_END,
    SCOREP_EVENT_TRACK_ALLOC,
    SCOREP_EVENT_TRACK_REALLOC,
    SCOREP_EVENT_TRACK_FREE,
    SCOREP_EVENT_WRITE_POST_MORTEM_METRICS,
    SCOREP_EVENT_PROGRAM_BEGIN,
    SCOREP_EVENT_PROGRAM_END,
    SCOREP_EVENT_IO_CREATE_HANDLE,
    SCOREP_EVENT_IO_DESTROY_HANDLE,
    SCOREP_EVENT_IO_DUPLICATE_HANDLE,
    SCOREP_EVENT_IO_SEEK,
    SCOREP_EVENT_IO_CHANGE_STATUS_FLAGS,
    SCOREP_EVENT_IO_DELETE_FILE,
    SCOREP_EVENT_IO_OPERATION_BEGIN,
    SCOREP_EVENT_IO_OPERATION_ISSUED,
    SCOREP_EVENT_IO_OPERATION_TEST,
    SCOREP_EVENT_IO_OPERATION_COMPLETE,
    SCOREP_EVENT_IO_OPERATION_CANCELLED,
    SCOREP_EVENT_IO_ACQUIRE_LOCK,
    SCOREP_EVENT_IO_TRY_LOCK,
    SCOREP_EVENT_IO_RELEASE_LOCK,
    SCOREP_EVENT_MPI_NON_BLOCKING_COLLECTIVE_REQUEST,
    SCOREP_EVENT_MPI_NON_BLOCKING_COLLECTIVE_COMPLETE,
    SCOREP_EVENT_COMM_CREATE,
    SCOREP_EVENT_COMM_DESTROY,
    SCOREP_SUBSTRATES_NUM_EVENTS
} SCOREP_Substrates_EventType;

/* `counters` has a value for each metric of the strictly synchronous sampling set. */
typedef void (*SCOREP_Substrates_EnterRegionCb)(struct SCOREP_Location *location, uint64_t time,
                                                SCOREP_RegionHandle region, uint64_t *counters);
typedef SCOREP_Substrates_EnterRegionCb SCOREP_Substrates_ExitRegionCb;
typedef SCOREP_Substrates_EnterRegionCb SCOREP_Substrates_EnableRecordingCb;
typedef SCOREP_Substrates_EnterRegionCb SCOREP_Substrates_DisableRecordingCb;
typedef SCOREP_Substrates_EnterRegionCb SCOREP_Substrates_OnTracingBufferFlushBeginCb;
typedef SCOREP_Substrates_EnterRegionCb SCOREP_Substrates_OnTracingBufferFlushEndCb;
typedef void (*SCOREP_Substrates_EnterRewindRegionCb)(struct SCOREP_Location *location, uint64_t time,
                                                      SCOREP_RegionHandle region);
typedef void (*SCOREP_Substrates_ExitRewindRegionCb)(struct SCOREP_Location *location, uint64_t time,
                                                     SCOREP_RegionHandle region, bool rewinds);
typedef void (*SCOREP_Substrates_ProgramBeginCb)(struct SCOREP_Location *location, uint64_t time,
                                                 SCOREP_StringHandle name, uint32_t argument_count,
                                                 SCOREP_StringHandle *arguments, SCOREP_RegionHandle region,
                                                 uint64_t process_id, uint64_t thread_id);
typedef void (*SCOREP_Substrates_ProgramEndCb)(struct SCOREP_Location *location, uint64_t time,
                                               SCOREP_ExitStatus status, SCOREP_RegionHandle region);
typedef void (*SCOREP_Substrates_SampleCb)(struct SCOREP_Location *location, uint64_t time,
                                           SCOREP_CallingContextHandle context, SCOREP_CallingContextHandle previous,
                                           uint32_t distance, SCOREP_InterruptGeneratorHandle generator,
                                           uint64_t *counters);
typedef void (*SCOREP_Substrates_CallingContextEnterCb)(struct SCOREP_Location *location, uint64_t time,
                                                        SCOREP_CallingContextHandle context,
                                                        SCOREP_CallingContextHandle previous, uint32_t distance,
                                                        uint64_t *counters);
typedef SCOREP_Substrates_CallingContextEnterCb SCOREP_Substrates_CallingContextExitCb;

/* Values. The first type also serves the callbacks that write metrics. */
typedef void (*SCOREP_Substrates_WriteMetricsCb)(struct SCOREP_Location *location, uint64_t time,
                                                 SCOREP_SamplingSetHandle set, const uint64_t *values);
typedef void (*SCOREP_Substrates_TriggerCounterInt64Cb)(struct SCOREP_Location *location, uint64_t time,
                                                        SCOREP_SamplingSetHandle set, int64_t value);
typedef void (*SCOREP_Substrates_TriggerCounterUint64Cb)(struct SCOREP_Location *location, uint64_t time,
                                                         SCOREP_SamplingSetHandle set, uint64_t value);
typedef void (*SCOREP_Substrates_TriggerCounterDoubleCb)(struct SCOREP_Location *location, uint64_t time,
                                                         SCOREP_SamplingSetHandle set, double value);
typedef void (*SCOREP_Substrates_TriggerParameterInt64Cb)(struct SCOREP_Location *location, uint64_t time,
                                                          SCOREP_ParameterHandle parameter, int64_t value);
typedef void (*SCOREP_Substrates_TriggerParameterUint64Cb)(struct SCOREP_Location *location, uint64_t time,
                                                           SCOREP_ParameterHandle parameter, uint64_t value);
typedef void (*SCOREP_Substrates_TriggerParameterStringCb)(struct SCOREP_Location *location, uint64_t time,
                                                           SCOREP_ParameterHandle parameter, SCOREP_StringHandle value);

/* Messages. Ranks are those in the communicator. */
typedef void (*SCOREP_Substrates_CommCreateCb)(struct SCOREP_Location *location, uint64_t time,
                                               SCOREP_InterimCommunicatorHandle comm);
typedef SCOREP_Substrates_CommCreateCb SCOREP_Substrates_CommDestroyCb;
typedef void (*SCOREP_Substrates_MpiSendCb)(struct SCOREP_Location *location, uint64_t time, SCOREP_MpiRank peer,
                                            SCOREP_InterimCommunicatorHandle comm, uint32_t tag, uint64_t bytes);
typedef SCOREP_Substrates_MpiSendCb SCOREP_Substrates_MpiRecvCb;
typedef void (*SCOREP_Substrates_MpiIsendCb)(struct SCOREP_Location *location, uint64_t time, SCOREP_MpiRank peer,
                                             SCOREP_InterimCommunicatorHandle comm, uint32_t tag, uint64_t bytes,
                                             SCOREP_MpiRequestId request);
typedef SCOREP_Substrates_MpiIsendCb SCOREP_Substrates_MpiIrecvCb;
typedef void (*SCOREP_Substrates_MpiIsendCompleteCb)(struct SCOREP_Location *location, uint64_t time,
                                                     SCOREP_MpiRequestId request);
typedef SCOREP_Substrates_MpiIsendCompleteCb SCOREP_Substrates_MpiIrecvRequestCb;
typedef SCOREP_Substrates_MpiIsendCompleteCb SCOREP_Substrates_MpiRequestTestedCb;
typedef SCOREP_Substrates_MpiIsendCompleteCb SCOREP_Substrates_MpiRequestCancelledCb;
typedef SCOREP_Substrates_MpiIsendCompleteCb SCOREP_Substrates_MpiNonBlockingCollectiveRequestCb;
typedef void (*SCOREP_Substrates_MpiCollectiveBeginCb)(struct SCOREP_Location *location, uint64_t time);
typedef void (*SCOREP_Substrates_MpiCollectiveEndCb)(struct SCOREP_Location *location, uint64_t time,
                                                     SCOREP_InterimCommunicatorHandle comm, SCOREP_MpiRank root,
                                                     SCOREP_CollectiveType type, uint64_t sent, uint64_t received);
typedef void (*SCOREP_Substrates_MpiNonBlockingCollectiveCompleteCb)(struct SCOREP_Location *location, uint64_t time,
                                                                     SCOREP_InterimCommunicatorHandle comm,
                                                                     SCOREP_MpiRank root, SCOREP_CollectiveType type,
                                                                     uint64_t sent, uint64_t received,
                                                                     SCOREP_MpiRequestId request);

/* One-sided communication. An operation and its completion have the same `id`. */
typedef void (*SCOREP_Substrates_RmaWinCreateCb)(struct SCOREP_Location *location, uint64_t time,
                                                 SCOREP_RmaWindowHandle window);
typedef SCOREP_Substrates_RmaWinCreateCb SCOREP_Substrates_RmaWinDestroyCb;
typedef SCOREP_Substrates_RmaWinCreateCb SCOREP_Substrates_RmaWaitChangeCb;
typedef void (*SCOREP_Substrates_RmaCollectiveBeginCb)(struct SCOREP_Location *location, uint64_t time,
                                                       SCOREP_RmaSyncLevel level);
typedef void (*SCOREP_Substrates_RmaCollectiveEndCb)(struct SCOREP_Location *location, uint64_t time,
                                                     SCOREP_CollectiveType type, SCOREP_RmaSyncLevel level,
                                                     SCOREP_RmaWindowHandle window, uint32_t root, uint64_t sent,
                                                     uint64_t received);
typedef void (*SCOREP_Substrates_RmaRequestLockCb)(struct SCOREP_Location *location, uint64_t time,
                                                   SCOREP_RmaWindowHandle window, uint32_t target, uint64_t lock,
                                                   SCOREP_LockType type);
typedef SCOREP_Substrates_RmaRequestLockCb SCOREP_Substrates_RmaAcquireLockCb;
typedef SCOREP_Substrates_RmaRequestLockCb SCOREP_Substrates_RmaTryLockCb;
typedef void (*SCOREP_Substrates_RmaReleaseLockCb)(struct SCOREP_Location *location, uint64_t time,
                                                   SCOREP_RmaWindowHandle window, uint32_t target, uint64_t lock);
typedef void (*SCOREP_Substrates_RmaSyncCb)(struct SCOREP_Location *location, uint64_t time,
                                            SCOREP_RmaWindowHandle window, uint32_t target, SCOREP_RmaSyncType type);
typedef void (*SCOREP_Substrates_RmaGroupSyncCb)(struct SCOREP_Location *location, uint64_t time,
                                                 SCOREP_RmaSyncLevel level, SCOREP_RmaWindowHandle window,
                                                 SCOREP_GroupHandle group);
typedef void (*SCOREP_Substrates_RmaPutCb)(struct SCOREP_Location *location, uint64_t time,
                                           SCOREP_RmaWindowHandle window, uint32_t target, uint64_t bytes, uint64_t id);
typedef SCOREP_Substrates_RmaPutCb SCOREP_Substrates_RmaGetCb;
typedef void (*SCOREP_Substrates_RmaAtomicCb)(struct SCOREP_Location *location, uint64_t time,
                                              SCOREP_RmaWindowHandle window, uint32_t target, SCOREP_RmaAtomicType type,
                                              uint64_t sent, uint64_t received, uint64_t id);
typedef void (*SCOREP_Substrates_RmaOpCompleteBlockingCb)(struct SCOREP_Location *location, uint64_t time,
                                                          SCOREP_RmaWindowHandle window, uint64_t id);
typedef SCOREP_Substrates_RmaOpCompleteBlockingCb SCOREP_Substrates_RmaOpCompleteNonBlockingCb;
typedef SCOREP_Substrates_RmaOpCompleteBlockingCb SCOREP_Substrates_RmaOpCompleteRemoteCb;
typedef SCOREP_Substrates_RmaOpCompleteBlockingCb SCOREP_Substrates_RmaOpTestCb;

/* Threads. `thread_id` is the kernel's; a task is named by its creator's number in the team and that one's count. */
typedef void (*SCOREP_Substrates_ThreadAcquireLockCb)(struct SCOREP_Location *location, uint64_t time,
                                                      SCOREP_ParadigmType paradigm, uint32_t lock, uint32_t order);
typedef SCOREP_Substrates_ThreadAcquireLockCb SCOREP_Substrates_ThreadReleaseLockCb;
typedef void (*SCOREP_Substrates_ThreadForkJoinForkCb)(struct SCOREP_Location *location, uint64_t time,
                                                       SCOREP_ParadigmType paradigm, uint32_t requested_threads,
                                                       uint32_t sequence);
typedef void (*SCOREP_Substrates_ThreadForkJoinJoinCb)(struct SCOREP_Location *location, uint64_t time,
                                                       SCOREP_ParadigmType paradigm);
typedef void (*SCOREP_Substrates_ThreadForkJoinTeamBeginCb)(struct SCOREP_Location *location, uint64_t time,
                                                            SCOREP_ParadigmType paradigm,
                                                            SCOREP_InterimCommunicatorHandle team, uint64_t thread_id);
typedef void (*SCOREP_Substrates_ThreadForkJoinTeamEndCb)(struct SCOREP_Location *location, uint64_t time,
                                                          SCOREP_ParadigmType paradigm,
                                                          SCOREP_InterimCommunicatorHandle team);
typedef void (*SCOREP_Substrates_ThreadForkJoinTaskCreateCb)(struct SCOREP_Location *location, uint64_t time,
                                                             SCOREP_ParadigmType paradigm,
                                                             SCOREP_InterimCommunicatorHandle team, uint32_t creator,
                                                             uint32_t generation);
typedef void (*SCOREP_Substrates_ThreadForkJoinTaskSwitchCb)(struct SCOREP_Location *location, uint64_t time,
                                                             uint64_t *counters, SCOREP_ParadigmType paradigm,
                                                             SCOREP_InterimCommunicatorHandle team, uint32_t creator,
                                                             uint32_t generation, SCOREP_TaskHandle task);
typedef void (*SCOREP_Substrates_ThreadForkJoinTaskBeginCb)(struct SCOREP_Location *location, uint64_t time,
                                                            SCOREP_RegionHandle region, uint64_t *counters,
                                                            SCOREP_ParadigmType paradigm,
                                                            SCOREP_InterimCommunicatorHandle team, uint32_t creator,
                                                            uint32_t generation, SCOREP_TaskHandle task);
typedef SCOREP_Substrates_ThreadForkJoinTaskBeginCb SCOREP_Substrates_ThreadForkJoinTaskEndCb;
typedef void (*SCOREP_Substrates_ThreadCreateWaitCreateCb)(struct SCOREP_Location *location, uint64_t time,
                                                           SCOREP_ParadigmType paradigm,
                                                           SCOREP_InterimCommunicatorHandle team, uint32_t sequence);
typedef SCOREP_Substrates_ThreadCreateWaitCreateCb SCOREP_Substrates_ThreadCreateWaitWaitCb;
typedef SCOREP_Substrates_ThreadCreateWaitCreateCb SCOREP_Substrates_ThreadCreateWaitEndCb;
typedef void (*SCOREP_Substrates_ThreadCreateWaitBeginCb)(struct SCOREP_Location *location, uint64_t time,
                                                          SCOREP_ParadigmType paradigm,
                                                          SCOREP_InterimCommunicatorHandle team, uint32_t sequence,
                                                          uint64_t thread_id);

/* Memory. A block's `data` has a place for each plug-in, at its id. */
typedef void (*SCOREP_Substrates_TrackAllocCb)(struct SCOREP_Location *location, uint64_t time, uint64_t address,
                                               size_t bytes, void *data[], size_t held_of_kind, size_t held_by_process);
typedef SCOREP_Substrates_TrackAllocCb SCOREP_Substrates_TrackFreeCb;
typedef void (*SCOREP_Substrates_TrackReallocCb)(struct SCOREP_Location *location, uint64_t time, uint64_t old_address,
                                                 size_t old_bytes, void *old_data[], uint64_t address, size_t bytes,
                                                 void *data[], size_t held_of_kind, size_t held_by_process);

/* Files. */
typedef void (*SCOREP_Substrates_IoCreateHandleCb)(struct SCOREP_Location *location, uint64_t time,
                                                   SCOREP_IoHandleHandle handle, SCOREP_IoAccessMode mode,
                                                   SCOREP_IoCreationFlag creation, SCOREP_IoStatusFlag status);
typedef void (*SCOREP_Substrates_IoDestroyHandleCb)(struct SCOREP_Location *location, uint64_t time,
                                                    SCOREP_IoHandleHandle handle);
typedef void (*SCOREP_Substrates_IoDuplicateHandleCb)(struct SCOREP_Location *location, uint64_t time,
                                                      SCOREP_IoHandleHandle handle, SCOREP_IoHandleHandle copy,
                                                      SCOREP_IoStatusFlag status);
typedef void (*SCOREP_Substrates_IoSeekCb)(struct SCOREP_Location *location, uint64_t time,
                                           SCOREP_IoHandleHandle handle, int64_t offset, SCOREP_IoSeekOption whence,
                                           uint64_t position);
typedef void (*SCOREP_Substrates_IoChangeStatusFlagsCb)(struct SCOREP_Location *location, uint64_t time,
                                                        SCOREP_IoHandleHandle handle, SCOREP_IoStatusFlag status);
typedef void (*SCOREP_Substrates_IoDeleteFileCb)(struct SCOREP_Location *location, uint64_t time,
                                                 SCOREP_IoParadigmType paradigm, SCOREP_IoFileHandle file);
typedef void (*SCOREP_Substrates_IoOperationBeginCb)(struct SCOREP_Location *location, uint64_t time,
                                                     SCOREP_IoHandleHandle handle, SCOREP_IoOperationMode mode,
                                                     SCOREP_IoOperationFlag flags, uint64_t bytes, uint64_t id,
                                                     uint64_t offset);
typedef void (*SCOREP_Substrates_IoOperationIssuedCb)(struct SCOREP_Location *location, uint64_t time,
                                                      SCOREP_IoHandleHandle handle, uint64_t id);
typedef SCOREP_Substrates_IoOperationIssuedCb SCOREP_Substrates_IoOperationTestCb;
typedef SCOREP_Substrates_IoOperationIssuedCb SCOREP_Substrates_IoOperationCancelledCb;
typedef void (*SCOREP_Substrates_IoOperationCompleteCb)(struct SCOREP_Location *location, uint64_t time,
                                                        SCOREP_IoHandleHandle handle, SCOREP_IoOperationMode mode,
                                                        uint64_t bytes, uint64_t id);
typedef void (*SCOREP_Substrates_IoAcquireLockCb)(struct SCOREP_Location *location, uint64_t time,
                                                  SCOREP_IoHandleHandle handle, SCOREP_LockType type);
typedef SCOREP_Substrates_IoAcquireLockCb SCOREP_Substrates_IoReleaseLockCb;
typedef SCOREP_Substrates_IoAcquireLockCb SCOREP_Substrates_IoTryLockCb;

#endif
