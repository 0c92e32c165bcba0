/* Findings from uneven work, for a profile, which shows no waiting, and for waiting that lies outside the focus or in
 * MPI_Finalize. */
#include <math.h>
#include <string.h>

#include "report/diagnosis/causes.h"

/* The rank that spends most time outside MPI, by its place among the leaders, and by how much that exceeds the mean. */
static size_t find_busiest(struct survey *survey, double *excess)
{
    const double *time = sums_of(survey, "time")->by_location, *mpi = sums_of(survey, "mpi")->by_location;
    double sum = 0, most = -INFINITY;
    size_t busiest = 0;
    for (size_t i = 0; i < arrlenu(survey->leaders); i++) {
        double useful = time[survey->leaders[i]] - mpi[survey->leaders[i]];
        sum += useful;
        if (useful > most) {
            most = useful;
            busiest = i;
        }
    }
    *excess = most - sum / (double)arrlenu(survey->leaders);
    return busiest;
}

static void scale_to(double *seconds, size_t count, double total)
{
    double sum = sum_of(seconds, count);
    for (size_t i = 0; i < count && sum > 0; i++)
        seconds[i] *= total / sum;
}

/* How much more the busiest rank has of a metric than the mean of all, times their number. */
static double surplus_in_row(const struct survey *survey, const double *row, const uint32_t *rank_of, size_t busiest)
{
    double sum = 0;
    for (size_t id = 0; id < survey->location_count; id++)
        if (rank_of[id] != NO_ID)
            sum += row[id] * (rank_of[id] == busiest ? (double)arrlenu(survey->leaders) - 1 : -1);
    return sum;
}

static double surplus(struct survey *survey, uint32_t metric, uint32_t path, size_t busiest)
{
    if (!survey->paths[path].is_counted || !values_has_row(&survey->values, metric, path))
        return 0;
    return surplus_in_row(survey, row_of(survey, metric, path), survey->leader_of, busiest);
}

/* Adds the commands on which the busiest rank's device works more than the mean, as far as its host stays longer in
 * the device's runtime. */
static void add_device_surplus(struct survey *survey, size_t busiest, double *seconds)
{
    static const char *const runtimes[] = {"cuda_time", "hip_time", "opencl_time", "openacc_time"};
    uint32_t time = profile_find_metric(survey->profile, "time");
    double on_host = 0, *on_device = allocate(survey->path_count, sizeof *on_device);
    for (uint32_t path = 0; path < survey->path_count; path++) {
        for (size_t i = 0; i < COUNT_OF(runtimes); i++)
            on_host += surplus(survey, profile_find_metric(survey->profile, runtimes[i]), path, busiest);
        if (survey->paths[path].is_on_device)
            on_device[path] = fmax(0, surplus_in_row(survey, row_of(survey, time, path), survey->host_of, busiest));
    }
    scale_to(on_device, survey->path_count, fmax(0, fmin(on_host, sum_of(on_device, survey->path_count))));
    for (uint32_t path = 0; path < survey->path_count; path++)
        seconds[path] += on_device[path];
    free(on_device);
}

/* The call in which the others spend most beyond what the busiest rank does. */
static struct site find_waiting_site(struct survey *survey, size_t busiest)
{
    struct site site = {profile_find_metric(survey->profile, "mpi"), NO_ID, 0};
    for (uint32_t path = 0; path < survey->path_count; path++) {
        double seconds = -surplus(survey, site.metric, path, busiest);
        if (seconds > site.seconds)
            site = (struct site){site.metric, path, seconds};
    }
    return site;
}

