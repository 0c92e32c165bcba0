/* The efficiencies of the POP centre of excellence, in its multiplicative model. docs/report.md has the formulas. */
#pragma once

#include "report/diagnosis/survey.h"

/* An empty array for a serial run. */
json_t *describe_efficiencies(struct survey *survey);
