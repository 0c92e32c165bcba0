/* What the analysis keeps of one location. Times are ticks. All arrays are growable arrays.
 *
 * A call is a stretch of time in which the location may synchronise with others: most often one visit to an MPI
 * function. Calls do not overlap. Between two calls, only the sum of the time on each call path is kept. */
#pragma once

#include "analysis/metrics.h"
#include "analysis/operations.h"
#include "analysis/region_kinds.h"
#include "base/containers.h"
#include "model/call_tree.h"

#define NEVER UINT64_MAX

/* Exclusive time on one call path, since the last boundary of a call. Use slice_ticks. */
struct slice {
    uint32_t path;
    uint32_t ticks; /* from LONG_SLICE on, it counts the entries of `long_slices` instead */
};

#define LONG_SLICE 0x80000000U

struct __attribute__((packed, aligned(4))) call {
    uint64_t enter, leave;
    uint32_t slice; /* its first, which holds its own call path; all before it are earlier */
};

/* A call has at most one wait: the longest that it could be shown to have. */
struct wait {
    uint32_t call;
    uint32_t causer, causer_call; /* the location that came late, and where it arrived */
    uint8_t metric;               /* METRIC_NONE where a thread merely starts to work for the causer */
    uint8_t part_metric;          /* a child of `metric` that gets `part`, or METRIC_NONE */
    bool is_in_meeting : 1;       /* a meeting stands for this synchronisation */
    bool is_shared : 1;           /* the statistics list it together with those of the other members */
    bool is_empty_message : 1;
    bool is_cut_short : 1;  /* the causer arrived no sooner than the call ended */
    bool is_overlapped : 1; /* polling between other work, so the causer did not hold the location up */
    bool is_on_critical_path : 1;
    bool is_for_held_lock : 1;
    uint64_t duration, part; /* for polling, `part` is all the time until the causer's arrival */
    uint64_t remainder;      /* of its call, after the two had synchronised */
    union {
        uint64_t causer_remainder; /* likewise */
        uint64_t acquisition;      /* instead, if `is_for_held_lock`: the call in which the causer took it */
    };
};

/* A call in which all members of a circle synchronised. */
struct meeting {
    uint32_t call, circle;
    uint64_t remainder : 56;
    uint64_t completion_metric : 8; /* gets the remainder, unless it is METRIC_NONE */
};

struct path_traits {
    uint32_t global_id; /* NO_ID for a path that the result leaves out */
    uint8_t kind;       /* enum region_kind */
    bool is_parallel;   /* at or below a parallel region or a task */
    bool is_in_mpi;     /* at or below an MPI call */
};

/* The values of one metric by call path; the array may be shorter than the tree. */
struct value_row {
    uint32_t metric;
    double *values;
};

/* Stands for the program; a location's other paths are below it. Those of a stream are below the second. */
enum { ROOT_PATH, STREAM_PATH };

struct timeline {
    uint32_t location;
    uint32_t program, argument_count; /* the name among the trace's strings, or NO_ID */
    uint32_t init_call, finalize_call;
    uint64_t event_count, end_time;
    bool ends_early; /* events may be missing at the end */
    bool is_in_team, has_blocking_probe;
    bool has_anonymous_creation; /* it took part in making a communicator, and the trace does not say from which */
    uint64_t gap_time;           /* when recording was first switched off, or NEVER */
    uint64_t blind_time;         /* when it first started an operation whose partners are unknown, or NEVER */

    struct call_tree tree;
    struct path_traits *paths;
    struct call *calls;
    struct slice *slices;
    uint64_t *long_slices;
    struct operations operations;

    struct wait *waits;     /* in order of call, once they are settled */
    uint32_t *wait_of_call; /* until then: one more than the index, or 0 */
    struct meeting *meetings;
    uint32_t hub_count;
    uint32_t wait_hint; /* where the last search among the waits ended */

    uint8_t row_of_metric[METRIC_COUNT]; /* one more than the index, or 0 */
    double **rows;
    struct value_row *counter_rows;
    char **notes; /* on what was left out */
    uint32_t replay_note_count;
    struct stand_ins *stand_ins; /* NULL unless it waits for a device, and root causes are being found */
    struct details *details;     /* NULL unless the analysis keeps them */
};

static inline uint64_t minimum(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t maximum(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* How much `a` exceeds `b`, if at all. */
static inline uint64_t excess(uint64_t a, uint64_t b)
{
    return a > b ? a - b : 0;
}

static inline uint64_t slice_ticks(const struct timeline *timeline, const struct slice *slice)
{
    return likely(slice->ticks < LONG_SLICE) ? slice->ticks : timeline->long_slices[slice->ticks - LONG_SLICE];
}

void set_slice_ticks(struct timeline *timeline, struct slice *slice, uint64_t ticks);

static inline uint32_t call_path(const struct timeline *timeline, uint32_t call)
{
    return timeline->slices[timeline->calls[call].slice].path;
}

static inline enum region_kind call_kind(const struct timeline *timeline, uint32_t call)
{
    return timeline->paths[call_path(timeline, call)].kind;
}

/* The first slice of a call, or the end of the slices for the number of calls. */
static inline uint32_t slice_of_call(const struct timeline *timeline, uint32_t call)
{
    return call < arrlenu(timeline->calls) ? timeline->calls[call].slice : (uint32_t)arrlenu(timeline->slices);
}

/* NULL unless the call is a run of polls. */
const struct polling *polling_of_call(const struct timeline *timeline, uint32_t call);

/* Makes the array long enough for `index`, with zeros. */
double *extend_row(double **row, size_t index);

/* The values by call path, at least as far as `path`. */
double *make_row(struct timeline *timeline, enum analysis_metric metric, uint32_t path);

/* NULL if the metric has no values. */
static inline double *find_row(const struct timeline *timeline, enum analysis_metric metric)
{
    return timeline->row_of_metric[metric] ? timeline->rows[timeline->row_of_metric[metric] - 1] : NULL;
}

static inline double row_value(const double *row, uint32_t path)
{
    return path < arrlenu(row) ? row[path] : 0;
}

/* Times are added as ticks. */
static inline void add_value(struct timeline *timeline, enum analysis_metric metric, uint32_t path, double value)
{
    double *row = find_row(timeline, metric);
    if (unlikely(path >= arrlenu(row)))
        row = make_row(timeline, metric, path);
    row[path] += value;
}

void clear_values(struct timeline *timeline, enum analysis_metric metric);

/* Adds each call path's slices to `ticks`. */
void sum_slices(const struct timeline *timeline, double *ticks);

void timeline_free(struct timeline *timeline);
