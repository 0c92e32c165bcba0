#include "report/diagnosis/advice.h"

#include <fnmatch.h>

#include "report/diagnosis/devices.h"

#define SHARE "Sharing that work evenly"
#define SHARE_AMONG_RANKS "Share that work evenly among the ranks"
#define SHORTEN_LOCK "Move work out of the locked section, or use a lock for each item, a reduction or atomics."
#define NO_CONTENTION "An end to the contention"

static const struct advice by_problem[PROBLEM_COUNT] = {
    [PROBLEM_LATE_RANK] = {NULL, NULL, SHARE_AMONG_RANKS ".", SHARE},
    [PROBLEM_SERIALISATION] = {NULL, "Serialisation",
                               "Sharing that work would not help, since the ranks do it one after another. Send before "
                               "it, or pass it on in smaller pieces, so that they work at the same time.",
                               "Doing it at the same time"},
    [PROBLEM_LATE_THREAD] = {NULL, "Wait at OpenMP barrier",
                             "Share that work evenly among the threads, for example with schedule(dynamic), or drop "
                             "a needless barrier with nowait.",
                             SHARE},
    [PROBLEM_LOCK] = {NULL, NULL, SHORTEN_LOCK, NO_CONTENTION},
    [PROBLEM_CONDITION] = {NULL, "Wait at condition variable",
                           "Shorten that work, signal before it, or do it without holding the mutex.",
                           "Doing without that work"},
    [PROBLEM_JOIN] = {NULL, NULL, "Share that work evenly among the threads, for example through a queue.", SHARE},
    [PROBLEM_SERIAL_CODE] = {"omp_idle_threads", "Serial code",
                             "Run that code in parallel, or use more ranks with fewer threads each.",
                             "Running it on all threads"},
    [PROBLEM_RANK_IMBALANCE] = {"imbalance", "Load imbalance between ranks", SHARE_AMONG_RANKS ".", SHARE},
    [PROBLEM_THREAD_IMBALANCE] = {"imbalance", "Load imbalance between threads",
                                  "Share that work evenly among the threads, for example with schedule(dynamic).",
                                  SHARE},
    [PROBLEM_UNEXPLAINED_WAITING] = {NULL, NULL, "Analyse the trace again with root causes, to see which work is late.",
                                     "An end to this waiting"},
    [PROBLEM_IDLE_AMONG_TASKS] = {NULL, "Too few tasks",
                                  "Make more and smaller tasks, start the longest first, or replace taskwait with "
                                  "dependences.",
                                  "Keeping all threads busy"},
    [PROBLEM_UNMATCHED_CALLS] = {"mpi", "Time in MPI",
                                 "Record a complete trace. This one lacks events, so waiting for them looks like "
                                 "transfer.",
                                 "MPI calls that take no time"},
    [PROBLEM_TINY_TASKS] = {NULL, "Too many tasks",
                            "Make fewer and larger tasks, for example with a cut-off in the recursion.",
                            "Tasks that cost nothing to manage"},
    [PROBLEM_ORDERED] = {NULL, "Wait at ordered",
                         "Use schedule(static, 1), move work out of the ordered block, or store the results and "
                         "handle them in order after the loop.",
                         "An end to this waiting"},
    [PROBLEM_TRANSFER] = {"mpi", "MPI transfers",
                          "Send fewer and larger messages, combine collective operations, or overlap them with work. "
                          "Check that no two ranks share a core.",
                          "A network that takes no time"},
    [PROBLEM_MPI_TIME] = {"mpi", "Time in MPI", "Record a trace to tell waiting from transfer, and to find its cause.",
                          "MPI calls that take no time"},
    [PROBLEM_THREAD_OVERHEAD] = {NULL, "Thread synchronisation",
                                 "Use fewer and larger parallel regions, barriers and locks. Check that no two threads "
                                 "share a core.",
                                 "Synchronisation that takes no time"},
    [PROBLEM_BARRIER_TIME] =
        {NULL, "Time in barriers",
         "Give the threads equal work between barriers, or use fewer. For OpenMP, a trace finds the cause.",
         "Barriers that take no time"},
    [PROBLEM_LOCK_TIME] = {NULL, "Time in locks", SHORTEN_LOCK, NO_CONTENTION},
    [PROBLEM_IO] = {NULL, "File I/O", "Read and write less often and in larger pieces, or let all ranks take part.",
                    "I/O that takes no time"},
    [PROBLEM_LATE_LAUNCH] = {"device_late_launch", "Device idle",
                             "Launch before that work and synchronise after it, so that host and device work at the "
                             "same time, or move it to the device.",
                             "Overlapping it with the device's work"},
    [PROBLEM_DEVICE_COPY] = {"device_copy_wait", "Wait for device copies",
                             "Keep the data on the device, or copy from pinned memory on a second stream while "
                             "kernels run.",
                             "Copies that take no time"},
    [PROBLEM_DEVICE_LATENCY] = {"device_wait", "Launch latency",
                                "Synchronise less often, and launch fewer and larger kernels or a graph of them. "
                                "Check that no two ranks share a device.",
                                "Commands that start at once"},
    [PROBLEM_DEVICE_CALLS] = {"device_calls", "Device runtime calls",
                              "Set up, compile and allocate once, and launch and copy less often and in larger pieces.",
                              "Calls that take no time"},
};

