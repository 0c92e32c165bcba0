#include "report/recovery/live_view.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/containers.h"
#include "base/printable.h"
#include "report/recovery/positions.h"

enum { NAMES_IN_PATH = 4, POSITION_LINES = 6 };

/* Times are exclusive, and summed over a rank's threads. */
struct path_totals {
    uint32_t path;
    uint64_t visits;
    double time, most_on_a_rank;
    double on_this_rank;
};

static const struct region *region_of(const struct experiment *experiment, uint32_t path)
{
    return &experiment->profile.definitions
                .regions[variant_of(experiment, experiment->profile.tree.paths[path].region).region];
}

/* The time of tasks also stands at the places where they ran. */
static bool *find_task_paths(const struct experiment *experiment)
{
    const struct call_path *paths = experiment->profile.tree.paths;
    bool *is_task = allocate(arrlenu(paths), sizeof *is_task);
    for (uint32_t path = 0; path < arrlenu(paths); path++) {
        const struct region *region = region_of(experiment, path);
        is_task[path] = (paths[path].parent != NO_ID && is_task[paths[path].parent]) ||
                        (region->role == ROLE_ARTIFICIAL && strcmp(region->name, TASKS_REGION) == 0);
    }
    return is_task;
}

struct sums {
    struct path_totals *paths;
    double total, mpi, most_outside_mpi;
};

/* The values of one rank lie together. Returns the first of the next. */
static const struct path_values *add_rank(const struct experiment *experiment, const struct rank_piece *rank,
                                          const struct path_values *first, const bool *is_task, struct sums *sums)
{
    const struct path_values *end = first;
    uint32_t *touched = NULL;
    for (; end && end < experiment->values + arrlenu(experiment->values) &&
           end->location - rank->first_location < rank->location_count;
         end++) {
        uint32_t parent = experiment->profile.tree.paths[end->path].parent;
        if (is_task[end->path])
            continue;
        sums->paths[end->path].visits += end->values[MEASURED_VISITS].count;
        sums->paths[end->path].on_this_rank += end->values[MEASURED_TIME].real;
        arrput(touched, end->path);
        if (parent != NO_ID) {
            sums->paths[parent].on_this_rank -= end->values[MEASURED_TIME].real;
            arrput(touched, parent);
        }
    }
    double outside_mpi = 0;
    for_each (path, touched) {
        struct path_totals *totals = &sums->paths[*path];
        *(region_of(experiment, *path)->paradigm == PARADIGM_MPI ? &sums->mpi : &outside_mpi) += totals->on_this_rank;
        sums->total += totals->on_this_rank;
        totals->time += totals->on_this_rank;
        totals->most_on_a_rank = fmax(totals->most_on_a_rank, totals->on_this_rank);
        totals->on_this_rank = 0;
    }
    sums->most_outside_mpi = fmax(sums->most_outside_mpi, outside_mpi);
    arrfree(touched);
    return end;
}

static int compare_times(const void *left, const void *right)
{
    const struct path_totals *a = left, *b = right;
    return COMPARE(b->time, a->time);
}

static void print_path(const struct experiment *experiment, uint32_t path, int names_left, FILE *stream)
{
    const struct call_path *paths = experiment->profile.tree.paths;
    if (paths[path].parent != NO_ID && paths[paths[path].parent].parent != NO_ID) {
        if (names_left > 1)
            print_path(experiment, paths[path].parent, names_left - 1, stream);
        fputs(names_left > 1 ? " > " : "... > ", stream);
    }
    char *name = printable_copy(region_of(experiment, path)->name);
    fputs(name, stream);
    free(name);
}

static double percent(double part, double whole)
{
    return whole > 0 ? 100 * part / whole : 0;
}

static void print_profile(const struct merged_pieces *merged, size_t path_count, FILE *stream)
{
    const struct experiment *experiment = &merged->experiment;
    size_t count = arrlenu(experiment->profile.tree.paths);
    struct sums sums = {allocate(count, sizeof *sums.paths)};
    for (uint32_t path = 0; path < count; path++)
        sums.paths[path].path = path;
    bool *is_task = find_task_paths(experiment);
    const struct path_values *next = experiment->values;
    for_each (rank, merged->ranks)
        next = add_rank(experiment, rank, next, is_task, &sums);

    double ranks = merged->present_count;
    fprintf(
        stream,
        "MPI share: %.1f%%\nImbalance: %.1f%% (how far the average rank's time outside MPI is below the busiest's)\n",
        percent(sums.mpi, sums.total),
        fmax(0, percent(sums.most_outside_mpi - (sums.total - sums.mpi) / ranks, sums.most_outside_mpi)));
    fprintf(stream, "\n%7s %10s %10s %13s  call path\n", "time[%]", "mean[s]", "max[s]", "visits");
    qsort(sums.paths, count, sizeof *sums.paths, compare_times);
    for (const struct path_totals *totals = sums.paths; totals < sums.paths + (count < path_count ? count : path_count);
         totals++) {
        fprintf(stream, "%7.1f %10.3f %10.3f %13" PRIu64 "  ", fmax(0, percent(totals->time, sums.total)),
                fmax(0, totals->time / ranks), totals->most_on_a_rank, totals->visits);
        print_path(experiment, totals->path, NAMES_IN_PATH, stream);
        fputc('\n', stream);
    }
    free(is_task);
    free(sums.paths);
}

void print_live_view(const struct merged_pieces *merged, size_t path_count, FILE *stream)
{
    char *coverage = describe_coverage(merged);
    fprintf(stream, "Checkpoints of %s\n", coverage);
    free(coverage);
    if (merged->first->has_profile)
        print_profile(merged, path_count, stream);
    else
        fputs("The run records no profile.\n", stream);
    print_positions(merged, POSITION_LINES, stream);
}
