/* Everything that the terminal, the JSON and the page show of one experiment. */
#pragma once

#include <jansson.h>

#include "format/cube/reader.h"

struct analysis;

/* One occurrence of a finding in the trace. */
struct episode {
    uint32_t location;    /* of the analysis */
    uint64_t first, last; /* ticks */
};

struct report {
    const char *title;    /* the path that the user gave */
    struct cube *cube;    /* post-processed; from the trace's analysis if there is one */
    struct cube *summary; /* the post-processed profile, where `cube` is from a trace; else NULL */

    const char *focus; /* a region's name, or NULL */
    bool *is_in_focus; /* by call path of `cube`: at or below that region. All true without a focus */

    /* Both NULL without a trace. The analysis is finished, holds all locations, and has its thread pool. */
    struct analysis *analysis;
    uint32_t *cube_paths;     /* by call path of the analysis: the same path in `cube`, or NO_ID */
    uint32_t *cube_locations; /* likewise */
    struct episode *episodes; /* growable array: the worst of each finding that has one */
    double from, to;          /* the window for full detail, in seconds since the start; by default 0 and INFINITY */

    bool with_source;
    json_t *diagnosis; /* as docs/report.md describes it */
};

/* Fills in `is_in_focus`, `cube_paths` and `cube_locations`. */
bool report_link(struct report *report, struct error *error);

/* Closes the cubes and the analysis too. */
void report_free(struct report *report);
