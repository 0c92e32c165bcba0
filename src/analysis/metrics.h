/* The metrics of scout.cubex. docs/metrics.md gives their formulas. */
#pragma once

#include "base/compiler.h"

/* X(id, name, what waited) for each kind of delay cost. A kind has a short-term and a long-term metric. */
#define DELAY_KINDS(X)                                           \
    X(LATE_SENDER, "latesender", "MPI Late Sender")              \
    X(LATE_RECEIVER, "latereceiver", "MPI Late Receiver")        \
    X(PROBE, "probe", "MPI Probe")                               \
    X(POLLING, "polling", "MPI Polling")                         \
    X(BARRIER, "barrier", "MPI Barrier")                         \
    X(N_TO_N, "n2n", "MPI N-to-N")                               \
    X(ONE_TO_N, "12n", "MPI 1-to-N")                             \
    X(N_TO_ONE, "n21", "MPI N-to-1")                             \
    X(SCAN, "scan", "MPI Scan")                                  \
    X(NONBLOCKING, "nonblocking", "MPI Non-blocking Collective") \
    X(COMM_CREATE, "comm_create", "MPI Communicator Creation")   \
    X(RMA, "rma", "MPI One-sided")                               \
    X(OMP_BARRIER, "ompbarrier", "OpenMP Barrier")               \
    X(OMP_IDLE, "ompidle", "OpenMP Idleness")                    \
    X(LOCK, "lock", "Lock Contention")                           \
    X(THREAD_JOIN, "thread_join", "Thread Join")                 \
    X(LATE_LAUNCH, "latelaunch", "Late Launch")

enum delay_kind {
#define X(id, name, title) DELAY_##id,
    DELAY_KINDS(X)
#undef X
        DELAY_KIND_COUNT,
    DELAY_NONE = DELAY_KIND_COUNT,
};