/* The loss is charged to the paths on which the busiest rank works more than the mean. */
static void find_rank_imbalance(struct survey *survey, struct finding **findings)
{
    double excess;
    size_t busiest = find_busiest(survey, &excess);
    double with_own_findings = sum_of_mpi_waiting(survey, NO_ID) / (double)arrlenu(survey->leaders);
    if (!(excess > 2 * with_own_findings))
        return;
    double lost = survey->total_time * (excess - with_own_findings) / survey->run_time;
    uint32_t work = profile_find_metric(survey->profile, "comp");
    double *seconds = allocate(survey->path_count, sizeof *seconds);
    for (uint32_t path = 0; path < survey->path_count; path++)
        seconds[path] = fmax(0, surplus(survey, work, path, busiest));
    if (survey->stream_count > 0)
        add_device_surplus(survey, busiest, seconds);
    scale_to(seconds, survey->path_count, lost);
    struct site site = find_waiting_site(survey, busiest);
    struct link *links = NULL;
    for (uint32_t path = 0; path < survey->path_count && site.path != NO_ID && site.seconds >= excess / 2; path++)
        if (seconds[path] > 0)
            arrput(links, ((struct link){path, {site.metric, site.path, site.seconds * seconds[path] / lost}}));
    uint32_t overload = profile_find_metric(survey->profile, "imbalance_above");
    add_causes(survey, &(struct evidence){PROBLEM_RANK_IMBALANCE, overload, seconds, links}, findings);
    /* The overload is a metric of threads. */
    for_each (finding, *findings)
        if (finding->problem == PROBLEM_RANK_IMBALANCE && survey->paths[finding->cause.path].is_on_device)
            finding->cause_by_location[survey->leaders[busiest]] = finding->seconds;
    arrfree(links);
    free(seconds);
}

struct team_load {
    double most, sum, count;
};

static double lost_within_ranks(const struct survey *survey, const double *row, bool with_leaders,
                                struct team_load *loads)
{
    memset(loads, 0, arrlenu(survey->leaders) * sizeof *loads);
    for (size_t id = 0; id < survey->location_count; id++)
        if (survey->leader_of[id] != NO_ID && (with_leaders || survey->leaders[survey->leader_of[id]] != id)) {
            struct team_load *load = &loads[survey->leader_of[id]];
            *load = (struct team_load){fmax(load->most, row[id]), load->sum + row[id], load->count + 1};
        }
    double lost = 0;
    for (size_t i = 0; i < arrlenu(survey->leaders); i++)
        lost += loads[i].most * loads[i].count - loads[i].sum;
    return lost;
}

/* The time in barriers of each outermost parallel region, or of all Pthreads, is charged to the paths in it that are
 * uneven among threads. */
static void find_thread_imbalance(struct survey *survey, bool is_openmp, struct finding **findings)
{
    uint32_t work = profile_find_metric(survey->profile, "comp"),
             barrier = profile_find_metric(survey->profile, is_openmp ? "omp_barrier" : "pthread_barrier");
    const double *in_barrier = sums_of_metric(survey, barrier)->by_path;
    double *seconds = allocate(survey->path_count, sizeof *seconds);
    struct team_load *loads = allocate(arrlenu(survey->leaders), sizeof *loads);
    struct link *links = NULL;
    for (uint32_t first = 0, end; first < survey->path_count; first = end) {
        end = first + 1;
        if (is_openmp ? !survey->paths[first].is_parallel : strcmp(region_at(survey, first)->name, THREADS_REGION) != 0)
            continue;
        while (end < survey->path_count && survey->paths[end].depth > survey->paths[first].depth)
            end++;
        uint32_t site = first;
        for (uint32_t path = first; path < end; path++) {
            site = in_barrier[path] > in_barrier[site] ? path : site;
            if (survey->paths[path].is_counted && values_has_row(&survey->values, work, path))
                seconds[path] = fmax(0, lost_within_ranks(survey, row_of(survey, work, path), is_openmp, loads));
        }
        double in_barriers = fmax(0, sum_of(in_barrier + first, end - first));
        scale_to(seconds + first, end - first, fmin(in_barriers, sum_of(seconds + first, end - first)));
        for (uint32_t path = first; path < end; path++)
            if (seconds[path] > 0)
                arrput(links, ((struct link){path, {barrier, site, seconds[path]}}));
    }
    uint32_t overload = profile_find_metric(survey->profile, "imbalance_above");
    add_causes(survey, &(struct evidence){PROBLEM_THREAD_IMBALANCE, is_openmp ? overload : work, seconds, links},
               findings);
    arrfree(links);
    free(loads);
    free(seconds);
}

void find_imbalance(struct survey *survey, struct finding **findings)
{
    if (arrlenu(survey->leaders) > 1 && survey->run_time > 0)
        find_rank_imbalance(survey, findings);
    bool has_delays = profile_find_metric(survey->profile, "delay_ompbarrier") != NO_ID;
    if (has_threads(survey) && (!has_delays || (survey->report->focus && sums_of(survey, "omp_barrier")->total == 0)))
        find_thread_imbalance(survey, true, findings);
    if (sums_of(survey, "pthread_barrier")->total > 0)
        find_thread_imbalance(survey, false, findings);
}
