/* The values of a study by node and repetition, and what they say together. */
#pragma once

#include "report/comparison/study.h"

/* One group's values, without callees. */
struct samples {
    size_t repetitions;
    double *values; /* by node, then by repetition */
};

/* Means over the threads. A run without the metric has zeros. */
struct samples sample_means(const struct study *study, uint32_t group, const char *metric);

/* Of the study's metric, on the location with the most. */
struct samples sample_peaks(const struct study *study, uint32_t group);

/* Sets `is_disturbed` if time is studied, some run is disturbed, and most of the work has fastest calls in all runs. */
void assess_disturbance(struct study *study, uint32_t group_count);

/* In a disturbed study, regular nodes have the times of their fastest calls. Otherwise these are the means. */
struct samples sample_undisturbed(const struct study *study, uint32_t group, const char *metric);

/* The run time, as the only node. */
struct samples sample_seconds(const struct study *study, uint32_t group);

static inline double *samples_at(struct samples samples, size_t node)
{
    return samples.values + node * samples.repetitions;
}

void samples_add(struct samples to, size_t to_node, struct samples from, size_t from_node);

/* One disturbed repetition in three changes neither number by much. */
struct estimate {
    double value; /* the mean of the middle half */
    double error; /* its standard error; 0 for a single run */
};

struct estimate estimate_at(struct samples samples, size_t node);

/* Of the sums over the first `count` nodes. */
struct estimate estimate_total(struct samples samples, size_t count);

/* Whichever is closer to what most of the work does between two groups with different numbers of threads. */
enum scaling detect_scaling(const struct study *study, uint32_t first_group, uint32_t second_group);
