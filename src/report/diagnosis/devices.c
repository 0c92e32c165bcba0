/* The figures on devices, their streams and their kernels. */
#include "report/diagnosis/devices.h"

#include <math.h>

#include "base/sorting.h"
#include "model/device_names.h"
#include "report/diagnosis/sites.h"
#include "report/region_names.h"

enum { LISTED_STREAMS = 64, LISTED_KERNELS = 10 };

/* Kernels set the pace of a run whose ranks wait for them for this share of it. */
static const double pace_setting = 0.5;

struct stream {
    uint32_t location, rank; /* the second is a place among the leaders */
    const char *name;
    double kernels, copies, runs, busy;
};

struct device {
    const struct stream *first;
    double busy;
};

/* Both are growable arrays. */
struct equipment {
    struct stream *streams;
    struct device *devices;
};

typedef bool path_test(const struct survey *survey, uint32_t path);

static bool is_command_path(const struct survey *survey, uint32_t path)
{
    return is_kernel(survey, path) || is_copy(survey, path);
}

static bool has_metric(const struct survey *survey, const char *name)
{
    return profile_find_metric(survey->profile, name) != NO_ID;
}

/* By location; to be freed. */
static double *sum_paths(struct survey *survey, const char *name, path_test *is_wanted)
{
    double *sums = allocate(survey->location_count, sizeof *sums);
    uint32_t metric = profile_find_metric(survey->profile, name);
    for (uint32_t path = 0; path < survey->path_count; path++)
        if (is_wanted(survey, path) && values_has_row(&survey->values, metric, path)) {
            const double *row = row_of(survey, metric, path);
            for (size_t id = 0; id < survey->location_count; id++)
                sums[id] += row[id];
        }
    return sums;
}

static int compare_ranks(const void *left, const void *right)
{
    const struct stream *a = left, *b = right;
    return COMPARE(a->rank, b->rank) ?: COMPARE(a->location, b->location);
}

/* A profile does not say which commands ran side by side, so there all count as busy time. */
static struct stream *list_streams(struct survey *survey)
{
    double *kernels = sum_paths(survey, "time", is_kernel), *copies = sum_paths(survey, "time", is_copy),
           *runs = sum_paths(survey, "visits", is_kernel),
           *busy = sum_paths(survey, has_metric(survey, "device_busy") ? "device_busy" : "time", is_command_path);
    struct stream *streams = NULL;
    for (uint32_t id = 0; id < survey->location_count; id++)
        if (runs[id] + copies[id] > 0 && survey->host_of[id] != NO_ID)
            arrput(streams, ((struct stream){id, survey->host_of[id], survey->profile->definitions.locations[id].name,
                                             kernels[id], copies[id], runs[id], busy[id]}));
    sort_items(streams, arrlenu(streams), sizeof *streams, compare_ranks);
    free(kernels);
    free(copies);
    free(runs);
    free(busy);
    return streams;
}

static struct equipment list_equipment(struct survey *survey)
{
    struct equipment all = {survey->stream_count ? list_streams(survey) : NULL};
    size_t first_of_rank = 0;
    for_each (stream, all.streams) {
        if (stream > all.streams && stream->rank != stream[-1].rank)
            first_of_rank = arrlenu(all.devices);
        size_t index = first_of_rank;
        while (index < arrlenu(all.devices) && !is_same_device(all.devices[index].first->name, stream->name))
            index++;
        if (index == arrlenu(all.devices))
            arrput(all.devices, ((struct device){stream}));
        all.devices[index].busy += stream->busy;
    }
    return all;
}

static void equipment_free(struct equipment *equipment)
{
    arrfree(equipment->streams);
    arrfree(equipment->devices);
}

double *idle_device_time(struct survey *survey)
{
    double *idle = allocate(arrlenu(survey->leaders), sizeof *idle);
    struct equipment equipment = list_equipment(survey);
    for_each (device, equipment.devices)
        idle[device->first->rank] += survey->report->focus ? INFINITY : fmax(0, survey->run_time - device->busy);
    equipment_free(&equipment);
    return idle;
}

/* A stream's time is in no region of the host, so it cannot be kept to a focus. */
static double utilisation(const struct survey *survey, double busy)
{
    return survey->report->focus || !(survey->run_time > 0) ? NAN : fmin(1, busy / survey->run_time);
}

static int compare_loads(const void *left, const void *right)
{
    const struct stream *a = left, *b = right;
    return COMPARE(b->kernels + b->copies, a->kernels + a->copies) ?: compare_ranks(a, b);
}

