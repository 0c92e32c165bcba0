#include "runtime/core/watcher.h"

#include <math.h>
#include <pthread.h>
#include <sys/stat.h>

#include "runtime/core/checkpoint.h"
#include "runtime/core/neighbours.h"
#include "runtime/core/process.h"
#include "runtime/core/recorder.h"
#include "runtime/core/shelter.h"

/* By default, pauses take at most 1/250 of the time, and a job writes at most 100 pieces a second. */
static const double SHORTEST_INTERVAL = 30, INTERVAL_PER_PAUSE = 250, INTERVAL_PER_RANK = 0.01;
static const double LONGEST_SLEEP = 3600, SLEEP_AFTER_MAIN_EXIT = 0.02;

static atomic_bool main_has_exited;

/* Programs have variables named fmax and fmin. */
static double larger(double a, double b)
{
    return a > b ? a : b;
}

static double seconds_now(void)
{
    return (double)read_system_clock() / NANOSECONDS_PER_SECOND;
}

static double next_interval(uint64_t pause_ticks)
{
    double wanted = process.settings.checkpoint_seconds;
    if (wanted >= 0)
        return wanted > 0 ? wanted : INFINITY;
    double pause = pause_ticks ? (double)pause_ticks / (double)clock_ticks_per_second() : 0;
    return larger(SHORTEST_INTERVAL, larger(pause * INTERVAL_PER_PAUSE, process.transport.size * INTERVAL_PER_RANK));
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
    double last_at = seconds_now();
    uint64_t last_pause = 0;
    while (!main_has_exited || !is_last_thread()) {
        double left = last_at + next_interval(last_pause) - seconds_now();
        double longest = main_has_exited ? SLEEP_AFTER_MAIN_EXIT : LONGEST_SLEEP;
        bool is_wanted = await_request(left > longest ? longest : larger(0, left));
        if (is_wanted || seconds_now() >= last_at + next_interval(last_pause)) {
            last_pause = write_checkpoint();
            last_at = seconds_now();
            request_answered();
        }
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
        print_diagnostic("warning: there will be no periodic checkpoints, since no thread can be started for them");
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
