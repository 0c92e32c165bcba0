#include "report/diagnosis/efficiencies.h"

#include <math.h>

#include "report/diagnosis/finding.h"
#include "report/diagnosis/sites.h"

struct rank_times {
    double mean_useful, most_useful, ideal;
};

/* Each is what is left of the one before it. */
struct thread_times {
    double available, in_parallel, balanced, useful;
};

/* Without the trace, an ideal network leaves each rank its work and its waiting. */
static double ideal_run_time(struct survey *survey, const double *useful)
{
    if (survey->report->analysis)
        return survey->run_time - saving_of_ideal_network(survey);
    double longest = NAN;
    for (size_t i = 0; survey->waits && i < arrlenu(survey->leaders); i++)
        longest = fmax(longest, useful[i] + sum_of_mpi_waiting(survey, survey->leaders[i]));
    return longest;
}

static struct rank_times measure_ranks(struct survey *survey)
{
    const double *time = sums_of(survey, "time")->by_location, *mpi = sums_of(survey, "mpi")->by_location;
    size_t count = arrlenu(survey->leaders);
    double *useful = allocate(count, sizeof *useful);
    struct rank_times times = {0};
    for (size_t i = 0; i < count; i++) {
        useful[i] = time[survey->leaders[i]] - mpi[survey->leaders[i]];
        times.mean_useful += useful[i] / (double)count;
        times.most_useful = fmax(times.most_useful, useful[i]);
    }
    times.ideal = ideal_run_time(survey, useful);
    if (times.ideal < times.most_useful)
        times.ideal = times.most_useful;
    free(useful);
    return times;
}

static double on_threads(struct survey *survey, const char *metric)
{
    const double *by_location = sums_of(survey, metric)->by_location;
    double total = 0;
    for (size_t id = 0; id < survey->location_count; id++)
        total += survey->leader_of[id] != NO_ID ? by_location[id] : 0;
    return total;
}

/* A thread that joins others, or sleeps and is not seen to wait for another, is not meant to run meanwhile. */
static struct thread_times measure_threads(struct survey *survey, double after_their_end)
{
    double idle_in_mpi = total_in_class(survey, "omp_idle_threads", IN_MPI);
    double at_pthread_barriers = on_threads(survey, "pthread_barrier");
    double held_up = on_threads(survey, "pthread_lock_contention_conditional");
    double asleep = on_threads(survey, "pthread_management") + on_threads(survey, "pthread_conditional") - held_up;
    double in_barriers = on_threads(survey, "omp_barrier");
    double at_barriers = on_threads(survey, "omp_barrier_wait") + on_threads(survey, "omp_ebarrier_wait") +
                         on_threads(survey, "omp_ibarrier_wait");
    struct thread_times times = {on_threads(survey, "time") - on_threads(survey, "mpi") - idle_in_mpi - asleep +
                                 after_their_end};
    times.in_parallel = times.available - (on_threads(survey, "omp_idle_threads") - idle_in_mpi);
    bool knows_waiting = profile_find_metric(survey->profile, "omp_ibarrier_wait") != NO_ID;
    times.balanced =
        times.in_parallel - after_their_end - at_pthread_barriers - (knows_waiting ? at_barriers : in_barriers);
    times.useful = times.in_parallel - after_their_end - at_pthread_barriers - on_threads(survey, "pthread_rwlock") -
                   on_threads(survey, "omp_time") - on_threads(survey, "pthread_lock_api") - held_up;
    return times;
}

static double ratio(double part, double whole)
{
    return isnan(part + whole) ? NAN : whole > 0 ? fmax(0, fmin(1, part / whole)) : 1;
}

static void add(json_t *list, int depth, const char *name, const char *label, const char *meaning, double value)
{
    json_array_append_new(list, json_pack("{ss,ss,ss,si,so}", "name", name, "label", label, "meaning", meaning, "depth",
                                          depth, "value", json_number_or_null(value)));
}

static void add_rank_factors(json_t *list, int depth, struct rank_times times, double run_time)
{
    add(list, depth, "load_balance", "Load balance", "The mean time of the ranks outside MPI, over the longest",
        ratio(times.mean_useful, times.most_useful));
    add(list, depth, "communication", "Communication", "The longest time outside MPI, over the run time",
        ratio(times.most_useful, run_time));
    add(list, depth + 1, "serialisation", "Serialisation",
        "What is left after ranks have waited for each other in turn, even on an ideal network",
        ratio(times.most_useful, times.ideal));
    add(list, depth + 1, "transfer", "Transfer", "The run time on an ideal network, over the real one",
        ratio(times.ideal, run_time));
}

static void add_thread_factors(json_t *list, int depth, struct thread_times times)
{
    add(list, depth, "serial_regions", "Serial regions",
        "What is left after threads have stood idle beside their master", ratio(times.in_parallel, times.available));
    add(list, depth, "thread_load_balance", "Load balance",
        "What is left after threads have waited at barriers, or ended early", ratio(times.balanced, times.in_parallel));
    add(list, depth, "thread_synchronisation", "Synchronisation", "What is left after locks, forks and joins",
        ratio(times.useful, times.balanced));
}

json_t *describe_efficiencies(struct survey *survey, double after_their_end)
{
    json_t *list = json_array();
    bool with_ranks = arrlenu(survey->leaders) > 1, with_threads = has_threads(survey);
    if (!with_ranks && !with_threads)
        return list;
    struct rank_times ranks = with_ranks ? measure_ranks(survey) : (struct rank_times){survey->run_time};
    struct thread_times threads = with_threads ? measure_threads(survey, after_their_end) : (struct thread_times){0};
    double of_ranks = ratio(ranks.mean_useful, survey->run_time), of_threads = ratio(threads.useful, threads.available);
    add(list, 0, "parallel", "Parallel efficiency",
        "The share of the allocated time that goes into the program's own work", of_ranks * of_threads);
    int depth = 1 + (with_ranks && with_threads);
    if (with_ranks && with_threads)
        add(list, 1, "mpi_parallel", "MPI", "The mean time of the ranks outside MPI, over the run time", of_ranks);
    if (with_ranks)
        add_rank_factors(list, depth, ranks, survey->run_time);
    if (with_ranks && with_threads)
        add(list, 1, "thread_parallel", "Threads", "The share of the threads' time outside MPI in which they work",
            of_threads);
    if (with_threads)
        add_thread_factors(list, depth, threads);
    return list;
}
