/* Findings from the delay costs of a trace's analysis, and from idle threads. */
#include <math.h>
#include <string.h>

#include "analysis/causes/blame.h"
#include "report/diagnosis/causes.h"

/* Without the trace, only this many of the largest wait states are tried as the site of a cause. */
enum { GUESSED_SITES = 64 };

static const struct family {
    enum problem problem;
    const char *delay_metric;
    enum delay_kind first_kind, last_kind;
} families[] = {
    {PROBLEM_LATE_RANK, "delay_mpi", DELAY_LATE_SENDER, DELAY_RMA},
    {PROBLEM_LATE_THREAD, "delay_ompbarrier_aggregate", DELAY_OMP_BARRIER, DELAY_OMP_BARRIER},
    {PROBLEM_LOCK, "delay_lock_aggregate", DELAY_LOCK, DELAY_LOCK},
    {PROBLEM_JOIN, "delay_thread_join_aggregate", DELAY_THREAD_JOIN, DELAY_THREAD_JOIN},
};

static bool is_of_family(const struct family *family, enum analysis_metric wait)
{
    return delay_kind_of(wait) >= family->first_kind && delay_kind_of(wait) <= family->last_kind;
}

/* Post-processing divides some of the analyser's wait states further. */
static uint32_t metric_at(struct survey *survey, enum analysis_metric own, uint32_t path)
{
    uint32_t metric = profile_find_metric(survey->profile, analysis_metrics[own].unique_name);
    for (size_t i = 0; i < arrlenu(survey->waits) && !(sums_of_metric(survey, metric)->by_path[path] > 0); i++)
        metric = survey->waits[i];
    return metric;
}

struct link *links_of_waits(struct survey *survey, const bool *is_wanted)
{
    struct link *links = NULL;
    const struct analysis *analysis = survey->report->analysis;
    const uint32_t *cube_paths = survey->report->cube_paths;
    double tick = 1 / (double)analysis->trace.ticks_per_second;
    for (unsigned i = 0; i < analysis->worker_count; i++)
        for_each (blame, analysis->blames[i].all) {
            uint32_t cause = cube_paths[blame->cause], site = cube_paths[blame->site];
            if (cause == NO_ID || site == NO_ID || !is_wanted[blame->metric])
                continue;
            struct call call = timeline_of(analysis, blame->worst.location)->calls[blame->worst.call];
            arrput(links, ((struct link){cause,
                                         {metric_at(survey, blame->metric, site), site, (double)blame->ticks * tick},
                                         (double)blame->worst.ticks * tick,
                                         {blame->worst.location, call.enter, call.leave}}));
        }
    return links;
}

/* A growable array. */
static struct site *largest_sites(struct survey *survey, enum delay_kind kind)
{
    struct site *sites = NULL;
    for (enum analysis_metric own = 0; own < FIRST_DELAY_METRIC; own++) {
        if (delay_kind_of(own) != kind || analysis_metrics[own].parent != METRIC_NONE)
            continue;
        uint32_t metric = profile_find_metric(survey->profile, analysis_metrics[own].unique_name);
        const double *by_path = sums_of_metric(survey, metric)->by_path;
        for (uint32_t path = 0; path < survey->path_count; path++)
            if (by_path[path] > 0)
                arrput(sites, ((struct site){metric, path, by_path[path]}));
    }
    sort_sites(sites);
    arrsetlen(sites, minimum(arrlenu(sites), GUESSED_SITES));
    return sites;
}

/* A cube says only what kind of waiting a path causes, and a trace says more only of the waiting that it causes
 * directly. Elsewhere, the site is taken to be the nearest that is large enough. */
static void guess_links(struct survey *survey, enum delay_kind kind, struct link **links)
{
    struct site *sites = largest_sites(survey, kind);
    const double *direct = sums_of(survey, analysis_metrics[short_term_cost(kind)].unique_name)->by_path,
                 *indirect = sums_of(survey, analysis_metrics[long_term_cost(kind)].unique_name)->by_path;
    for (uint32_t cause = 0; sites && cause < survey->path_count; cause++) {
        double cost = direct[cause] < indirect[cause] / 100 ? indirect[cause]
                      : survey->report->analysis            ? 0
                                                            : direct[cause];
        if (!(cost > survey->total_time / 10000))
            continue;
        struct link link = {cause, sites[0]};
        uint32_t nearest = 0;
        for_each (site, sites) {
            uint32_t caller = common_caller(survey, cause, site->path);
            if (site->seconds >= cost / 2 && caller != NO_ID && survey->paths[caller].depth >= nearest) {
                link.site = *site;
                nearest = survey->paths[caller].depth + 1;
            }
        }
        link.site.seconds = fmin(link.site.seconds, cost);
        arrput(*links, link);
    }
    arrfree(sites);
}

