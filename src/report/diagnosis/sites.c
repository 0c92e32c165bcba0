#include "report/diagnosis/sites.h"

#include <math.h>
#include <string.h>

#include "base/sorting.h"
#include "report/diagnosis/source_lines.h"
#include "report/region_names.h"

/* A deeper call path keeps its innermost regions. */
enum { LISTED_REGIONS = 64 };

/* A rank stands out with this many times the mean. */
static const double outlier = 1.4;

static json_t *describe_call_path(const struct survey *survey, uint32_t path)
{
    json_t *names = json_array();
    for (; path != NO_ID && json_array_size(names) < LISTED_REGIONS; path = caller_of(survey, path)) {
        bool is_program = caller_of(survey, path) == NO_ID && region_at(survey, path)->paradigm == PARADIGM_MEASUREMENT;
        if (!is_program || json_array_size(names) == 0)
            json_array_insert_new(names, 0, json_take_text(short_region_name(region_at(survey, path))));
    }
    return names;
}

/* The time of each rank, or of each number of a thread. */
struct tally {
    uint64_t *numbers; /* growable array, ascending: those with at least a tenth as much as the largest */
    uint32_t worst;
    bool has_outlier; /* the worst stands out among several */
};

static struct tally make_tally(const struct survey *survey, const double *by_location, bool of_ranks)
{
    const struct definitions *definitions = &survey->profile->definitions;
    struct id_map places = {0};
    uint32_t *numbers = NULL;
    double *seconds = allocate(survey->location_count, sizeof *seconds), most = 0, sum = 0;
    for (size_t id = 0; id < survey->location_count; id++) {
        const struct location *location = &definitions->locations[id];
        uint32_t number = of_ranks ? definitions->processes[survey->profile->creators[location->process]].rank
                                   : location->index_in_process;
        if (id_map_get(&places, number) == NO_ID) {
            id_map_put(&places, number, (uint32_t)arrlenu(numbers));
            arrput(numbers, number);
        }
        most = fmax(most, seconds[id_map_get(&places, number)] += by_location[id]);
    }
    struct tally tally = {0};
    for (size_t i = 0; i < arrlenu(numbers) && most > 0; i++)
        if (seconds[i] >= most / 10) {
            arrput(tally.numbers, numbers[i]);
            sum += seconds[i];
            tally.worst = seconds[i] == most ? numbers[i] : tally.worst;
        }
    tally.has_outlier = most * (double)arrlenu(tally.numbers) > outlier * sum;
    sort_numbers(tally.numbers, arrlenu(tally.numbers));
    id_map_free(&places);
    arrfree(numbers);
    free(seconds);
    return tally;
}

/* Pairs of first and last. Frees the numbers. */
static json_t *describe_ranges(uint64_t *numbers)
{
    json_t *ranges = json_array();
    for (size_t first = 0, last = 0; first < arrlenu(numbers); first = ++last) {
        while (last + 1 < arrlenu(numbers) && numbers[last + 1] == numbers[last] + 1)
            last++;
        json_array_append_new(ranges, json_pack("[II]", (json_int_t)numbers[first], (json_int_t)numbers[last]));
    }
    arrfree(numbers);
    return ranges;
}

json_t *describe_site(struct survey *survey, struct site site, const double *by_location)
{
    by_location = by_location ?: row_of(survey, site.metric, site.path);
    size_t worst = 0;
    for (size_t id = 0; id < survey->location_count; id++)
        worst = by_location[id] > by_location[worst] ? id : worst;
    struct source_line source = find_source_line(survey, site.path);
    struct tally ranks = make_tally(survey, by_location, true), threads = make_tally(survey, by_location, false);
    json_t *result = json_object();
    json_object_set_new(result, "metric",
                        json_text(site.metric == NO_ID ? NULL : survey->profile->metrics[site.metric].unique_name));
    json_object_set_new(result, "seconds", json_number_or_null(site.seconds));
    json_object_set_new(result, "call_path", describe_call_path(survey, site.path));
    json_object_set_new(result, "path", json_integer(site.path));
    json_object_set_new(result, "file", json_text(source.file));
    json_object_set_new(result, "line", source.file ? json_integer(source.line) : json_null());
    json_object_set_new(result, "ranks", describe_ranges(ranks.numbers));
    json_object_set_new(result, "worst_rank", ranks.has_outlier ? json_integer(ranks.worst) : json_null());
    json_object_set_new(result, "threads", describe_ranges(threads.numbers));
    json_object_set_new(result, "location", json_integer((json_int_t)worst));
    return result;
}
