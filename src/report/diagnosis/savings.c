/* What the advice of each finding would save. */
#include <math.h>

#include "analysis/forecast/forecast.h"
#include "base/patterns.h"
#include "report/diagnosis/devices.h"

/* `is_changed` is by path of the cube. */
static double replay(const struct survey *survey, enum change_kind kind, const bool *is_changed, bool is_within_rank)
{
    const struct report *report = survey->report;
    size_t count = arrlenu(report->analysis->tree.paths);
    bool *paths = allocate(count, sizeof *paths);
    for (size_t id = 0; id < count; id++)
        paths[id] = report->cube_paths[id] != NO_ID && is_changed[report->cube_paths[id]];
    double saving = forecast_saving(report->analysis, &(struct change){kind, paths, is_within_rank});
    free(paths);
    return fmax(0, saving);
}

/* Waiting for a lock, or for a target to call MPI, ends by another way of synchronising and not by moving work. */
static bool is_cured_at_site(const struct survey *survey, const struct finding *finding)
{
    return finding->sites.count > 0 && finding->problem != PROBLEM_CONDITION &&
           MATCHES(survey->profile->metrics[finding->sites.all[0].metric].unique_name, "*lock_competition",
                   "*lock_contention*", "*wait_for_progress");
}

static double replay_without_waiting(const struct survey *survey, const struct finding *finding)
{
    bool *is_changed = allocate(survey->path_count, sizeof *is_changed);
    for (size_t i = 0; i < finding->sites.count; i++)
        is_changed[finding->sites.all[i].path] = finding->sites.all[i].metric == finding->sites.all[0].metric;
    double saving = replay(survey, CHANGE_NO_WAITING, is_changed, false);
    free(is_changed);
    return saving;
}

static double rough_saving(const struct survey *survey, const struct finding *finding)
{
    return survey->run_time * fmin(1, finding->seconds / survey->total_time);
}

/* Ranks that have equal work, and still wait about as long as it takes or longer, take turns. */
static void try_serialisation(struct survey *survey, struct finding *finding)
{
    double expected = rough_saving(survey, finding);
    double work = 0;
    for_each (path, finding->paths)
        work += sums_of(survey, "comp")->by_path[*path];
    if (finding->problem != PROBLEM_LATE_RANK || finding->saving_if_removed > expected / 4 ||
        finding->seconds < 0.75 * work)
        return;
    double saving = replay_without_waiting(survey, finding);
    if (saving > expected / 2) {
        finding->problem = PROBLEM_SERIALISATION;
        finding->saving = saving;
        finding->saving_if_removed = NAN;
    }
}

/* Work that is overlapped gains no more than if it were gone, or than a device that never waits for the host. */
static double replay_overlapped(const struct survey *survey, const bool *is_changed)
{
    bool *is_freed = allocate(survey->path_count, sizeof *is_freed);
    for (uint32_t path = 0; path < survey->path_count; path++)
        is_freed[path] = is_gap(survey, path);
    double saving =
        fmin(replay(survey, CHANGE_REMOVE, is_changed, false), replay(survey, CHANGE_NO_WAITING, is_freed, false));
    free(is_freed);
    return saving;
}

/* Where sharing visit by visit falls short, the visits may not correspond. Where even parts still do, those who wait
 * may be busy with something else. */
static void replay_sharing(struct survey *survey, struct finding *finding, const bool *is_changed, bool is_within_rank)
{
    double expected = rough_saving(survey, finding);
    finding->saving = replay(survey, CHANGE_SHARE, is_changed, is_within_rank);
    finding->saving_if_removed = replay(survey, CHANGE_REMOVE_EXCESS, is_changed, is_within_rank);
    if (finding->saving < 0.9 * expected)
        finding->saving = fmax(finding->saving, replay(survey, CHANGE_SHARE_BY_STEP, is_changed, is_within_rank));
    if (finding->saving < expected / 4)
        try_serialisation(survey, finding);
    if (finding->saving > expected / 2)
        return;
    double levelled = replay(survey, CHANGE_LEVEL, is_changed, is_within_rank);
    finding->is_levelled = levelled > finding->saving + expected / 10;
    if (finding->is_levelled)
        finding->saving = levelled;
}

static void replay_changed_work(struct survey *survey, struct finding *finding)
{
    bool *is_changed = allocate(survey->path_count, sizeof *is_changed);
    for_each (path, finding->paths)
        is_changed[*path] = true;
    bool is_within_rank = finding->problem != PROBLEM_LATE_RANK && finding->problem != PROBLEM_RANK_IMBALANCE;
    if (finding->problem == PROBLEM_SERIAL_CODE) {
        finding->saving = replay(survey, CHANGE_PARALLELISE, is_changed, false);
    } else if (finding->problem == PROBLEM_LATE_LAUNCH) {
        finding->saving = replay_overlapped(survey, is_changed);
    } else if (finding->cause.path == NO_ID || finding->problem == PROBLEM_CONDITION ||
               finding->problem == PROBLEM_DEVICE_COPY || is_gap(survey, finding->cause.path)) {
        finding->saving = replay(survey, CHANGE_REMOVE, is_changed, false);
    } else {
        replay_sharing(survey, finding, is_changed, is_within_rank);
    }
    free(is_changed);
}

/* The replay does not know who meets at the barriers of Pthreads, so the loss is divided among all who come to one. */
static bool estimate_at_pthread_barrier(struct survey *survey, struct finding *finding)
{
    if (finding->sites.count == 0 || !is_in_class(survey, finding->sites.all[0].path, IN_PTHREAD_BARRIER))
        return false;
    size_t count = 0;
    for (size_t id = 0; id < survey->location_count; id++)
        count += sums_of(survey, "pthread_barrier")->by_location[id] > 0;
    finding->saving = fmin(survey->run_time, finding->seconds / fmax(1, (double)count));
    return true;
}

void estimate_savings(struct survey *survey, struct finding *finding)
{
    if (estimate_at_pthread_barrier(survey, finding))
        return;
    /* The replay does not know which task, or which ordered block, a thread waits for. */
    finding->is_replayed = survey->report->analysis && finding->problem != PROBLEM_IDLE_AMONG_TASKS &&
                           finding->problem != PROBLEM_TINY_TASKS && finding->problem != PROBLEM_ORDERED;
    if (!finding->is_replayed)
        finding->saving = rough_saving(survey, finding);
    else if (finding->problem == PROBLEM_TRANSFER)
        finding->saving = saving_of_ideal_network(survey);
    else if (finding->problem == PROBLEM_UNEXPLAINED_WAITING || is_cured_at_site(survey, finding))
        finding->saving = replay_without_waiting(survey, finding);
    else
        replay_changed_work(survey, finding);
}

double saving_of_ideal_network(struct survey *survey)
{
    if (!isnan(survey->saving_of_ideal_network))
        return survey->saving_of_ideal_network;
    bool *is_changed = allocate(survey->path_count, sizeof *is_changed);
    for (uint32_t path = 0; path < survey->path_count; path++)
        is_changed[path] =
            survey->paths[path].is_counted && is_in_class(survey, path, IN_MPI) && !is_mpi_io(survey, path);
    survey->saving_of_ideal_network = replay(survey, CHANGE_REMOVE, is_changed, false);
    free(is_changed);
    return survey->saving_of_ideal_network;
}
