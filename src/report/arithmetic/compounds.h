/* The forms of value that have several parts. See forms.h. */
#pragma once

#include "report/arithmetic/forms.h"

struct compound_form {
    void (*clear)(void *value); /* NULL if that is all zeros */
    void (*add)(void *value, int sign, const void *other, size_t size);
    void (*scale)(void *value, double factor, size_t size);
    double (*number)(const void *value, size_t size);
    int (*print)(const void *value, size_t size, FILE *stream);
};

const struct compound_form *compound_form(enum value_form form);

extern const struct compound_form scaling_function_form;

/* "-" where there is none. */
int print_extreme(enum value_type type, double extreme, FILE *stream);

/* As the processor converts, where C leaves it open. */
uint64_t truncated(double number);
