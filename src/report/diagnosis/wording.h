/* Describes a finding as JSON, with its sentences. */
#pragma once

#include "report/diagnosis/finding.h"

json_t *describe_finding(struct survey *survey, const struct finding *finding);
