/* What all stages of one analysis share in one process. */
#pragma once

#include "analysis/analysis.h"
#include "analysis/circles.h"
#include "analysis/omissions.h"
#include "analysis/timeline.h"

/* Regions that the analysis puts into call paths although no event enters them. */
enum artificial_region {
    ARTIFICIAL_FLUSH,
    ARTIFICIAL_OFF,
    ARTIFICIAL_THREADS,
    ARTIFICIAL_TASKS,
    ARTIFICIAL_KERNELS,
    ARTIFICIAL_UNINSTRUMENTED,
    ARTIFICIAL_UNDEFINED,
    FIRST_DEVICE_ARTIFICIAL, /* the following exist only in a trace with streams */
    ARTIFICIAL_DEVICE_IDLE = FIRST_DEVICE_ARTIFICIAL,
    ARTIFICIAL_COPY_IN,
    ARTIFICIAL_COPY_OUT,
    ARTIFICIAL_COUNT,
};

/* What one thread of the analyser may write to without a lock. */
struct worker {
    struct analysis *analysis;
    uint64_t omissions[OMISSION_COUNT];
    uint64_t violations; /* of the clock condition */
    uint64_t launch_links[LINK_COUNT];
    struct statistics *statistics;
    char padding[64]; /* keeps the next worker off this cache line */
};

struct analysis {
    const struct analysis_options *options;
    const struct transport *transport;
    struct trace trace;
    struct circles circles;
    uint8_t *region_kinds; /* growable array */
    uint32_t artificial[ARTIFICIAL_COUNT];
    bool has_streams;

    uint32_t *shares;           /* the first location of each process of the analyser, and their end */
    uint32_t first, count;      /* this process's locations */
    struct timeline *timelines; /* theirs */
    struct call_tree tree;      /* the call paths of all processes */

    struct worker *workers; /* the first is the main thread's */
    unsigned worker_count;
    struct pool *pool;
    struct mail *orderings; /* NULL unless the order of events is being collected, to correct the clocks */

    /* NULL unless details are kept. */
    struct dependencies *dependencies;
    struct blames *blames; /* by worker */
};

static inline bool is_local(const struct analysis *analysis, uint32_t location)
{
    return location - analysis->first < analysis->count;
}

static inline bool is_stream(const struct analysis *analysis, uint32_t location)
{
    return analysis->trace.definitions.locations[location].type == LOCATION_STREAM;
}

static inline bool is_thread(const struct analysis *analysis, uint32_t location)
{
    return analysis->trace.definitions.locations[location].type == LOCATION_THREAD;
}

static inline bool is_leader(const struct analysis *analysis, uint32_t location)
{
    return analysis->circles.leaders[location] == location;
}

/* For a local location only. */
static inline struct timeline *timeline_of(const struct analysis *analysis, uint32_t location)
{
    return &analysis->timelines[location - analysis->first];
}

/* Declares `timeline` as a pointer to each of this process's timelines in turn. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define for_each_timeline(timeline, analysis)                                                                     \
    for (struct timeline *timeline = (analysis)->timelines; timeline < (analysis)->timelines + (analysis)->count; \
         timeline++)

/* The same for the locations of the rank that `leader` leads. */
#define for_each_thread(thread, analysis, leader)                                                                 \
    for (struct timeline *thread = (leader); thread < (analysis)->timelines + (analysis)->count &&                \
                                             (analysis)->circles.leaders[thread->location] == (leader)->location; \
         thread++)
// NOLINTEND(bugprone-macro-parentheses)

/* The number that users know a location's process by. */
static inline uint32_t rank_of(const struct analysis *analysis, uint32_t location)
{
    return analysis->trace.definitions.locations[location].process;
}
