/* The settings of unwinding and sampling. */
#include <string.h>

#include "base/containers.h"
#include "base/patterns.h"
#include "base/text_list.h"
#include "runtime/adapters/unwinding/sampling/threads.h"
#include "runtime/core/launcher.h"
#include "runtime/core/measurement.h"
#include "runtime/core/process.h"
#include "runtime/core/unwinding.h"

#define EVENTS "SCOREP_SAMPLING_EVENTS"

/* In nanoseconds. A gap below the last gets frames only from a sample of its own. */
static const double DEFAULT_TIMER_PERIOD = 1e7, DEFAULT_PERIOD = 4e6, LONGEST_PERIOD = 1e12, NOMINAL_CYCLE = 0.4,
                    SHORTEST_SAMPLED_GAP = 4e3;

static uint64_t period; /* in nanoseconds */

/* <event>[@<period>], with a timer's period in microseconds. */
static bool parse_event(const char *text, double *nanoseconds, struct error *error)
{
    const char *at = strchrnul(text, '@');
    char *end = NULL;
    double number = *at ? (double)strtoull(at + 1, &end, 10) : 0;
    if (*at && (at[1] < '0' || at[1] > '9' || *end || number == 0))
        return failure(error, EVENTS "='%s' cannot be used. It accepts an event and a period, such as timer@4000.",
                       text);
    if (MATCHES(text, "timer", "timer@*")) {
        *nanoseconds = *at ? number * 1e3 : DEFAULT_TIMER_PERIOD;
        return true;
    }
    bool counts_cycles = MATCHES(text, "perf_cycles*", "perf_cpu-cycles*", "PAPI_TOT_CYC*");
    if (!counts_cycles)
        warn_of_omission(EVENTS, text, "samples are taken by time only");
    *nanoseconds = counts_cycles && *at ? number * NOMINAL_CYCLE : DEFAULT_PERIOD;
    return true;
}

bool unwinding_prepare(struct error *error)
{
    struct settings *settings = &process.settings;
    if (settings->unwinding && !can_find_rules()) {
        warn_of_omission("SCOREP_ENABLE_UNWINDING", "call paths", "unwinding needs glibc 2.35 or later");
        settings->unwinding = false;
    }
    settings->unwinding = settings->unwinding && (settings->profiling || settings->tracing);
    /* As in Score-P, an empty list means no sampling. */
    const char *given = getenv(EVENTS);
    if (!settings->unwinding || (given && !*given))
        return true;
    char **events = split_names(settings->sampling_events, settings->sampling_separators, BLANKS);
    double wanted = 0;
    bool is_usable = arrlenu(events) == 0 || parse_event(events[0], &wanted, error);
    for (size_t i = 1; i < arrlenu(events); i++)
        warn_of_omission(EVENTS, events[i], "there can be only one event");
    free_texts(events);

    /* The kernel looks at a thread's timer once in each of its ticks. */
    struct timespec tick = {0};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    period = (uint64_t)(wanted < LONGEST_PERIOD ? wanted : LONGEST_PERIOD);
    period = period == 0 || period > (uint64_t)tick.tv_nsec ? period : (uint64_t)tick.tv_nsec;
    return is_usable;
}

uint64_t sampling_nanoseconds(void)
{
    return period;
}

void begin_unwinding(struct recorder *recorder)
{
    if (unlikely(!recorder->unwinding) && (recorder->unwinding = create_unwinding())) {
        recorder->last_event_at = recorder_now(recorder);
        atomic_fetch_or(&recorder->detours, DETOUR_UNWINDS);
    }
    sample_this_thread();
}

static void do_nothing(uint64_t now)
{
    (void)now;
}

static void record_waiting_samples(void)
{
    for_each_linked (struct recorder, recorder, &all_recorders)
        if (state_of(recorder) == RECORDER_FREE && !(recorder->mode & MODE_OBSERVED))
            record_samples_so_far(recorder);
}

void unwinding_start(void)
{
    if (!paths_start())
        warn_of_missing_memory();
    double ticks_per_nanosecond = (double)clock_ticks_per_second() / NANOSECONDS_PER_SECOND;
    sampling_period = (uint64_t)((double)period * ticks_per_nanosecond);
    shortest_sampled_gap = (uint64_t)(SHORTEST_SAMPLED_GAP * ticks_per_nanosecond);
    static struct finisher finisher = {do_nothing, record_waiting_samples};
    measurement_add_finisher(&finisher);
    sampling_start(period);
    begin_unwinding(current_recorder);
}
