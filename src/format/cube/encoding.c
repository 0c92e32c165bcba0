#include "format/cube/encoding.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

enum { MOST_PARTS = 1024 };

static const struct {
    const char *names[4];
    struct encoding encoding;
} fixed_types[] = {
    {{"DOUBLE", "FLOAT"}, {VALUE_DOUBLE, 8, 0, 8}},
    {{"MINDOUBLE"}, {VALUE_MINIMUM, 8, 0, 8}},
    {{"MAXDOUBLE"}, {VALUE_MAXIMUM, 8, 0, 8}},
    {{"UINT64", "UNSIGNED INTEGER"}, {VALUE_UINT64, 8, 0, 8}},
    {{"UINT32", "UNSIGNED INT"}, {VALUE_UINT64, 4, 0, 4}},
    {{"UINT16", "UNSIGNED SHORT INT"}, {VALUE_UINT64, 2, 0, 2}},
    {{"UINT8", "CHAR"}, {VALUE_UINT64, 1, 0, 1}},
    {{"INT64", "INTEGER", "SIGNED INTEGER"}, {VALUE_INT64, 8, 0, 8}},
    {{"INT32", "INT", "SIGNED INT"}, {VALUE_INT64, 4, 0, 4}},
    {{"INT16", "SHORT INT", "SIGNED SHORT INT"}, {VALUE_INT64, 2, 0, 2}},
    {{"INT8"}, {VALUE_INT64, 1, 0, 1}},
    {{"TAU_ATOMIC"}, {VALUE_DOUBLE, sizeof(struct tuple), offsetof(struct tuple, sum), 8, FORM_TUPLE}},
    {{"RATE"}, {.stride = 16, .form = FORM_RATE}},
    {{"COMPLEX"}, {.stride = 16, .form = FORM_COMPLEX}},
    {{"SCALE_FUNC"}, {.stride = sizeof(struct scaling_function), .form = FORM_SCALING_FUNCTION}},
};

/* Such as NDOUBLES(10). */
static const struct {
    const char *prefix;
    enum value_form form;
    size_t head_size;
} sized_types[] = {{"NDOUBLES(", FORM_VECTOR}, {"HISTOGRAM(", FORM_HISTOGRAM, sizeof(struct histogram)}};

struct encoding encoding_of(const char *dtype)
{
    for (size_t i = 0; i < COUNT_OF(fixed_types); i++)
        for (const char *const *name = fixed_types[i].names; *name; name++)
            if (strcmp(*name, dtype) == 0)
                return fixed_types[i].encoding;
    for (size_t i = 0; i < COUNT_OF(sized_types); i++) {
        const char *prefix = sized_types[i].prefix;
        unsigned long count = starts_with(dtype, prefix) ? strtoul(dtype + strlen(prefix), NULL, 10) : 0;
        if (count >= 1 && count <= MOST_PARTS)
            return (struct encoding){.stride = (uint16_t)(sized_types[i].head_size + count * sizeof(double)),
                                     .form = sized_types[i].form};
    }
    return (struct encoding){0};
}

char *encoding_name(struct encoding encoding)
{
    for (size_t i = 0; i < COUNT_OF(fixed_types); i++)
        if (is_same_encoding(fixed_types[i].encoding, encoding))
            return copy_text(*fixed_types[i].names);
    for (size_t i = 0; i < COUNT_OF(sized_types); i++)
        if (sized_types[i].form == encoding.form)
            return format_text("%s%zu)", sized_types[i].prefix,
                               (encoding.stride - sized_types[i].head_size) / sizeof(double));
    return copy_text("UNKNOWN");
}

struct encoding tuple_count_encoding(struct encoding encoding)
{
    return (struct encoding){VALUE_UINT64, encoding.form == FORM_TUPLE ? encoding.stride : 0, 0, sizeof(uint32_t)};
}

void decode_row(struct encoding encoding, bool is_swapped, const uint8_t *bytes, size_t count, union value *row)
{
    if (encoding.size == 0)
        return;
    if (encoding.stride == sizeof *row && !is_swapped) {
        memcpy(row, bytes, count * sizeof *row);
        return;
    }
    bool is_big_endian = is_swapped != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    unsigned unused_bits = 64 - 8 * encoding.size;
    for (bytes += encoding.offset; count > 0; count--, bytes += encoding.stride, row++) {
        uint64_t bits = 0;
        for (size_t i = 0; i < encoding.size; i++)
            bits = bits << 8 | bytes[is_big_endian ? i : encoding.size - 1 - i];
        row->count = encoding.type == VALUE_INT64 ? (uint64_t)((int64_t)(bits << unused_bits) >> unused_bits) : bits;
    }
}

/* Of the number that begins at the offset in a value. */
static size_t size_of_part(struct encoding encoding, size_t offset)
{
    if (encoding.form == FORM_NUMBER)
        return encoding.stride;
    if (encoding.form != FORM_SCALING_FUNCTION)
        return encoding.form == FORM_TUPLE && offset == 0 ? sizeof(uint32_t) : sizeof(double);
    bool begins_term = offset % sizeof(struct scaling_term) == offsetof(struct scaling_function, terms);
    return begins_term ? sizeof(double) : sizeof(uint32_t);
}

void swap_row(struct encoding encoding, uint8_t *bytes, size_t count)
{
    for (; count > 0; count--, bytes += encoding.stride) {
        for (size_t offset = 0, size; offset < encoding.stride; offset += size) {
            uint8_t part[sizeof(double)];
            size = size_of_part(encoding, offset);
            memcpy(part, bytes + offset, size);
            for (size_t i = 0; i < size; i++)
                bytes[offset + i] = part[size - 1 - i];
        }
    }
}
