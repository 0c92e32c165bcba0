#include "format/cube/encoding.h"

#include <string.h>

enum { TUPLE_SIZE = 36, TUPLE_SUM_OFFSET = 20 };

struct encoding encoding_of(const char *dtype)
{
    static const struct {
        const char *names[4];
        enum value_type type;
        uint8_t size;
    } plain[] = {
        {{"DOUBLE", "FLOAT"}, VALUE_DOUBLE, 8},
        {{"MINDOUBLE"}, VALUE_MINIMUM, 8},
        {{"MAXDOUBLE"}, VALUE_MAXIMUM, 8},
        {{"UINT64", "UNSIGNED INTEGER"}, VALUE_UINT64, 8},
        {{"UINT32", "UNSIGNED INT"}, VALUE_UINT64, 4},
        {{"UINT16", "UNSIGNED SHORT INT"}, VALUE_UINT64, 2},
        {{"UINT8", "CHAR"}, VALUE_UINT64, 1},
        {{"INT64", "INTEGER", "SIGNED INTEGER"}, VALUE_INT64, 8},
        {{"INT32", "INT", "SIGNED INT"}, VALUE_INT64, 4},
        {{"INT16", "SHORT INT", "SIGNED SHORT INT"}, VALUE_INT64, 2},
        {{"INT8"}, VALUE_INT64, 1},
    };
    for (size_t i = 0; i < COUNT_OF(plain); i++)
        for (const char *const *name = plain[i].names; *name; name++)
            if (strcmp(*name, dtype) == 0)
                return (struct encoding){plain[i].type, plain[i].size, 0, plain[i].size};
    if (strcmp(dtype, "TAU_ATOMIC") == 0)
        return (struct encoding){VALUE_DOUBLE, TUPLE_SIZE, TUPLE_SUM_OFFSET, sizeof(double)};
    return (struct encoding){0};
}

struct encoding tuple_count_encoding(struct encoding encoding)
{
    return (struct encoding){VALUE_UINT64, encoding.stride == TUPLE_SIZE ? TUPLE_SIZE : 0, 0, sizeof(uint32_t)};
}

void decode_row(struct encoding encoding, bool is_swapped, const uint8_t *bytes, size_t count, union value *row)
{
    if (encoding.stride == sizeof *row && !is_swapped) {
        memcpy(row, bytes, count * sizeof *row);
        return;
    }
    if (encoding.size == 0)
        return;
    bool is_big_endian = is_swapped != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    unsigned unused_bits = 64 - 8 * encoding.size;
    for (bytes += encoding.offset; count > 0; count--, bytes += encoding.stride, row++) {
        uint64_t bits = 0;
        for (size_t i = 0; i < encoding.size; i++)
            bits = bits << 8 | bytes[is_big_endian ? i : encoding.size - 1 - i];
        row->count = encoding.type == VALUE_INT64 ? (uint64_t)((int64_t)(bits << unused_bits) >> unused_bits) : bits;
    }
}
