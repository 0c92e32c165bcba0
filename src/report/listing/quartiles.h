/* Quartiles as cube_stat gives them: by the P² method of Jain and Chlamtac, an estimate for more than five values. */
#pragma once

#include <stddef.h>

enum quartile { MINIMUM, LOWER_QUARTILE, MEDIAN, UPPER_QUARTILE, MAXIMUM, QUARTILE_COUNT };

/* Needs a value. Of fewer than five, the lower and upper quartiles are NAN. */
void estimate_quartiles(const double *values, size_t count, double heights[QUARTILE_COUNT]);
