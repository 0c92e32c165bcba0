/* Numbers and names as fields of CSV and JSON, and call paths as text. */
#pragma once

#include <stdio.h>

#include "report/slices.h"

enum { NUMBER_SIZE = 320 }; /* holds any double in full */

/* These write no NUL, and return the end. */
char *spell_integer(char *text, int64_t number);
char *spell_value(char *text, double value, enum value_type type, int significant_digits);

void put_integer(int64_t number, FILE *stream);
void put_value(double value, enum value_type type, int significant_digits, FILE *stream);

/* Quotes a printable text where it needs it. One that a spreadsheet would evaluate gets an apostrophe first. */
void put_csv_field(const char *text, bool always_quotes, FILE *stream);

/* With its quotes; to be freed. */
char *json_literal(const char *text);
void put_json_literal(const char *text, FILE *stream);

/* A text that grows and shrinks along a walk through a tree, depth first. A zeroed one is empty. */
struct trail {
    char *text;   /* growable array, with a NUL after it */
    size_t *ends; /* growable array by depth */
};

/* Keeps the parts of the first `depth` levels, and adds one. */
const char *trail_step(struct trail *trail, size_t depth, const char *separator, const char *part);
void trail_free(struct trail *trail);
