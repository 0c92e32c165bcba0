/* Growth laws of the form constant + factor * p^power * log2(p)^logs, and the choice of one for some points. */
#pragma once

#include <stdio.h>

#include "base/compiler.h"

enum { FEWEST_POINTS = 5 };

struct point {
    double size, value;
    double error; /* the value's standard error; 0 if unknown */
};

struct law {
    double constant, factor;
    int numerator, denominator, logs;
    double error; /* the mean relative error in predicting each point from the others */
};

/* Takes at least FEWEST_POINTS, of different sizes from 1 up. */
struct law choose_law(const struct point *points, size_t count);

double law_at(const struct law *law, double size);

/* "0.5 + 0.01 * p^(3/2) * log2(p)"; to be freed. */
char *law_text(const struct law *law, const char *parameter);
