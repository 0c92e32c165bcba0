/* Columns of numbers for the terminal. */
#pragma once

#include <stdio.h>

enum { VALUE_WIDTH = 11 };

/* Right-aligned in `width` characters. `unit` is a metric's. */
void print_value(FILE *stream, int width, double value, const char *unit);
