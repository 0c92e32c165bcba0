/* Describes a place in the run as JSON: its call path, its line in the source, and who is there. */
#pragma once

#include "report/diagnosis/finding.h"
#include "report/json_values.h"

/* `by_location` is NULL for the site's own values. */
json_t *describe_site(struct survey *survey, struct site site, const double *by_location);
