/* The distribution of each kind of wait and its worst instances, for trace.stat. */
#pragma once

#include "analysis/context.h"

struct instance {
    uint64_t duration, enter, leave;
    uint32_t path, location; /* the path is a global one */
};

/* The waits of several locations in one operation, listed under the location that waited longest. */
struct shared_instance {
    struct instance whole;
    uint64_t longest;
};

#define NO_SHARED_INSTANCE ((struct shared_instance){.whole.enter = NEVER})

static inline void add_to_shared_instance(struct shared_instance *shared, struct instance part)
{
    struct instance *whole = &shared->whole;
    whole->duration += part.duration;
    whole->enter = minimum(whole->enter, part.enter);
    whole->leave = maximum(whole->leave, part.leave);
    if (part.duration > shared->longest) {
        shared->longest = part.duration;
        whole->path = part.path;
        whole->location = part.location;
    }
}

void statistics_start(struct analysis *analysis);
void statistics_free(struct analysis *analysis);

/* Both ignore a duration of 0, and metrics that are not listed. */
void statistics_add_sample(struct worker *worker, enum analysis_metric metric, uint64_t duration);
void statistics_add_instance(struct worker *worker, enum analysis_metric metric, struct instance instance);

void statistics_forget_instances(struct analysis *analysis);

/* Collective; rank 0 writes the file. */
bool statistics_write(struct analysis *analysis, const char *path, struct error *error);
