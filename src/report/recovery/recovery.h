/* Makes the profile and trace of a run that did not finish, from its pieces. */
#pragma once

#include <stdio.h>

#include "base/error.h"

#define PARTIAL_FILE "partial.txt"

/* Tells `stream` what the results cover and where the run was. The pieces go once everything is written, unless some
 * are damaged. Refuses while the job is running. */
bool recover_experiment(const char *directory, FILE *stream, struct error *error);

/* For tools that are given an experiment directory or a file in one: recovers it if it has pieces and no results, and
 * otherwise says if its results are partial. Writes to standard error. */
bool recover_if_needed(const char *path, struct error *error);
