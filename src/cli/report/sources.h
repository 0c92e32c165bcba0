/* Turns what a path holds into the post-processed cubes and the analysis of a report. */
#pragma once

#include "analysis/analysis.h"
#include "cli/launched_job.h"
#include "report/hierarchy/sanity.h"
#include "report/report.h"

struct sources {
    bool forces, omits_idle_threads;
    bool leaves_no_files; /* beside the input */
    bool keeps_analysis;  /* with its details, for findings and a timeline */
    enum sanity_level checks;

    char *directory;          /* of the input */
    char *input_path;         /* the cube that the report's was made from */
    char **written, **reused; /* growable arrays of paths */

    char *scratch; /* a temporary folder, where `directory` cannot or shall not be written to */
    struct launched_job job;
    struct analysis_options analysis_options;
};

/* Sets the report's cubes and analysis. */
bool sources_open(struct sources *sources, const char *path, struct report *report, struct error *error);

/* After the report has been freed. */
void sources_close(struct sources *sources);
