/* The checks of square -C. A file's structure is checked whenever it is read. */
#pragma once

#include "format/cube/reader.h"

enum sanity_level { SANITY_NONE, SANITY_QUICK, SANITY_FULL };

/* Fails on the first time or count that is negative or not finite: of `time` and `visits`, or of all metrics. */
bool sanity_check(struct cube *cube, enum sanity_level level, struct error *error);
