#include "report/comparison/disturbance.h"

#include <math.h>

enum { FEWEST_VISITS = 20 };

/* Calls were held up if they are inflated, and if one has lost a time slice of the scheduler. */
static const double spike = 2.5, time_slice = 0.001;

struct calls {
    double count, fastest_sum, longest;
};

/* `visits` has room for a row. */
static struct calls read_calls(struct survey *survey, uint32_t path, double *visits)
{
    struct calls calls = {0};
    values_get_row(&survey->values, profile_find_metric(survey->profile, "visits"), path, visits);
    const double *row = row_of(survey, profile_find_metric(survey->profile, "min_time"), path);
    for (size_t id = 0; id < survey->location_count; id++) {
        if (visits[id] > 0 && visits[id] < FEWEST_VISITS)
            return (struct calls){0};
        calls.count += visits[id];
        calls.fastest_sum += visits[id] * row[id];
    }
    row = row_of(survey, profile_find_metric(survey->profile, "max_time"), path);
    for (size_t id = 0; id < survey->location_count; id++)
        calls.longest = fmax(calls.longest, row[id]);
    return calls;
}

/* Work outside the focus tells of the machine too. */
static bool can_witness(const struct survey *survey, const bool *is_work, uint32_t path)
{
    return is_work[path] && !survey->paths[path].is_set_apart && !survey->paths[path].is_in_task_tree;
}

struct fastest_calls find_fastest_calls(struct survey *survey, const bool *is_work)
{
    const double *times = sums_of(survey, "execution")->by_path;
    double *sums = allocate(survey->path_count, sizeof *sums),
           *visits = allocate(survey->location_count, sizeof *visits);
    double work = 0;
    for (uint32_t path = 0; path < survey->path_count; path++)
        work += can_witness(survey, is_work, path) ? times[path] : 0;
    size_t witnesses = 0, held_up = 0;
    const double *with_idle_threads = sums_of(survey, "time")->by_path;
    for (uint32_t path = 0; path < survey->path_count; path++) {
        if (!can_witness(survey, is_work, path) || survey->values.first_callee[path] != NO_ID)
            continue;
        struct calls calls = read_calls(survey, path, visits);
        if (times[path] <= 0)
            continue;
        if (survey->paths[path].is_counted)
            sums[path] = calls.fastest_sum * with_idle_threads[path] / times[path];
        if (times[path] < WITNESS_SHARE * work || calls.fastest_sum < LEAST_REGULARITY * times[path])
            continue;
        double mean = times[path] / calls.count;
        witnesses++;
        held_up += times[path] > INFLATION * calls.fastest_sum && calls.longest > fmax(spike * mean, mean + time_slice);
    }
    free(visits);
    return (struct fastest_calls){sums, witnesses >= FEWEST_WITNESSES && held_up == witnesses};
}
