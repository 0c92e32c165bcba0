/* Writes anchor.xml, the definitions of a CUBE4 file. */
#pragma once

#include <stdio.h>

#include "model/profile.h"

/* A metric's id in the file is its place in `metric_order`, which is depth first. */
void anchor_write(const struct profile *profile, const uint32_t *metric_order, FILE *stream);
