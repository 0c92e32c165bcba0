/* What a diagnosis says of devices: their figures, and the findings on them. */
#pragma once

#include "model/device_names.h"
#include "report/diagnosis/finding.h"

/* Null for a run without commands on streams. */
json_t *describe_devices(struct survey *survey);

/* A sentence for the verdict, to be freed; empty unless the host waits for kernels most of the time. */
char *describe_pace(struct survey *survey);

/* The seconds for which each rank's devices together stand idle, by its place among the leaders; to be freed. */
double *idle_device_time(struct survey *survey);

void find_device_problems(struct survey *survey, struct finding **findings);

static inline bool is_copy(const struct survey *survey, uint32_t path)
{
    return survey->paths[path].is_on_device && region_at(survey, path)->role == ROLE_DATA_TRANSFER;
}

static inline bool is_gap(const struct survey *survey, uint32_t path)
{
    return survey->paths[path].is_on_device && strcmp(region_at(survey, path)->name, DEVICE_IDLE_REGION) == 0;
}

static inline bool is_kernel(const struct survey *survey, uint32_t path)
{
    return survey->paths[path].is_on_device && !is_copy(survey, path) &&
           region_at(survey, path)->role != ROLE_ARTIFICIAL;
}