/* X(id, parent, unit, unique name, display name, description). A parent comes before its children. */
#define ANALYSIS_METRICS(X)                                                                                           \
    X(TIME, NONE, SECONDS, "time", "Time", "Time on all locations")                                                   \
    X(VISITS, NONE, COUNT, "visits", "Visits", "Number of visits")                                                    \
    X(HITS, NONE, COUNT, "hits", "Hits", "Number of samples")                                                         \
    X(INIT_COMPLETION, NONE, SECONDS, "mpi_init_completion", "MPI Initialization Completion",                         \
      "In MPI_Init after the first rank has left")                                                                    \
    X(FINALIZE_WAIT, NONE, SECONDS, "mpi_finalize_wait", "MPI Wait at Finalize",                                      \
      "Waiting for the last rank to finalize")                                                                        \
    X(LATE_SENDER, NONE, SECONDS, "mpi_latesender", "MPI Late Sender", "A receive waits for its send to start")       \
    X(WRONG_ORDER, LATE_SENDER, SECONDS, "mpi_latesender_wo", "MPI Late Sender, wrong order",                         \
      "An older message could have been received meanwhile")                                                          \
    X(WRONG_ORDER_DIFFERENT, WRONG_ORDER, SECONDS, "mpi_lswo_different",                                              \
      "MPI Late Sender, wrong order (different source)", "The older message came from another rank")                  \
    X(WRONG_ORDER_SAME, WRONG_ORDER, SECONDS, "mpi_lswo_same", "MPI Late Sender, wrong order (same source)",          \
      "The older message came from the same rank")                                                                    \
    X(LATE_RECEIVER, NONE, SECONDS, "mpi_latereceiver", "MPI Late Receiver",                                          \
      "A send waits for its receive to be posted")                                                                    \
    X(PROBE_WAIT, NONE, SECONDS, "mpi_probe_wait", "MPI Wait at Probe",                                               \
      "A blocking probe waits for the send to start")                                                                 \
    X(POLLING_WAIT, NONE, SECONDS, "mpi_polling_wait", "MPI Wait by Polling",                                         \
      "In tests and probes that fail because the partner has not started")                                            \
    X(RMA_POLLING_WAIT, NONE, SECONDS, "mpi_rma_polling_wait", "MPI Wait by Polling (One-sided)",                     \
      "In tests of a window whose origins have not completed")                                                        \
    X(BARRIER_WAIT, NONE, SECONDS, "mpi_barrier_wait", "MPI Wait at Barrier", "Waiting for the last rank to enter")   \
    X(BARRIER_COMPLETION, NONE, SECONDS, "mpi_barrier_completion", "MPI Barrier Completion",                          \
      "In a barrier after the first rank has left")                                                                   \
    X(EARLY_REDUCE, NONE, SECONDS, "mpi_earlyreduce", "MPI Early Reduce", "The root waits for the last contribution") \
    X(EARLY_SCAN, NONE, SECONDS, "mpi_earlyscan", "MPI Early Scan", "Waiting for lower ranks to enter")               \
    X(LATE_BROADCAST, NONE, SECONDS, "mpi_latebroadcast", "MPI Late Broadcast", "Waiting for the root to enter")      \
    X(NXN_WAIT, NONE, SECONDS, "mpi_wait_nxn", "MPI Wait at N x N", "Waiting for the last rank to enter")             \
    X(NXN_COMPLETION, NONE, SECONDS, "mpi_nxn_completion", "MPI N x N Completion",                                    \
      "In an N x N operation after the first rank has left")                                                          \
    X(ALLTOALLV_WAIT, NONE, SECONDS, "mpi_wait_alltoallv", "MPI Wait at Alltoallv/w",                                 \
      "Waiting for the last sender to enter")                                                                         \
    X(NEIGHBOR_WAIT, NONE, SECONDS, "mpi_wait_neighbor", "MPI Wait at Neighbourhood Collective",                      \
      "Waiting for the last neighbour to enter")                                                                      \
    X(NONBLOCKING_WAIT, NONE, SECONDS, "mpi_wait_nonblocking", "MPI Wait for Non-blocking Collective",                \
      "Waiting for another rank to start the operation")                                                              \
    X(COMM_CREATE_WAIT, NONE, SECONDS, "mpi_wait_comm_create", "MPI Wait at Communicator Creation",                   \
      "Waiting for the last rank to enter")                                                                           \
    X(RMA_CREATE_WAIT, NONE, SECONDS, "mpi_rma_wait_at_create", "MPI Wait at Window Creation",                        \
      "Waiting for the last rank to enter")                                                                           \
    X(RMA_FREE_WAIT, NONE, SECONDS, "mpi_rma_wait_at_free", "MPI Wait at Window Release",                             \
      "Waiting for the last rank to enter")                                                                           \
    X(RMA_EARLY_WAIT, NONE, SECONDS, "mpi_rma_early_wait", "MPI Early Wait",                                          \
      "A target waits for its origins to complete")                                                                   \
    X(RMA_LATE_COMPLETE, RMA_EARLY_WAIT, SECONDS, "mpi_rma_late_complete", "MPI Late Complete",                       \
      "The last access was over, and its epoch still open")                                                           \
    X(RMA_FENCE_WAIT, NONE, SECONDS, "mpi_rma_wait_at_fence", "MPI Wait at Fence",                                    \
      "Waiting for the last rank to enter")                                                                           \
    X(RMA_EARLY_FENCE, RMA_FENCE_WAIT, SECONDS, "mpi_rma_early_fence", "MPI Early Fence",                             \
      "Accesses to this rank were still to come")                                                                     \
    X(RMA_SYNC_LATE_POST, NONE, SECONDS, "mpi_rma_sync_late_post", "MPI Late Post (Synchronization)",                 \
      "An origin waits for its target to post")                                                                       \
    X(RMA_COMM_LATE_POST, NONE, SECONDS, "mpi_rma_comm_late_post", "MPI Late Post (Communication)",                   \
      "An access waits for its target to post")                                                                       \
    X(RMA_SYNC_LOCK, NONE, SECONDS, "mpi_rma_sync_lock_competition", "MPI Lock Contention (Synchronization)",         \
      "Another rank holds the window's lock")                                                                         \
    X(RMA_COMM_LOCK, NONE, SECONDS, "mpi_rma_comm_lock_competition", "MPI Lock Contention (Communication)",           \
      "Another rank holds the window's lock")                                                                         \
    X(RMA_SYNC_PROGRESS, NONE, SECONDS, "mpi_rma_sync_wait_for_progress", "MPI Wait for Progress (Synchronization)",  \
      "Waiting for the target to call MPI")                                                                           \
    X(RMA_COMM_PROGRESS, NONE, SECONDS, "mpi_rma_comm_wait_for_progress", "MPI Wait for Progress (Communication)",    \
      "Waiting for the target to call MPI")                                                                           \
    X(RMA_PAIR_SYNCS, NONE, COUNT, "mpi_rma_pairsync_count", "MPI Pair-wise One-sided Synchronizations",              \
      "Partners in active-target synchronisation")                                                                    \
    X(RMA_UNNEEDED_SYNCS, RMA_PAIR_SYNCS, COUNT, "mpi_rma_pairsync_unneeded_count",                                   \
      "MPI Unneeded Pair-wise One-sided Synchronizations", "Partners with no access in the epoch")                    \
    X(OMP_MANAGEMENT, NONE, SECONDS, "omp_management", "OpenMP Thread Management", "Starting and ending teams")       \
    X(OMP_FORK, OMP_MANAGEMENT, SECONDS, "omp_fork", "OpenMP Thread Team Fork", "Starting teams")                     \
    X(OMP_EXPLICIT_BARRIER_WAIT, NONE, SECONDS, "omp_ebarrier_wait", "OpenMP Wait at Explicit Barrier",               \
      "Waiting for the last thread")                                                                                  \
    X(OMP_IMPLICIT_BARRIER_WAIT, NONE, SECONDS, "omp_ibarrier_wait", "OpenMP Wait at Implicit Barrier",               \
      "Waiting for the last thread")                                                                                  \
    X(OMP_UNCLASSIFIED_BARRIER_WAIT, NONE, SECONDS, "omp_barrier_wait", "OpenMP Wait at Barrier of Unknown Kind",     \
      "Waiting for the last thread")                                                                                  \
    X(OMP_LOCK_CONTENTION, NONE, SECONDS, "omp_lock_contention_api", "OpenMP Lock API Contention",                    \
      "Another thread holds the lock")                                                                                \
    X(OMP_CRITICAL_CONTENTION, NONE, SECONDS, "omp_lock_contention_critical", "OpenMP Critical Contention",           \
      "Another thread is in the critical section")                                                                    \
    X(MUTEX_CONTENTION, NONE, SECONDS, "pthread_lock_contention_mutex_lock", "Pthread Mutex Contention",              \
      "Another thread holds the mutex")                                                                               \
    X(CONDITION_CONTENTION, NONE, SECONDS, "pthread_lock_contention_conditional", "Pthread Condition Contention",     \
      "Waiting on a condition until its mutex is free")                                                               \
    X(DEVICE_WAIT, NONE, SECONDS, "device_wait", "Wait for Device", "The host waits for commands on a stream")        \
    X(KERNEL_WAIT, DEVICE_WAIT, SECONDS, "device_kernel_wait", "Wait for Kernel", "While a kernel runs")              \
    X(COPY_WAIT, DEVICE_WAIT, SECONDS, "device_copy_wait", "Wait for Copy", "While a copy runs")                      \
    X(LATE_LAUNCH, NONE, SECONDS, "device_late_launch", "Late Launch", "A stream is idle until the host launches")    \
    X(STREAM_WAIT, NONE, SECONDS, "device_stream_wait", "Wait for Stream",                                            \
      "A command waits for one on another stream")                                                                    \
    X(DEVICE_BUSY, NONE, SECONDS, "device_busy", "Device Busy", "Some stream of the device runs a command")           \
    X(DEVICE_OVERLAP, NONE, SECONDS, "device_overlap", "Overlapped Copies", "Copying while the device runs a kernel") \
    X(THREAD_JOIN_WAIT, NONE, SECONDS, "pthread_join_wait", "Pthread Wait at Join", "Waiting for a thread to end")    \
    X(SYNCS_SEND, NONE, COUNT, "syncs_send", "MPI Send Synchronizations", "Sends of no bytes")                        \
    X(SYNC_LATE_RECEIVERS, SYNCS_SEND, COUNT, "mpi_slr_count", "MPI Late Receiver Instances (Synchronizations)",      \
      "Those with a late receiver")                                                                                   \
    X(SYNCS_RECEIVE, NONE, COUNT, "syncs_recv", "MPI Receive Synchronizations", "Receives of no bytes")               \
    X(SYNC_LATE_SENDERS, SYNCS_RECEIVE, COUNT, "mpi_sls_count", "MPI Late Sender Instances (Synchronizations)",       \
      "Those with a late sender")                                                                                     \
    X(SYNC_WRONG_ORDERS, SYNC_LATE_SENDERS, COUNT, "mpi_slswo_count", "MPI Wrong Order Instances (Synchronizations)", \
      "Those in the wrong order")                                                                                     \
    X(SYNCS_COLLECTIVE, NONE, COUNT, "syncs_coll", "MPI Collective Synchronizations",                                 \
      "Collectives that move no bytes")                                                                               \
    X(COMMS_SEND, NONE, COUNT, "comms_send", "MPI Send Communications", "Sends of data")                              \
    X(COMM_LATE_RECEIVERS, COMMS_SEND, COUNT, "mpi_clr_count", "MPI Late Receiver Instances (Communications)",        \
      "Those with a late receiver")                                                                                   \
    X(COMMS_RECEIVE, NONE, COUNT, "comms_recv", "MPI Receive Communications", "Receives of data")                     \
    X(COMM_LATE_SENDERS, COMMS_RECEIVE, COUNT, "mpi_cls_count", "MPI Late Sender Instances (Communications)",         \
      "Those with a late sender")                                                                                     \
    X(COMM_WRONG_ORDERS, COMM_LATE_SENDERS, COUNT, "mpi_clswo_count", "MPI Wrong Order Instances (Communications)",   \
      "Those in the wrong order")                                                                                     \
    X(COMMS_EXCHANGE, NONE, COUNT, "comms_cxch", "MPI Collective Exchanges", "Collectives that send and receive")     \
    X(COMMS_SOURCE, NONE, COUNT, "comms_csrc", "MPI Collective Communications as Source",                             \
      "Collectives that only send")                                                                                   \
    X(COMMS_DESTINATION, NONE, COUNT, "comms_cdst", "MPI Collective Communications as Destination",                   \
      "Collectives that only receive")                                                                                \
    X(BYTES_SENT, NONE, BYTES, "bytes_sent", "MPI Point-to-point Bytes Sent", "Sent in messages")                     \
    X(BYTES_RECEIVED, NONE, BYTES, "bytes_rcvd", "MPI Point-to-point Bytes Received", "Received in messages")         \
    X(BYTES_OUT, NONE, BYTES, "bytes_cout", "MPI Collective Bytes Outgoing", "Sent in collectives")                   \
    X(BYTES_IN, NONE, BYTES, "bytes_cin", "MPI Collective Bytes Incoming", "Received in collectives")                 \
    X(BYTES_PUT, NONE, BYTES, "bytes_put", "One-sided Bytes Put", "Written to remote memory")                         \
    X(BYTES_GOT, NONE, BYTES, "bytes_get", "One-sided Bytes Got", "Read from remote memory")                          \
    X(CRITICAL_PATH, NONE, SECONDS, "critical_path", "Critical Path",                                                 \
      "Time on the chain of work that sets the run time")                                                             \
    X(CRITICAL_ACTIVITIES, NONE, SECONDS, "critical_path_activities", "Critical-path Activities",                     \
      "Work that the critical path does too")                                                                         \
    X(CRITICAL_IMBALANCE, NONE, SECONDS, "critical_imbalance_impact", "Critical Imbalance Impact",                    \
      "Time that others lose to imbalance on the critical path")                                                      \
    X(INTER_PARTITION_IMBALANCE, CRITICAL_IMBALANCE, SECONDS, "inter_partition_imbalance",                            \
      "Inter-partition Imbalance", "Lost by locations that never do this work")                                       \
    X(NON_CRITICAL_ACTIVITIES, NONE, SECONDS, "non_critical_path_activities", "Non-critical-path Activities",         \
      "Work beyond that on the critical path")                                                                        \
    X(INDIRECT_LATE_SENDER, NONE, SECONDS, "mpi_wait_indirect_latesender", "MPI Indirect Late Sender",                \
      "Caused by the sender's own waiting")                                                                           \
    X(INDIRECT_LATE_RECEIVER, NONE, SECONDS, "mpi_wait_indirect_latereceiver", "MPI Indirect Late Receiver",          \
      "Caused by the receiver's own waiting")                                                                         \
    X(DEVICE_DELAY, NONE, SECONDS, "delay_device", "Device Delay Costs", "The host's waiting for this command")       \
    X(PROPAGATING_LATE_SENDER, NONE, SECONDS, "mpi_wait_propagating_ls", "MPI Propagating Late Sender",               \
      "Makes others wait in turn")                                                                                    \
    X(PROPAGATING_LATE_RECEIVER, NONE, SECONDS, "mpi_wait_propagating_lr", "MPI Propagating Late Receiver",           \
      "Makes others wait in turn")

