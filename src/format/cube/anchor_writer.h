/* Writes anchor.xml, the definitions of a CUBE4 file. */
#pragma once

#include <stdio.h>

#include "format/cube/encoding.h"

/* A metric's id in the file is its place in `metric_order`, which is depth first. `encodings` are by metric, and may
 * be NULL. */
void anchor_write(const struct profile *profile, const uint32_t *metric_order, const struct encoding *encodings,
                  FILE *stream);
