/* The sums over a report's cube that a diagnosis works with. */
#pragma once

#include "base/containers.h"
#include "report/hierarchy/region_classes.h"
#include "report/report.h"
#include "report/values.h"

struct sums {
    double *by_path;     /* without callees, counted or not */
    double *by_location; /* of the counted paths; 0 on streams */
    double total;        /* likewise */
};

struct path_facts {
    uint64_t classes;
    uint32_t depth;
    uint32_t far_caller; /* reaches any caller in a logarithmic number of steps; a root has itself */
    bool is_counted;     /* in focus, not set apart, and no task that is shown a second time */
    bool is_set_apart;   /* MPI_Init, MPI_Finalize, and the start and end of the process */
    bool is_on_device;   /* of streams only, and not counted: shares are of the threads' time */
    bool is_parallel, is_in_task_tree;
};

struct survey {
    struct report *report;
    const struct profile *profile;
    struct values values;
    size_t path_count, location_count;
    struct path_facts *paths;
    uint32_t *leaders;   /* growable array: the first thread of each rank */
    uint32_t *leader_of; /* by location: its rank's place in `leaders`; NO_ID unless it is a thread */
    uint32_t *host_of;   /* the same, but NO_ID unless it is a stream */
    size_t thread_count, stream_count;
    uint32_t *waits;   /* growable array: the metrics of wait states, which only the analysis of a trace has */
    struct sums *sums; /* by metric, and one of zeros; filled in on demand */
    double *row;
    bool has_met_non_finite; /* `row_of` has replaced such a value by 0 */
    double total_time, run_time;
    double saving_of_ideal_network; /* NAN until it has been replayed */
};

void survey_start(struct survey *survey, struct report *report);
void survey_free(struct survey *survey);

/* All zero for a metric that the cube lacks. */
const struct sums *sums_of_metric(struct survey *survey, uint32_t metric);
const struct sums *sums_of(struct survey *survey, const char *unique_name);

/* The metric's total over the counted paths that are in a class. */
double total_in_class(struct survey *survey, const char *unique_name, enum region_class region_class);

/* Valid until the next call. */
const double *row_of(struct survey *survey, uint32_t metric, uint32_t path);

/* On one location, or on all for NO_ID. */
double sum_of_mpi_waiting(struct survey *survey, uint32_t location);

uint32_t common_caller(const struct survey *survey, uint32_t a, uint32_t b);

static inline const struct region *region_at(const struct survey *survey, uint32_t path)
{
    return path_region(survey->profile, path);
}

static inline uint32_t caller_of(const struct survey *survey, uint32_t path)
{
    return survey->profile->tree.paths[path].parent;
}

static inline bool is_in_class(const struct survey *survey, uint32_t path, enum region_class region_class)
{
    return survey->paths[path].classes & CLASS_BIT(region_class);
}

static inline bool is_mpi_io(const struct survey *survey, uint32_t path)
{
    return survey->paths[path].classes &
           (CLASS_BIT(IN_MPI_INDIVIDUAL_IO) | CLASS_BIT(IN_MPI_COLLECTIVE_IO) | CLASS_BIT(IN_MPI_FILE_MANAGEMENT));
}

static inline bool has_threads(const struct survey *survey)
{
    for (size_t id = 0; id < survey->location_count; id++)
        if (survey->leader_of[id] != NO_ID && survey->leaders[survey->leader_of[id]] != id)
            return true;
    return false;
}
