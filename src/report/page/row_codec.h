/* A row of values by location, as bytes. web/profile/rows.js reads them.
 *
 * A row starts with a byte that holds its width and flags. ROW_SPARSE adds a bit for each location, set where the value
 * is not zero. Then come those values: as doubles, or as a base, a step, and a number of steps for each. */
#pragma once

#include "model/profile.h"

/* The bytes for each value. The values of an even row are all alike, and follow from its total. */
enum row_width { WIDTH_EVEN = 0, WIDTH_COARSE = 1, WIDTH_FINE = 2, WIDTH_EXACT = 8, WIDTH_LEFT_OUT = 15 };

enum { ROW_SPARSE = 0x10, ROW_ROUNDED = 0x20 };

/* Zeros count only in `length`. */
struct row_summary {
    double total; /* a sum, minimum or maximum */
    double magnitude, least, most;
    uint32_t length, count;
    bool is_integral;
};

struct row_summary summarize_row(const double *row, size_t length, enum value_type type);

/* `wanted`, unless another width loses nothing and is no larger. */
enum row_width best_width(const struct row_summary *summary, enum row_width wanted);

size_t encoded_row_size(const struct row_summary *summary, enum row_width width);
bool is_rounded(const struct row_summary *summary, enum row_width width);

/* Appends to a growable array. */
void encode_row(uint8_t **output, const double *row, const struct row_summary *summary, enum row_width width);