void keep_to_focus(const struct survey *survey, struct link **links, double *seconds)
{
    double *everywhere = allocate(2 * survey->path_count, sizeof *everywhere),
           *inside = everywhere + survey->path_count;
    size_t kept = 0;
    for_each (link, *links) {
        everywhere[link->cause] += link->site.seconds;
        if (!survey->report->is_in_focus[link->site.path])
            continue;
        inside[link->cause] += link->site.seconds;
        (*links)[kept++] = *link;
    }
    arrsetlen(*links, kept);
    for (uint32_t path = 0; path < survey->path_count; path++)
        seconds[path] *= everywhere[path] > 0 ? inside[path] / everywhere[path] : survey->report->is_in_focus[path];
    free(everywhere);
}

/* Waiting that slow transfers cause belongs to the finding on those. */
static bool is_programs_own(const struct survey *survey, uint32_t path)
{
    return survey->paths[path].is_on_device ||
           (!survey->paths[path].is_set_apart && is_in_class(survey, path, IN_COMPUTATION));
}

static void find_in_family(struct survey *survey, const struct family *family, struct finding **findings)
{
    uint32_t metric = profile_find_metric(survey->profile, family->delay_metric);
    const double *costs = sums_of_metric(survey, metric)->by_path;
    /* While a master waits for another rank, its workers are idle too. */
    const double *idle_costs = sums_of(survey, "delay_ompidle_longterm")->by_path;
    double *seconds = allocate(survey->path_count, sizeof *seconds);
    for (uint32_t path = 0; path < survey->path_count; path++)
        if (costs[path] > 0 && is_programs_own(survey, path))
            seconds[path] = costs[path] + (family->problem == PROBLEM_LATE_RANK ? idle_costs[path] : 0);
    bool is_wanted[METRIC_COUNT];
    for (enum analysis_metric wait = 0; wait < METRIC_COUNT; wait++)
        is_wanted[wait] = is_of_family(family, wait);
    struct link *links = survey->report->analysis ? links_of_waits(survey, is_wanted) : NULL;
    for (enum delay_kind kind = family->first_kind; kind <= family->last_kind; kind++)
        guess_links(survey, kind, &links);
    keep_to_focus(survey, &links, seconds);
    add_causes(survey, &(struct evidence){family->problem, metric, seconds, links}, findings);
    arrfree(links);
    free(seconds);
}

static void find_serial_code(struct survey *survey, struct finding **findings)
{
    uint32_t metric = profile_find_metric(survey->profile, "omp_idle_threads");
    const double *idle = sums_of_metric(survey, metric)->by_path;
    double *seconds = allocate(survey->path_count, sizeof *seconds);
    for (uint32_t path = 0; path < survey->path_count; path++)
        if (survey->paths[path].is_counted && is_in_class(survey, path, IN_COMPUTATION) && idle[path] > 0)
            seconds[path] = idle[path];
    add_causes(survey, &(struct evidence){PROBLEM_SERIAL_CODE, metric, seconds}, findings);
    free(seconds);
}

/* Threads that take turns at a lock reach the next barrier in turn too. */
static void join_barriers_to_locks(struct finding *findings)
{
    for_each (lock, findings)
        for_each (barrier, findings)
            if (lock->problem == PROBLEM_LOCK && barrier->problem == PROBLEM_LATE_THREAD &&
                lock->contributors.count > 0 && barrier->contributors.count > 0 &&
                lock->contributors.all[0].path == barrier->contributors.all[0].path) {
                lock->seconds += barrier->seconds;
                if (barrier->sites.count > 0 && lock->sites.count > 0 && lock->sites.count < LISTED_SITES)
                    lock->sites.all[lock->sites.count++] = barrier->sites.all[0];
                barrier->seconds = 0;
            }
}

/* A condition variable is mostly a wait for work or for a result, and not for its mutex. */
static void mark_conditions(const struct survey *survey, struct finding *findings)
{
    for_each (finding, findings)
        if (finding->sites.count > 0 && is_in_class(survey, finding->sites.all[0].path, IN_PTHREAD_CONDITION))
            finding->problem = PROBLEM_CONDITION;
}

void find_waiting(struct survey *survey, struct finding **findings)
{
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (profile_find_metric(survey->profile, families[i].delay_metric) != NO_ID)
            find_in_family(survey, &families[i], findings);
    join_barriers_to_locks(*findings);
    mark_conditions(survey, *findings);
    find_serial_code(survey, findings);
}
