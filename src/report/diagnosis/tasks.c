/* Threads without a task wait in taskwait, or in a barrier for a thread that does. Delay costs explain neither. */
#include "report/diagnosis/finding.h"

/* With tasks shorter than this on average, the time between them goes into managing them. */
static const double tiny_task_seconds = 20e-6;

static bool is_task(const struct survey *survey, uint32_t path)
{
    return region_at(survey, path)->role == ROLE_TASK || region_at(survey, path)->role == ROLE_TASK_UNTIED;
}

/* By path; to be freed. The call paths in which tasks ran, unless a finding has its waiting there already. */
static bool *find_hosts(const struct survey *survey, const struct finding *findings)
{
    bool *is_host = allocate(survey->path_count, sizeof *is_host);
    for (uint32_t path = 0; path < survey->path_count; path++)
        if (is_task(survey, path) && caller_of(survey, path) != NO_ID)
            is_host[caller_of(survey, path)] = true;
    for_each (finding, findings)
        for (size_t i = 0; i < finding->sites.count && finding->problem != PROBLEM_THREAD_OVERHEAD; i++)
            is_host[finding->sites.all[i].path] = false;
    return is_host;
}

/* `where` is by path, or NULL for everywhere. */
static void add_sites(struct survey *survey, struct finding *finding, const char *name, const bool *where)
{
    uint32_t metric = profile_find_metric(survey->profile, name);
    const double *by_path = sums_of_metric(survey, metric)->by_path;
    for (uint32_t path = 0; path < survey->path_count; path++)
        if (survey->paths[path].is_counted && by_path[path] > 0 && (!where || where[path])) {
            finding->seconds += by_path[path];
            arrput(finding->paths, path);
            offer_site(&finding->sites, (struct site){metric, path, by_path[path]});
        }
}

static bool has_tiny_tasks(struct survey *survey)
{
    double seconds = 0, count = 0;
    for (uint32_t path = 0; path < survey->path_count; path++)
        if (survey->paths[path].is_in_task_tree) {
            seconds += sums_of(survey, "comp")->by_path[path];
            count += is_task(survey, path) ? sums_of(survey, "visits")->by_path[path] : 0;
        }
    return seconds < count * tiny_task_seconds;
}

void find_idleness_among_tasks(struct survey *survey, struct finding **findings)
{
    bool *is_host = find_hosts(survey, *findings);
    struct finding *finding =
        add_finding(findings, has_tiny_tasks(survey) ? PROBLEM_TINY_TASKS : PROBLEM_IDLE_AMONG_TASKS);
    add_sites(survey, finding, "omp_taskwait", NULL);
    add_sites(survey, finding, "omp_barrier_wait", is_host);
    add_sites(survey, finding, "omp_ebarrier_wait", is_host);
    add_sites(survey, finding, "omp_ibarrier_wait", is_host);
    if (finding->sites.count == 0) {
        finding_free(finding);
        (void)arrpop(*findings);
    }
    free(is_host);
}
