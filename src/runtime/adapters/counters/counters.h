/* Counters that are read at each enter and leave.
 *
 * What a counter has gained since the thread's last event belongs to the call path that was running. So frames keep no
 * start values, a task never counts for the one that it suspends, and a snapshot is right at any moment. */
#pragma once

#include "model/settings.h"
#include "runtime/core/metrics.h"
#include "runtime/core/observers.h"

enum { MOST_COUNTERS = 128, MOST_SETS = 32 };

struct counter {
    struct custom_metric custom; /* its type is that of the readings */
    uint64_t code, second_code;  /* the source's */
    uint32_t metric;
};

/* Counters of one source that are read together. */
struct counter_set {
    const struct counter_source *source;
    const char *setting;
    bool is_per_process; /* only the main thread reads it */
    void *context;       /* the source's */
    struct counter *counters;
    uint32_t count;
};

struct counter_source {
    /* Calls add_counter for each counter that the name stands for. */
    bool (*choose)(struct counter_set *set, const char *name, struct error *error);
    /* Starts the counters for the calling thread. The result, never NULL on success, is for the next two. */
    void *(*open)(const struct counter_set *set, struct arena *arena, struct error *error);
    /* Leaves alone the values that have no new reading. */
    void (*read)(const struct counter_set *set, void *state, union value *values);
    void (*close)(const struct counter_set *set, void *state); /* may be NULL */
};

extern const struct counter_source rusage_source, perf_source, papi_source;

/* Adds a set with those of the listed counters that are available, and warns of the others. */
void add_counter_set(struct counter_set set, const char *list, const char *separators);
bool add_counter(struct counter_set *set, struct counter counter, struct error *error);

/* An integer that grows from the start of the thread. */
struct counter growing_counter(const char *name, const char *unit, const char *description, uint8_t source);

/* Those that every thread reads come first. */
const struct counter *all_counters(uint32_t *per_thread_count);
