/* How a run was made, and what qualifies its figures. */
#pragma once

#include "report/diagnosis/survey.h"

json_t *describe_facts(struct survey *survey);

/* The measurement's own estimate of its cost, over the time of all threads; NAN if it made none. */
double overhead_share(struct survey *survey);

/* The part of the run that a trace has, if it met its limit. */
json_t *describe_traced_part(const struct survey *survey);

json_t *describe_notes(struct survey *survey);
