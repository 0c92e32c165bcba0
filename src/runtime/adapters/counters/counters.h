/* Counters that are read at each enter and leave.
 *
 * What a counter has gained since the thread's last event belongs to the call path that was running. So frames keep no
 * start values, a task never counts for the one that it suspends, and a snapshot is right at any moment. */
#pragma once

#include "machine/processor.h"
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
    bool is_per_process;                /* only the main thread reads it */
    const struct metric_plugin *plugin; /* or NULL */
    struct counter *counters;
    uint32_t first, count; /* among all counters */
};

/* A counter whose value one call gives. */
struct direct_counter {
    uint64_t (*read)(int32_t id);
    int32_t id;
    uint32_t metric;
};

struct counter_source {
    /* Calls add_counter for each counter that the name stands for. */
    bool (*choose)(struct counter_set *set, const char *name, struct error *error);
    /* Starts the counters for the calling thread. The result, never NULL on success, is for the next two. */
    void *(*open)(const struct counter_set *set, struct arena *arena, struct error *error);
    /* Leaves alone the values that have no new reading. */
    void (*read)(const struct counter_set *set, void *state, union value *values);
    void (*close)(const struct counter_set *set, void *state); /* may be NULL */
    bool keeps_vector_registers;                               /* in `read` */
    /* May be NULL. False if the set's counters are not of that kind. */
    bool (*describe_directly)(const struct counter_set *set, void *state, struct direct_counter *direct);
};

/* Counters belong to a system thread, and an OpenMP worker's location may pass from one to another. */
struct counting_thread {
    const struct recorder *recorder; /* of its last event */
    const struct counter_set *sets;
    uint32_t values_for_quick_count; /* that a node must have room for; UINT32_MAX if there is no quick way */
    uint32_t set_count, counter_count;
    int *error_number;
    /* Two quicker ways for when all counters are growing integers. */
    const struct direct_counter *direct;
    bool reads_only_kernel;
    void *states[MOST_SETS]; /* NULL for a set that could not be opened */
    union value *readings, *previous;
};

extern _Thread_local struct counting_thread *own_counting_thread __attribute__((tls_model("initial-exec")));

ALWAYS_INLINE bool is_counting_for(const struct counting_thread *thread, const struct recorder *recorder)
{
    return thread && thread->recorder == recorder && recorder->counting_thread == thread;
}

/* For the compiler's hooks: does all that observe_event would, unless it returns false. */
bool count_quickly(struct recorder *recorder);

/* Its general way, for a recorder that the thread is counting for. */
void count_any_kind(const uintptr_t *recorder);

extern const struct counter_source rusage_source, perf_source, papi_source;

/* Adds a set with those of the listed counters that are available, and warns of the others. */
void add_counter_set(struct counter_set set, const char *list, const char *separators);
bool add_counter(struct counter_set *set, struct counter counter, struct error *error);

/* An integer that grows from the start of the thread. */
struct counter growing_counter(const char *name, const char *unit, const char *description, uint8_t source);

/* Those that every thread reads come first. */
const struct counter *all_counters(uint32_t *per_thread_count);
