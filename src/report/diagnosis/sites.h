/* Describes a place in the run as JSON: its call path, its line in the source, and who is there. */
#pragma once

#include "report/diagnosis/finding.h"

/* `by_location` is NULL for the site's own values. */
json_t *describe_site(struct survey *survey, struct site site, const double *by_location);

json_t *json_number_or_null(double value);

/* Takes any bytes, and NULL. */
json_t *json_text(const char *text);

/* The same, and frees the text. */
json_t *json_take_text(char *text);
