/* How the values of a metric are stored, and their conversion to 64 bits. */
#pragma once

#include "model/profile.h"

struct encoding {
    enum value_type type;
    uint8_t stride;       /* bytes per value; 0 when there is no single number to take */
    uint8_t offset, size; /* of the number within a value */
};

struct encoding encoding_of(const char *dtype);

/* Tuples (TAU_ATOMIC) read as their sum. This reads their count instead; it has stride 0 for other encodings. */
struct encoding tuple_count_encoding(struct encoding encoding);

void decode_row(struct encoding encoding, bool is_swapped, const uint8_t *bytes, size_t count, union value *row);
