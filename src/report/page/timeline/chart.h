/* What the parts of the timeline share. Each location that can do work has a lane. */
#pragma once

#include "analysis/context.h"
#include "analysis/details.h"
#include "base/byte_stream.h"
#include "report/hierarchy/activities.h"
#include "report/page/document.h"
#include "report/report.h"

/* A summary in bins of equal width. */
struct band {
    uint64_t from, width;
    uint32_t count;
};

struct lane {
    uint32_t number;        /* NO_ID if the location is not shown */
    struct band *bands;     /* growable array */
    struct span *close_ups; /* growable array, in order and apart: where it has full detail */
};

struct chart {
    const struct report *report;
    struct analysis *analysis;
    struct lane *lanes; /* by location */
    uint32_t lane_count;
    uint64_t event_count;
    uint8_t *activities; /* by call path of the analysis */
    struct span run;     /* times in the page count from its start */
    struct span
        phase; /* from the first moment in focus to the last; without a focus, between MPI_Init and MPI_Finalize */
    uint64_t usual_moment;    /* near the middle of the phase, and in focus */
    struct span window;       /* the part of --from and --to within the run; empty without them */
    struct band main_band;    /* the summary of what the page opens on; zeroed if there is none */
    bool has_narrow_close_up; /* one that leaves out lanes */
};

void chart_start(struct chart *chart, const struct report *report);
void chart_free(struct chart *chart);

/* Whether --from or --to was given. */
bool has_window(const struct report *report);

/* For the timeline's own id of a call path. */
bool is_in_focus(const struct report *report, const struct timeline *timeline, uint32_t path);

static inline uint64_t span_length(struct span span)
{
    return excess(span.to, span.from);
}

static inline uint64_t chart_time(const struct chart *chart, uint64_t time)
{
    return excess(time, chart->run.from);
}

/* On the scale of --from and --to. */
static inline double chart_seconds(const struct chart *chart, uint64_t time)
{
    const struct trace *trace = &chart->analysis->trace;
    return (double)(int64_t)(time - trace->start_time) / (double)trace->ticks_per_second;
}

/* An id as the page gets it, with 0 for none. */
static inline uint32_t optional_id(uint32_t id)
{
    return id + 1;
}

static inline uint32_t shown_path(const struct timeline *timeline, uint32_t path)
{
    return path == NO_ID ? 0 : optional_id(timeline->paths[path].global_id);
}

/* The time of a fork or a join is on the parallel region's own call path, but it is no computation. */
static inline bool manages_team(const struct timeline *timeline, uint32_t call)
{
    return call_kind(timeline, call) == KIND_PARALLEL;
}

static inline bool is_waiting(const struct wait *wait)
{
    return wait->metric != METRIC_NONE && wait->duration > 0;
}

/* description.c: names, call paths and lanes. Returns the size in the page. */
size_t add_description(struct document *document, const struct chart *chart);

/* plan.c: each replaces the plan before. They keep to about this many events and bins over all lanes. */
void plan_everything(struct chart *chart);
void plan_close_ups(struct chart *chart, uint64_t event_budget);
void plan_bands(struct chart *chart, uint64_t bin_budget);

/* summary.c and close_ups.c write one lane each, as web/timeline/sources.js reads it. */
typedef void lane_writer(struct byte_writer *writer, const struct chart *chart, const struct timeline *timeline);
lane_writer write_summary, write_close_ups;

/* matrix.c. Returns the size in the page. */
size_t add_matrix(struct document *document, const struct report *report);
