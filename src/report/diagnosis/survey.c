#include "report/diagnosis/survey.h"

#include <math.h>
#include <string.h>

#include "base/patterns.h"
#include "model/device_names.h"
#include "report/hierarchy/metric_table.h"

/* Skew-binary jumps: two of equal length in a row make one. */
static uint32_t far_caller_below(const struct path_facts *paths, uint32_t caller)
{
    uint32_t far = paths[caller].far_caller, farther = paths[far].far_caller;
    return paths[caller].depth - paths[far].depth == paths[far].depth - paths[farther].depth ? farther : caller;
}

static void describe_paths(struct survey *survey)
{
    const bool *is_in_focus = survey->report->is_in_focus;
    uint64_t *classes = classify_regions(survey->profile, false);
    bool shows_tasks_twice = false;
    survey->paths = allocate(survey->path_count, sizeof *survey->paths);
    for (uint32_t id = 0; id < survey->path_count; id++) {
        uint32_t caller = caller_of(survey, id);
        struct path_facts *path = &survey->paths[id];
        if (caller != NO_ID)
            *path = survey->paths[caller];
        path->depth += caller != NO_ID;
        path->far_caller = caller == NO_ID ? id : far_caller_below(survey->paths, caller);
        path->classes = classes[survey->profile->tree.paths[id].region];
        path->is_set_apart |= is_in_class(survey, id, IN_MPI_INIT_EXIT);
        if (is_task_root(survey->profile, id)) {
            path->is_in_task_tree = true;
            shows_tasks_twice = is_in_focus[id];
        }
        path->is_parallel |= path->is_in_task_tree || is_in_class(survey, id, IN_OMP_PARALLEL);
        path->is_counted = is_in_focus[id] && !path->is_set_apart && !(path->is_in_task_tree && shows_tasks_twice);
    }
    free(classes);
}

/* Where one function, such as main, calls both MPI_Init and MPI_Finalize, the time around it goes into starting and
 * ending the process. */
static void set_apart_start_up(struct survey *survey)
{
    uint32_t around = NO_ID, count = 0;
    for (uint32_t id = 0; id < survey->path_count; id++)
        if (MATCHES(region_at(survey, id)->name, "MPI_Init", "MPI_Init_thread", "MPI_Finalize"))
            around = count++ ? common_caller(survey, around, id) : id;
    if (count < 2 || around == NO_ID || caller_of(survey, around) == NO_ID)
        return;
    while (caller_of(survey, around) != NO_ID)
        around = caller_of(survey, around);
    if (region_at(survey, around)->paradigm == PARADIGM_MEASUREMENT) {
        survey->paths[around].is_set_apart = true;
        survey->paths[around].is_counted = false;
    }
}

static void find_leaders(struct survey *survey)
{
    const struct definitions *definitions = &survey->profile->definitions;
    uint32_t *place_of_process = allocate(arrlenu(definitions->processes), sizeof *place_of_process);
    survey->leader_of = allocate(survey->location_count, sizeof *survey->leader_of);
    for (uint32_t id = 0; id < survey->location_count; id++) {
        const struct location *location = &definitions->locations[id];
        if (location->type == LOCATION_THREAD && !place_of_process[location->process]) {
            arrput(survey->leaders, id);
            place_of_process[location->process] = (uint32_t)arrlenu(survey->leaders);
        }
        survey->leader_of[id] = location->type == LOCATION_THREAD ? place_of_process[location->process] - 1 : NO_ID;
    }
    survey->host_of = allocate(survey->location_count, sizeof *survey->host_of);
    for (uint32_t id = 0; id < survey->location_count; id++) {
        const struct location *location = &definitions->locations[id];
        bool is_stream = location->type == LOCATION_STREAM;
        survey->host_of[id] = is_stream ? place_of_process[survey->profile->creators[location->process]] - 1 : NO_ID;
        survey->stream_count += is_stream;
        survey->thread_count += location->type == LOCATION_THREAD;
    }
    free(place_of_process);
}

/* The paths that the analysis adds to a stream have no visits. */
static void set_apart_devices(struct survey *survey)
{
    uint32_t visits = profile_find_metric(survey->profile, "visits");
    for (uint32_t path = 0; path < survey->path_count && survey->stream_count > 0; path++) {
        const struct region *region = region_at(survey, path);
        bool is_on_stream =
                 region->role == ROLE_DATA_TRANSFER ||
                 (region->role == ROLE_ARTIFICIAL && MATCHES(region->name, KERNELS_REGION, DEVICE_IDLE_REGION)),
             is_on_thread = false;
        const double *row = row_of(survey, visits, path);
        for (size_t id = 0; id < survey->location_count; id++)
            *(survey->profile->definitions.locations[id].type == LOCATION_STREAM ? &is_on_stream : &is_on_thread) |=
                row[id] > 0;
        survey->paths[path].is_on_device = is_on_stream && !is_on_thread;
        survey->paths[path].is_counted &= !survey->paths[path].is_on_device;
    }
}

