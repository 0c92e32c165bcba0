/* Findings on the time in MPI, thread and I/O calls that no other finding explains. */
#include <math.h>

#include "analysis/context.h"
#include "report/diagnosis/finding.h"

struct context {
    struct survey *survey;
    struct finding **findings;
    double *waiting; /* by path */
};

/* Like MPI_Init, a call that each rank makes once, to create a context or to compile, is a fixed price. */
static bool is_start_up(struct survey *survey, enum problem problem, uint32_t path)
{
    return problem == PROBLEM_DEVICE_CALLS &&
           sums_of(survey, "visits")->by_path[path] <= (double)arrlenu(survey->leaders);
}

/* `metrics` ends with NULL. Waiting is taken out of their time, and `explained` out of the sum. */
static void add_calls(const struct context *context, enum problem problem, const char *const *metrics, double explained)
{
    struct survey *survey = context->survey;
    struct finding *finding = add_finding(context->findings, problem);
    for (; *metrics; metrics++) {
        uint32_t metric = profile_find_metric(survey->profile, *metrics);
        const double *by_path = sums_of_metric(survey, metric)->by_path;
        for (uint32_t path = 0; path < survey->path_count; path++) {
            double seconds = by_path[path] - context->waiting[path];
            if (!survey->paths[path].is_counted || !(seconds > 0) || is_start_up(survey, problem, path) ||
                (problem != PROBLEM_IO && is_mpi_io(survey, path)))
                continue;
            finding->seconds += seconds;
            if (problem == PROBLEM_DEVICE_CALLS)
                finding->caused_waiting += sums_of(survey, "delay_mpi")->by_path[path];
            arrput(finding->paths, path);
            offer_site(&finding->sites, (struct site){metric, path, seconds});
        }
    }
    while (finding->sites.count > 1 && finding->sites.all[finding->sites.count - 1].seconds < finding->seconds / 10)
        finding->sites.count--;
    if (problem == PROBLEM_TRANSFER)
        finding->caused_waiting = total_in_class(survey, "delay_mpi", IN_MPI);
    else if (problem == PROBLEM_ORDERED)
        finding->caused_waiting = total_in_class(survey, "delay_ompbarrier_aggregate", IN_OMP_ORDERED);
    finding->seconds += finding->caused_waiting - explained;
    if (finding->sites.count == 0 || finding->seconds < SMALLEST_FINDING * survey->total_time) {
        finding_free(finding);
        (void)arrpop(*context->findings);
    }
}

#define METRICS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* For an analysis without delay costs, and for waiting that they charge to nobody. */
static void add_unexplained_waiting(const struct context *context)
{
    struct survey *survey = context->survey;
    for_each (metric, survey->waits) {
        if (*metric == profile_find_metric(survey->profile, "device_wait"))
            continue;
        const double *by_path = sums_of_metric(survey, *metric)->by_path;
        for (uint32_t path = 0; path < survey->path_count; path++)
            if (survey->paths[path].is_counted && !is_in_class(survey, path, IN_PTHREAD_MANAGEMENT) &&
                by_path[path] > SMALLEST_FINDING * survey->total_time) {
                struct finding *finding = add_finding(context->findings, PROBLEM_UNEXPLAINED_WAITING);
                finding->seconds = by_path[path];
                arrput(finding->paths, path);
                offer_site(&finding->sites, (struct site){*metric, path, by_path[path]});
            }
    }
}

static bool lacks_events(const struct survey *survey)
{
    const struct analysis *analysis = survey->report->analysis;
    bool ends_early = false;
    for (uint32_t id = 0; analysis && id < analysis->count; id++)
        ends_early |= analysis->timelines[id].ends_early;
    return ends_early;
}

/* What ranks spend in MPI beyond the one that spends least there, other than by waiting. */
static double uneven_mpi_time(struct survey *survey)
{
    const double *mpi = sums_of(survey, "mpi")->by_location;
    double sum = 0, least = INFINITY;
    for_each (leader, survey->leaders) {
        sum += mpi[*leader];
        least = fmin(least, mpi[*leader]);
    }
    return fmax(0, sum - least * (double)arrlenu(survey->leaders) - sum_of_mpi_waiting(survey, NO_ID));
}

void find_costly_calls(struct survey *survey, struct finding **findings)
{
    struct context context = {survey, findings, allocate(survey->path_count, sizeof *context.waiting)};
    for_each (metric, survey->waits) {
        const double *by_path = sums_of_metric(survey, *metric)->by_path;
        for (uint32_t path = 0; path < survey->path_count; path++)
            context.waiting[path] += by_path[path];
    }
    if (survey->waits && profile_find_metric(survey->profile, "delay") == NO_ID)
        add_unexplained_waiting(&context);
    double rank_share = (double)arrlenu(survey->leaders) / (double)(survey->location_count - survey->stream_count);
    double imbalance = rank_share * seconds_lost_to(*findings, PROBLEM_RANK_IMBALANCE);
    if (survey->waits) {
        add_calls(&context, lacks_events(survey) ? PROBLEM_UNMATCHED_CALLS : PROBLEM_TRANSFER, METRICS("mpi"),
                  fmin(imbalance, uneven_mpi_time(survey)));
        add_calls(&context, PROBLEM_THREAD_OVERHEAD,
                  METRICS("omp_management", "omp_barrier", "omp_critical", "omp_lock_api", "pthread_lock_api"), 0);
    } else {
        add_calls(&context, PROBLEM_MPI_TIME, METRICS("mpi"), imbalance);
    }
    /* The analyser finds no waiting at the barriers and read-write locks of Pthreads. */
    add_calls(&context, PROBLEM_BARRIER_TIME,
              survey->waits ? METRICS("pthread_barrier") : METRICS("pthread_barrier", "omp_barrier"),
              seconds_lost_to(*findings, PROBLEM_THREAD_IMBALANCE));
    add_calls(&context, PROBLEM_LOCK_TIME,
              survey->waits ? METRICS("pthread_rwlock")
                            : METRICS("pthread_rwlock", "omp_critical", "omp_lock_api", "pthread_lock_api"),
              0);
    add_calls(&context, PROBLEM_ORDERED, METRICS("omp_ordered"), 0);
    add_calls(&context, PROBLEM_IO, METRICS("io_time", "mpi_io", "mpi_mgmt_file"), 0);
    /* Only a trace with streams tells these calls' own time from waiting for kernels. */
    if (profile_find_metric(survey->profile, "device_wait") != NO_ID)
        add_calls(&context, PROBLEM_DEVICE_CALLS, METRICS("cuda_time", "hip_time", "opencl_time", "openacc_time"), 0);
    free(context.waiting);
}
