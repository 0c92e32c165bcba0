/* The efficiencies of the POP centre of excellence, in its multiplicative model. docs/report.md has the formulas. */
#pragma once

#include "report/diagnosis/survey.h"

/* An empty array for a serial run. `after_their_end` is the time lost by threads that end before the others. */
json_t *describe_efficiencies(struct survey *survey, double after_their_end);
