/* Groups the call paths that cause a loss into findings, one for each piece of code that a user would fix. */
#pragma once

#include "report/diagnosis/finding.h"

/* That work on one call path loses time at a site. */
struct link {
    uint32_t cause;
    struct site site;
    double worst_seconds;
    struct episode worst;
};

struct evidence {
    enum problem problem;
    uint32_t metric;          /* shows on which locations a path causes the loss */
    const double *seconds;    /* lost, by the path that causes it */
    const struct link *links; /* growable array */
};

/* A growable array, from the analysis of the trace. `is_wanted` is by the analysis's metric of the wait. */
struct link *links_of_waits(struct survey *survey, const bool *is_wanted);

/* Keeps the links to the sites in focus, and of each path's cost the part that those have. */
void keep_to_focus(const struct survey *survey, struct link **links, double *seconds);

void add_causes(struct survey *survey, const struct evidence *evidence, struct finding **findings);
