/* How a run was made, and what qualifies its figures. */
#pragma once

#include "report/diagnosis/survey.h"

json_t *describe_facts(const struct survey *survey);
json_t *describe_notes(struct survey *survey);
