/* The line of the user's source that stands for a call path. */
#pragma once

#include "report/diagnosis/survey.h"

struct source_line {
    const char *file; /* NULL if unknown */
    int line;
};

/* The measured line if there is one. Else, for a region without source such as an MPI call, its line in the caller if
 * the source is at hand and shows just one, and else the line at which the function begins. */
struct source_line find_source_line(const struct survey *survey, uint32_t path);
