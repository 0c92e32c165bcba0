/* The result of partitur diff: as JSON (see docs/diff.md), and from that as text and as a page. */
#pragma once

#include <stdio.h>

#include "report/comparison/changes.h"

json_t *describe_difference(const struct comparison *comparison);
void print_difference(const json_t *difference, FILE *stream);
bool write_difference_page(const struct comparison *comparison, json_t *difference, const char *path,
                           struct error *error);