/* For a late rank, by the metric of the first site. The first pattern that matches applies. */
static const struct {
    const char *pattern, *text, *fix;
} by_metric[] = {
    {"mpi_latesender",
     SHARE_AMONG_RANKS ", or send before it, or give the receiver work between MPI_Irecv and MPI_Wait.", SHARE},
    {"mpi_latereceiver", SHARE_AMONG_RANKS ", or post the receive before it with MPI_Irecv.", SHARE},
    {"mpi_probe_wait", SHARE_AMONG_RANKS ", or send before it.", SHARE},
    {"mpi_polling_wait", SHARE_AMONG_RANKS ", or do useful work between the tests.", SHARE},
    {"mpi_barrier_wait", SHARE_AMONG_RANKS ", or drop the barrier if nothing depends on it.", SHARE},
    {"mpi_wait_nxn", SHARE_AMONG_RANKS ", or start the operation before it with a non-blocking call.", SHARE},
    {"mpi_latebroadcast", SHARE_AMONG_RANKS ", or let the root broadcast before it.", SHARE},
    {"mpi_earlyreduce", SHARE_AMONG_RANKS ", or let the root go on with MPI_Ireduce.", SHARE},
    {"*late_post", SHARE_AMONG_RANKS ", or call MPI_Win_post before it.", SHARE},
    {"mpi_rma_early_wait", SHARE_AMONG_RANKS ", or call MPI_Win_complete before it.", SHARE},
    {"mpi_rma_wait_at_fence", SHARE_AMONG_RANKS ", or synchronise only partners, with post and start.", SHARE},
    {"*lock_competition", "Unlock the window before that work, or use shared locks with atomic operations.",
     NO_CONTENTION},
    {"*wait_for_progress", "Let the target call MPI during that work, or turn on the library's asynchronous progress.",
     "Progress at the target"},
};

struct advice advice_for(const struct survey *survey, const struct finding *finding)
{
    struct advice advice = by_problem[finding->problem];
    uint32_t id = finding->sites.count > 0 ? finding->sites.all[0].metric : finding->cause.metric;
    const struct metric *metric = id == NO_ID ? &(struct metric){"time", "Time"} : &survey->profile->metrics[id];
    advice.kind = advice.kind ?: metric->unique_name;
    advice.title = advice.title ?: finding->sites.count > 0 ? metric->display_name : "Waiting";
    if (finding->cause.path != NO_ID && is_gap(survey, finding->cause.path))
        return (struct advice){advice.kind, advice.title, by_problem[PROBLEM_DEVICE_LATENCY].text,
                               by_problem[PROBLEM_DEVICE_LATENCY].fix};
    if (finding->is_levelled)
        return (struct advice){advice.kind, advice.title,
                               "Move some of that work to those who wait. Even parts would not do, since their other "
                               "work differs.",
                               "Sharing that work so that all arrive together"};
    for (size_t i = 0; i < COUNT_OF(by_metric) && finding->problem == PROBLEM_LATE_RANK; i++)
        if (fnmatch(by_metric[i].pattern, metric->unique_name, 0) == 0)
            return (struct advice){advice.kind, advice.title, by_metric[i].text, by_metric[i].fix};
    return advice;
}
