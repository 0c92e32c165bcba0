/* What a post-processed profile says, for the terminal. */
#pragma once

#include <stdio.h>

#include "format/cube/reader.h"

/* How the time divides; then the largest wait states and their causes or, without a trace analysis, the call paths
 * that take the most time. */
bool findings_print(struct cube *cube, FILE *stream, struct error *error);
