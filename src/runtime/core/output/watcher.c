#include "runtime/core/output/watcher.h"

#include <math.h>
#include <pthread.h>
#include <sys/stat.h>

#include "runtime/core/budget.h"
#include "runtime/core/output/checkpoint.h"
#include "runtime/core/output/neighbours.h"
#include "runtime/core/process.h"
#include "runtime/core/recorder.h"
#include "runtime/core/shelter.h"

/* By default, pauses take at most 1/250 of the time, and a job writes at most 100 pieces a second. */
static const double USUAL_INTERVAL = 30, INTERVAL_PER_COST = 250, INTERVAL_PER_RANK = 0.01;
/* A young run does not wait that long. What its checkpoint would cost is guessed, so that a dear one is put off. */
static const double FIRST_INTERVAL = 1, COST_PER_NODE = 2e-7, COST_PER_TRACE_BYTE = 1e-9;
static const double LONGEST_SLEEP = 3600, SLEEP_AFTER_MAIN_EXIT = 0.02;

static atomic_bool main_has_exited;

/* In seconds. */
struct schedule {
    double began_at, last_at, last_cost;
};

/* Programs have variables named fmax and fmin. */
static double larger(double a, double b)
{
    return a > b ? a : b;
}

static double smaller(double a, double b)
{
    return a < b ? a : b;
}

static double seconds_on(clockid_t clock)
{
    return (double)read_nanoseconds(clock) / NANOSECONDS_PER_SECOND;
}

static double guess_cost(void)
{
    return atomic_load(&all_nodes.newest)->id * COST_PER_NODE + (double)trace_pool_backlog() * COST_PER_TRACE_BYTE;
}

static double seconds_left(const struct schedule *schedule)
{
    double interval = process.settings.checkpoint_seconds;
    if (interval == 0)
        return INFINITY;
    if (interval < 0) {
        double age = schedule->last_at - schedule->began_at;
        double early = larger(larger(FIRST_INTERVAL, age), guess_cost() * INTERVAL_PER_COST);
        interval = larger(smaller(early, USUAL_INTERVAL),
                          larger(schedule->last_cost * INTERVAL_PER_COST, process.transport.size * INTERVAL_PER_RANK));
    }
    return schedule->last_at + interval - seconds_on(CLOCK_MONOTONIC);
}

/* A short run that nobody asked for checkpoints has the same call paths each time. */
static void take_checkpoint(struct schedule *schedule, bool is_requested)
{
    bool is_early = seconds_on(CLOCK_MONOTONIC) - schedule->began_at < USUAL_INTERVAL;
    bool shows_pause = is_requested || process.settings.checkpoint_seconds > 0 || !is_early;
    double used_before = seconds_on(CLOCK_THREAD_CPUTIME_ID);
    double pause = (double)write_checkpoint(shows_pause) / (double)clock_ticks_per_second();
    schedule->last_cost = larger(pause, seconds_on(CLOCK_THREAD_CPUTIME_ID) - used_before);
    schedule->last_at = seconds_on(CLOCK_MONOTONIC);
    request_answered();
}

/* The folder has two links of its own, and one for the main thread even after that has exited. */
static bool is_last_thread(void)
{
    struct stat threads;
    return stat("/proc/self/task", &threads) != 0 || threads.st_nlink <= 4;
}

static void *watch(void *unused)
{
    current_recorder = &closed_recorder;
    struct schedule schedule = {0};
    while (!main_has_exited || !is_last_thread()) {
        /* An MPI program's time counts from MPI_Init, before which there is nowhere to write. */
        if (schedule.began_at == 0 && process.directory)
            schedule.began_at = schedule.last_at = seconds_on(CLOCK_MONOTONIC);
        bool has_begun = schedule.began_at != 0;
        double longest = main_has_exited ? SLEEP_AFTER_MAIN_EXIT : LONGEST_SLEEP;
        if (process.settings.budget_percent > 0)
            longest = smaller(longest, review_budget());
        bool is_requested = await_request(has_begun ? smaller(longest, larger(0, seconds_left(&schedule))) : longest);
        if (is_requested || (has_begun && seconds_left(&schedule) <= 0))
            take_checkpoint(&schedule, is_requested);
    }
    return unused;
}

void watcher_start(void)
{
    struct shelter shelter;
    pthread_t thread;
    shelter_enter(&shelter);
    int result = pthread_create(&thread, NULL, watch, NULL);
    shelter_leave(&shelter);
    if (result != 0) {
        print_diagnostic(
            "warning: there will be no periodic checkpoints and no budget, since no thread can be started");
        return;
    }
    pthread_setname_np(thread, "partitur");
    pthread_detach(thread);
}

void watcher_note_main_exit(void)
{
    main_has_exited = true;
    interrupt_awaiting();
}