enum analysis_metric {
#define X(id, ...) METRIC_##id,
    ANALYSIS_METRICS(X)
#undef X
        FIRST_DELAY_METRIC,
    METRIC_COUNT = FIRST_DELAY_METRIC + 2 * DELAY_KIND_COUNT, /* the trace's counters are numbered from here */
    METRIC_NONE = METRIC_COUNT,
    LAST_WAIT_METRIC = METRIC_THREAD_JOIN_WAIT, /* no call is offered a later one */
    FIRST_CRITICAL_PATH_METRIC = METRIC_CRITICAL_PATH,
    FIRST_ROOT_CAUSE_METRIC = METRIC_INDIRECT_LATE_SENDER,
};

struct metric_description {
    enum analysis_metric parent;
    enum { UNIT_SECONDS, UNIT_COUNT, UNIT_BYTES } unit;
    const char *unique_name, *display_name, *description;
};

extern const struct metric_description analysis_metrics[METRIC_COUNT];

static inline enum analysis_metric short_term_cost(enum delay_kind kind)
{
    return FIRST_DELAY_METRIC + 2 * kind;
}

static inline enum analysis_metric long_term_cost(enum delay_kind kind)
{
    return FIRST_DELAY_METRIC + 2 * kind + 1;
}

/* Only a trace with streams has these. */
static inline bool is_device_metric(enum analysis_metric metric)
{
    return (metric >= METRIC_DEVICE_WAIT && metric <= METRIC_DEVICE_OVERLAP) || metric == METRIC_DEVICE_DELAY ||
           metric == short_term_cost(DELAY_LATE_LAUNCH) || metric == long_term_cost(DELAY_LATE_LAUNCH);
}

/* Who pays for waiting of the given metric; DELAY_NONE if nobody does. */
enum delay_kind delay_kind_of(enum analysis_metric wait);
