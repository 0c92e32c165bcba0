/* How the values of a metric are stored, and their conversion to 64 bits. */
#pragma once

#include "model/profile.h"

enum value_form {
    FORM_NUMBER,
    FORM_TUPLE,
    FORM_RATE,
    FORM_COMPLEX,
    FORM_VECTOR,
    FORM_HISTOGRAM,
    FORM_SCALING_FUNCTION
};

struct encoding {
    enum value_type type;
    uint16_t stride;      /* bytes per value; 0 for an unknown type */
    uint8_t offset, size; /* of the number within a value; the size is 0 when there is no single number to take */
    enum value_form form;
};

#define REAL_ENCODING ((struct encoding){VALUE_DOUBLE, sizeof(double), 0, sizeof(double)})

/* The forms that are not just doubles. */
struct __attribute__((packed)) tuple {
    uint32_t count;
    double minimum, maximum, sum, squares;
};

struct histogram {
    double minimum, maximum, bins[];
};

/* coefficient * x^(numerator / denominator) * log(x)^logarithms */
struct __attribute__((packed)) scaling_term {
    double coefficient;
    int32_t numerator;
    uint32_t denominator;
    int32_t logarithms;
};

/* The measurements, which we do not read, follow the last term. */
struct scaling_function {
    uint32_t term_count, measurement_count;
    struct scaling_term terms[30];
    uint8_t room_for_measurements[240];
};

struct encoding encoding_of(const char *dtype);

/* Its dtype, to be freed. */
char *encoding_name(struct encoding encoding);

static inline bool is_same_encoding(struct encoding a, struct encoding b)
{
    return a.type == b.type && a.stride == b.stride && a.form == b.form;
}

/* Tuples (TAU_ATOMIC) read as their sum. This reads their count instead; it has stride 0 for other encodings. */
struct encoding tuple_count_encoding(struct encoding encoding);

void decode_row(struct encoding encoding, bool is_swapped, const uint8_t *bytes, size_t count, union value *row);

/* From the other byte order, in place. */
void swap_row(struct encoding encoding, uint8_t *bytes, size_t count);