static json_t *describe_streams(const struct survey *survey, struct stream *streams)
{
    const struct definitions *definitions = &survey->profile->definitions;
    sort_items(streams, arrlenu(streams), sizeof *streams, compare_loads);
    json_t *list = json_array();
    for (const struct stream *one = streams; one < streams + arrlen(streams) && one < streams + LISTED_STREAMS; one++) {
        uint32_t rank = definitions->processes[definitions->locations[survey->leaders[one->rank]].process].rank;
        json_array_append_new(list, json_pack("{so,sI,sI,so,so,so,so}", "name", json_text(one->name), "rank",
                                              (json_int_t)rank, "location", (json_int_t)one->location, "kernel_runs",
                                              json_number_or_null(one->runs), "kernel_seconds",
                                              json_number_or_null(one->kernels), "copy_seconds",
                                              json_number_or_null(one->copies), "utilisation",
                                              json_number_or_null(utilisation(survey, one->kernels + one->copies))));
    }
    return list;
}

/* Null if the input lacks the metric. NO_ID stands for all paths. */
static json_t *describe_sum(struct survey *survey, const char *name, uint32_t path)
{
    const double *by_path = sums_of(survey, name)->by_path;
    return !has_metric(survey, name)
               ? json_null()
               : json_number_or_null(path == NO_ID ? sum_of(by_path, survey->path_count) : by_path[path]);
}

static json_t *describe_kernels(struct survey *survey, double all_seconds)
{
    uint32_t time = profile_find_metric(survey->profile, "time");
    const double *seconds = sums_of_metric(survey, time)->by_path;
    struct site *kernels = NULL;
    for (uint32_t path = 0; path < survey->path_count; path++)
        if (is_kernel(survey, path) && seconds[path] > 0)
            arrput(kernels, ((struct site){time, path, seconds[path]}));
    sort_sites(kernels);
    json_t *list = json_array();
    for (size_t i = 0; i < arrlenu(kernels) && i < LISTED_KERNELS; i++) {
        json_t *site = describe_site(survey, kernels[i], NULL);
        json_object_set_new(site, "share", json_number_or_null(kernels[i].seconds / all_seconds));
        json_object_set_new(site, "visits", describe_sum(survey, "visits", kernels[i].path));
        json_object_set_new(site, "awaited", describe_sum(survey, "delay_device", kernels[i].path));
        json_object_set_new(site, "critical", describe_sum(survey, "critical_path", kernels[i].path));
        json_array_append_new(list, site);
    }
    arrfree(kernels);
    return list;
}

static void add_utilisation(const struct survey *survey, const struct device *devices, json_t *result)
{
    double sum = 0, least = NAN, most = NAN;
    for_each (device, devices) {
        double share = utilisation(survey, device->busy);
        sum += share;
        least = fmin(least, share);
        most = fmax(most, share);
    }
    json_object_set_new(result, "utilisation", json_number_or_null(sum / (double)arrlenu(devices)));
    json_object_set_new(result, "least_utilisation", json_number_or_null(least));
    json_object_set_new(result, "most_utilisation", json_number_or_null(most));
}

json_t *describe_devices(struct survey *survey)
{
    static const char *const sums[][2] = {{"overlap_seconds", "device_overlap"},
                                          {"kernel_wait_seconds", "device_kernel_wait"},
                                          {"copy_wait_seconds", "device_copy_wait"},
                                          {"late_launch_seconds", "device_late_launch"}};
    struct equipment equipment = list_equipment(survey);
    if (!equipment.streams)
        return json_null();
    json_t *result = json_pack("{sI,sI}", "count", (json_int_t)arrlenu(equipment.devices), "stream_count",
                               (json_int_t)arrlenu(equipment.streams));
    add_utilisation(survey, equipment.devices, result);
    double kernels = 0, copies = 0;
    for_each (stream, equipment.streams) {
        kernels += stream->kernels;
        copies += stream->copies;
    }
    json_object_set_new(result, "kernel_seconds", json_number_or_null(kernels));
    json_object_set_new(result, "copy_seconds", json_number_or_null(copies));
    for (size_t i = 0; i < COUNT_OF(sums); i++)
        json_object_set_new(result, sums[i][0], describe_sum(survey, sums[i][1], NO_ID));
    json_object_set_new(result, "streams", describe_streams(survey, equipment.streams));
    json_object_set_new(result, "kernels", describe_kernels(survey, kernels));
    equipment_free(&equipment);
    return result;
}

char *describe_pace(struct survey *survey)
{
    const double *waiting = sums_of(survey, "device_kernel_wait")->by_location,
                 *costs = sums_of(survey, "delay_device")->by_path;
    double share = 0;
    for_each (leader, survey->leaders)
        share += waiting[*leader] / survey->run_time / (double)arrlenu(survey->leaders);
    uint32_t worst = NO_ID;
    for (uint32_t path = 0; path < survey->path_count; path++)
        if (is_kernel(survey, path) && costs[path] > (worst == NO_ID ? 0 : costs[worst]))
            worst = path;
    if (!(share >= pace_setting) || worst == NO_ID)
        return copy_text("");
    char *name = short_region_name(region_at(survey, worst)),
         *text = format_text(" Kernels set the pace: the host waits for them %.0f%% of the time, longest for %s.",
                             100 * share, name);
    free(name);
    return text;
}
