/* Findings on how the host and its devices take turns. That it waits for a running kernel is none: it is what a device
 * is for. */
#include <math.h>

#include "analysis/metrics.h"
#include "report/diagnosis/causes.h"
#include "report/diagnosis/devices.h"

/* Without the trace, the largest site of a wait state stands for all. */
static struct link *guess_links(struct survey *survey, enum analysis_metric wait, const double *seconds)
{
    uint32_t metric = profile_find_metric(survey->profile, analysis_metrics[wait].unique_name);
    struct top_sites top = {0};
    for (uint32_t path = 0; path < survey->path_count; path++)
        offer_site(&top, (struct site){metric, path, sums_of_metric(survey, metric)->by_path[path]});
    struct link *links = NULL;
    for (uint32_t path = 0; path < survey->path_count && top.count > 0; path++)
        if (seconds[path] > 0)
            arrput(links, ((struct link){path, {metric, top.all[0].path, seconds[path]}}));
    return links;
}

/* Frees the seconds. */
static void add_device_causes(struct survey *survey, struct evidence evidence, enum analysis_metric wait,
                              double *seconds, struct finding **findings)
{
    bool is_wanted[METRIC_COUNT] = {0};
    is_wanted[wait] = true;
    struct link *links =
        survey->report->analysis ? links_of_waits(survey, is_wanted) : guess_links(survey, wait, seconds);
    /* A stream's gaps are in no focus, and their causes have been chosen by it. */
    if (wait == METRIC_DEVICE_WAIT)
        keep_to_focus(survey, &links, seconds);
    evidence.seconds = seconds;
    evidence.links = links;
    add_causes(survey, &evidence, findings);
    arrfree(links);
    free(seconds);
}

static void find_awaited(struct survey *survey, enum problem problem, struct finding **findings)
{
    uint32_t metric = profile_find_metric(survey->profile, "delay_device");
    const double *costs = sums_of_metric(survey, metric)->by_path;
    double *seconds = allocate(survey->path_count, sizeof *seconds);
    for (uint32_t path = 0; path < survey->path_count; path++)
        if ((problem == PROBLEM_DEVICE_COPY ? is_copy : is_gap)(survey, path))
            seconds[path] = costs[path];
    add_device_causes(survey, (struct evidence){problem, metric}, METRIC_DEVICE_WAIT, seconds, findings);
}

/* An idle stream loses time only as far as its whole device is idle, and the host waits for kernels at other times. */
static double time_lost_in_turns(struct survey *survey, const double *caused)
{
    const double *waiting = sums_of(survey, "device_kernel_wait")->by_location;
    size_t count = arrlenu(survey->leaders);
    double *idle = idle_device_time(survey), *waited = allocate(2 * count, sizeof *waited), *late = waited + count;
    for (size_t id = 0; id < survey->location_count; id++)
        if (survey->leader_of[id] != NO_ID) {
            waited[survey->leader_of[id]] += waiting[id];
            late[survey->leader_of[id]] += caused[id];
        }
    double lost = 0;
    for (size_t i = 0; i < count; i++)
        lost += fmin(fmin(idle[i], waited[i]), late[i]);
    free(idle);
    free(waited);
    return lost;
}

static void find_late_launches(struct survey *survey, struct finding **findings)
{
    uint32_t metric = profile_find_metric(survey->profile, "delay_latelaunch");
    const struct sums *costs = sums_of_metric(survey, metric);
    double lost = time_lost_in_turns(survey, costs->by_location);
    double *seconds = allocate(survey->path_count, sizeof *seconds);
    for (uint32_t path = 0; path < survey->path_count && lost > 0; path++)
        if (survey->paths[path].is_counted && is_in_class(survey, path, IN_COMPUTATION))
            seconds[path] = costs->by_path[path] * lost / costs->total;
    add_device_causes(survey, (struct evidence){PROBLEM_LATE_LAUNCH, metric}, METRIC_LATE_LAUNCH, seconds, findings);
}

void find_device_problems(struct survey *survey, struct finding **findings)
{
    if (profile_find_metric(survey->profile, "delay_device") == NO_ID)
        return;
    find_late_launches(survey, findings);
    find_awaited(survey, PROBLEM_DEVICE_COPY, findings);
    find_awaited(survey, PROBLEM_DEVICE_LATENCY, findings);
}
