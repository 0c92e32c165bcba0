#include "analysis/metrics.h"

const struct metric_description analysis_metrics[METRIC_COUNT] = {
#define X(id, parent, unit, name, title, description) {METRIC_##parent, UNIT_##unit, name, title, description},
    ANALYSIS_METRICS(X)
#undef X
#define X(id, name, title)                                                                        \
    {METRIC_NONE, UNIT_SECONDS, "delay_" name, "Short-term " title " Delay Costs",                \
     "Waiting that this work causes directly"},                                                   \
        {METRIC_NONE, UNIT_SECONDS, "delay_" name "_longterm", "Long-term " title " Delay Costs", \
         "Waiting that this work causes through other waiting"},
        DELAY_KINDS(X)
#undef X
};

enum delay_kind delay_kind_of(enum analysis_metric wait)
{
    switch (wait) {
    case METRIC_LATE_SENDER:
        return DELAY_LATE_SENDER;
    case METRIC_LATE_RECEIVER:
        return DELAY_LATE_RECEIVER;
    case METRIC_PROBE_WAIT:
        return DELAY_PROBE;
    case METRIC_POLLING_WAIT:
        return DELAY_POLLING;
    case METRIC_BARRIER_WAIT:
        return DELAY_BARRIER;
    case METRIC_NXN_WAIT:
    case METRIC_ALLTOALLV_WAIT:
    case METRIC_NEIGHBOR_WAIT:
        return DELAY_N_TO_N;
    case METRIC_LATE_BROADCAST:
        return DELAY_ONE_TO_N;
    case METRIC_EARLY_REDUCE:
        return DELAY_N_TO_ONE;
    case METRIC_EARLY_SCAN:
        return DELAY_SCAN;
    case METRIC_NONBLOCKING_WAIT:
        return DELAY_NONBLOCKING;
    case METRIC_COMM_CREATE_WAIT:
        return DELAY_COMM_CREATE;
    case METRIC_RMA_CREATE_WAIT ... METRIC_RMA_COMM_PROGRESS:
        return DELAY_RMA;
    case METRIC_OMP_EXPLICIT_BARRIER_WAIT:
    case METRIC_OMP_IMPLICIT_BARRIER_WAIT:
        return DELAY_OMP_BARRIER;
    case METRIC_OMP_LOCK_CONTENTION ... METRIC_CONDITION_CONTENTION:
        return DELAY_LOCK;
    case METRIC_THREAD_JOIN_WAIT:
        return DELAY_THREAD_JOIN;
    case METRIC_LATE_LAUNCH:
        return DELAY_LATE_LAUNCH;
    default:
        return DELAY_NONE;
    }
}