static void find_wait_metrics(struct survey *survey)
{
    for (const struct metric_row *row = metric_table; row->unique_name; row++) {
        uint32_t metric = row->is_wait_state ? profile_find_metric(survey->profile, row->unique_name) : NO_ID;
        if (metric != NO_ID)
            arrput(survey->waits, metric);
    }
}

void survey_start(struct survey *survey, struct report *report)
{
    *survey = (struct survey){report, cube_profile(report->cube), .saving_of_ideal_network = NAN};
    values_init(&survey->values, survey->profile, cube_values(report->cube));
    survey->path_count = survey->values.path_count;
    survey->location_count = survey->values.location_count;
    survey->row = allocate(survey->location_count, sizeof *survey->row);
    survey->sums = allocate(arrlenu(survey->profile->metrics) + 1, sizeof *survey->sums);
    describe_paths(survey);
    set_apart_start_up(survey);
    find_leaders(survey);
    set_apart_devices(survey);
    find_wait_metrics(survey);
    const struct sums *time = sums_of(survey, "time");
    survey->total_time = time->total;
    for_each (leader, survey->leaders)
        survey->run_time = fmax(survey->run_time, time->by_location[*leader]);
}

void survey_free(struct survey *survey)
{
    for (size_t i = 0; i <= arrlenu(survey->profile->metrics); i++) {
        free(survey->sums[i].by_path);
        free(survey->sums[i].by_location);
    }
    values_free(&survey->values);
    arrfree(survey->leaders);
    arrfree(survey->waits);
    free(survey->leader_of);
    free(survey->host_of);
    free(survey->paths);
    free(survey->sums);
    free(survey->row);
}

const double *row_of(struct survey *survey, uint32_t metric, uint32_t path)
{
    values_get_row(&survey->values, metric, path, survey->row);
    for (size_t id = 0; id < survey->location_count; id++)
        if (unlikely(!isfinite(survey->row[id]))) {
            survey->row[id] = 0;
            survey->has_met_non_finite = true;
        }
    return survey->row;
}

const struct sums *sums_of_metric(struct survey *survey, uint32_t metric)
{
    struct sums *sums = &survey->sums[metric == NO_ID ? arrlenu(survey->profile->metrics) : metric];
    if (sums->by_path)
        return sums;
    sums->by_path = allocate(survey->path_count, sizeof *sums->by_path);
    sums->by_location = allocate(survey->location_count, sizeof *sums->by_location);
    for (uint32_t path = 0; path < survey->path_count; path++) {
        if (!values_has_row(&survey->values, metric, path))
            continue;
        const double *row = row_of(survey, metric, path);
        sums->by_path[path] = sum_of(row, survey->location_count);
        for (size_t id = 0; id < survey->location_count && survey->paths[path].is_counted; id++)
            sums->by_location[id] += survey->host_of[id] == NO_ID ? row[id] : 0;
    }
    sums->total = sum_of(sums->by_location, survey->location_count);
    return sums;
}

const struct sums *sums_of(struct survey *survey, const char *unique_name)
{
    return sums_of_metric(survey, profile_find_metric(survey->profile, unique_name));
}

double total_in_class(struct survey *survey, const char *unique_name, enum region_class region_class)
{
    const double *by_path = sums_of(survey, unique_name)->by_path;
    double total = 0;
    for (uint32_t path = 0; path < survey->path_count; path++)
        if (survey->paths[path].is_counted && is_in_class(survey, path, region_class))
            total += by_path[path];
    return total;
}

double sum_of_mpi_waiting(struct survey *survey, uint32_t location)
{
    double seconds = 0;
    for_each (metric, survey->waits)
        if (MATCHES(survey->profile->metrics[*metric].unique_name, "mpi_*")) {
            const struct sums *sums = sums_of_metric(survey, *metric);
            seconds += location == NO_ID ? sums->total : sums->by_location[location];
        }
    return seconds;
}

static uint32_t caller_at_depth(const struct survey *survey, uint32_t path, uint32_t depth)
{
    while (survey->paths[path].depth > depth) {
        uint32_t far = survey->paths[path].far_caller;
        path = survey->paths[far].depth >= depth ? far : caller_of(survey, path);
    }
    return path;
}

uint32_t common_caller(const struct survey *survey, uint32_t a, uint32_t b)
{
    if (a == NO_ID || b == NO_ID)
        return NO_ID;
    const struct path_facts *paths = survey->paths;
    a = caller_at_depth(survey, a, paths[b].depth);
    b = caller_at_depth(survey, b, paths[a].depth);
    while (a != b && paths[a].depth > 0) {
        bool jumps = paths[a].far_caller != paths[b].far_caller;
        a = jumps ? paths[a].far_caller : caller_of(survey, a);
        b = jumps ? paths[b].far_caller : caller_of(survey, b);
    }
    return a == b ? a : NO_ID;
}
