/* What Cube does with values of each type. They are in a file's encoding, one after another, and aligned. */
#pragma once

#include <stdio.h>

#include "format/cube/encoding.h"

enum { LISTED_DIGITS = 6 };

/* Integers and real numbers, as opposed to extremes and compounds. */
static inline bool is_plain(struct encoding encoding)
{
    return encoding.form == FORM_NUMBER && encoding.type != VALUE_MINIMUM && encoding.type != VALUE_MAXIMUM;
}

/* To the value of a missing row, which changes no sum. */
void form_clear(struct encoding encoding, void *values, size_t count);

/* `sign` is 1 or -1. A minimum adds by taking the lesser value and subtracts by taking the greater; a maximum the other
 * way round. Integers wrap around. */
void form_add(struct encoding encoding, void *values, int sign, const void *others, size_t count);
void form_add_to_total(struct encoding encoding, void *total, int sign, const void *others, size_t count);

/* Integers are rounded towards zero. */
void form_scale(struct encoding encoding, void *values, size_t count, double factor);

/* Cube passes each integer that it has computed through a double. One just below 2^64 becomes 0. */
void form_round(struct encoding encoding, void *values, size_t count);

/* The one number that stands for a value: a tuple's mean, a rate's quotient, the sum of a histogram. */
double form_number(struct encoding encoding, const void *value);

/* False unless the encodings are the same, or the wanted one is a number. */
bool form_convert(struct encoding given, const void *values, struct encoding wanted, void *converted, size_t count);

/* Returns the length. */
size_t form_print(struct encoding encoding, const void *value, FILE *stream);
