#include "report/arithmetic/forms.h"

#include <ctype.h>
#include <float.h>
#include <string.h>

#include "report/arithmetic/compounds.h"
#include "report/export/text.h"

static uint64_t load_integer(struct encoding encoding, const void *value)
{
    union value integer;
    decode_row(encoding, false, value, 1, &integer);
    return integer.count;
}

static void store_integer(struct encoding encoding, void *value, uint64_t integer)
{
    size_t skipped = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? sizeof integer - encoding.size : 0;
    memcpy(value, (const uint8_t *)&integer + skipped, encoding.size);
}

void form_clear(struct encoding encoding, void *values, size_t count)
{
    memset(values, 0, count * encoding.stride);
    if (encoding.form != FORM_NUMBER) {
        const struct compound_form *form = compound_form(encoding.form);
        for (size_t i = 0; i < count && form->clear; i++)
            form->clear((uint8_t *)values + i * encoding.stride);
    } else if (!is_plain(encoding)) {
        for (size_t i = 0; i < count; i++)
            ((double *)values)[i] = encoding.type == VALUE_MINIMUM ? DBL_MAX : -DBL_MAX;
    }
}

/* `step` is 0 to add all to one value, and otherwise 1. */
ALWAYS_INLINE void add_numbers(enum value_type type, union value *values, size_t step, int sign,
                               const union value *others, size_t count)
{
    if (type == VALUE_DOUBLE)
        for (size_t i = 0; i < count; i++)
            values[i * step].real += sign * others[i].real;
    else if (is_integral(type))
        for (size_t i = 0; i < count; i++)
            values[i * step].count += (uint64_t)sign * others[i].count;
    else if ((type == VALUE_MINIMUM) == (sign > 0))
        for (size_t i = 0; i < count; i++)
            values[i * step] = others[i].real < values[i * step].real ? others[i] : values[i * step];
    else
        for (size_t i = 0; i < count; i++)
            values[i * step] = others[i].real > values[i * step].real ? others[i] : values[i * step];
}

ALWAYS_INLINE void add_each(struct encoding encoding, void *values, size_t step, int sign, const void *others,
                            size_t count)
{
    if (encoding.form == FORM_NUMBER && encoding.stride == sizeof(union value)) {
        add_numbers(encoding.type, values, step, sign, others, count);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        void *value = (uint8_t *)values + i * step * encoding.stride;
        const void *other = (const uint8_t *)others + i * encoding.stride;
        if (encoding.form == FORM_NUMBER)
            store_integer(encoding, value,
                          load_integer(encoding, value) + (uint64_t)sign * load_integer(encoding, other));
        else
            compound_form(encoding.form)->add(value, sign, other, encoding.stride);
    }
}

void form_add(struct encoding encoding, void *values, int sign, const void *others, size_t count)
{
    add_each(encoding, values, 1, sign, others, count);
}

void form_add_to_total(struct encoding encoding, void *total, int sign, const void *others, size_t count)
{
    add_each(encoding, total, 0, sign, others, count);
}

double form_number(struct encoding encoding, const void *value)
{
    if (encoding.form != FORM_NUMBER)
        return compound_form(encoding.form)->number(value, encoding.stride);
    if (encoding.stride == sizeof(union value))
        return value_as_real(*(const union value *)value, encoding.type);
    if (encoding.stride == 1) /* a character, which has a sign */
        encoding.type = VALUE_INT64;
    return (double)(int64_t)load_integer(encoding, value);
}

static void set_number(struct encoding encoding, void *value, double number)
{
    if (!is_integral(encoding.type))
        *(double *)value = number;
    else if (encoding.stride == sizeof(uint64_t))
        *(uint64_t *)value = truncated(number);
    else
        store_integer(encoding, value, truncated(number));
}

bool form_convert(struct encoding given, const void *values, struct encoding wanted, void *converted, size_t count)
{
    if (is_same_encoding(given, wanted)) {
        memcpy(converted, values, count * given.stride);
        return true;
    }
    for (size_t i = 0; i < count && wanted.form == FORM_NUMBER; i++)
        set_number(wanted, (uint8_t *)converted + i * wanted.stride,
                   form_number(given, (const uint8_t *)values + i * given.stride));
    return wanted.form == FORM_NUMBER;
}

void form_scale(struct encoding encoding, void *values, size_t count, double factor)
{
    for (size_t i = 0; i < count && factor != 1; i++) {
        void *value = (uint8_t *)values + i * encoding.stride;
        if (encoding.form == FORM_NUMBER)
            set_number(encoding, value, form_number(encoding, value) * factor);
        else
            compound_form(encoding.form)->scale(value, factor, encoding.stride);
    }
}

void form_round(struct encoding encoding, void *values, size_t count)
{
    if (!is_integral(encoding.type) || encoding.stride != sizeof(union value))
        return;
    for (union value *value = values; count > 0; count--, value++)
        if (unlikely(value->count >> DBL_MANT_DIG))
            value->count = truncated(value_as_real(*value, encoding.type));
}

static char *spell_number(struct encoding encoding, const void *value, char *text)
{
    if (encoding.type == VALUE_DOUBLE)
        return spell_value(text, *(const double *)value, VALUE_DOUBLE, LISTED_DIGITS);
    uint64_t integer = load_integer(encoding, value);
    if (encoding.size == 1) { /* Cube takes it for a character */
        *text = (char)integer;
        return text + !isspace((uint8_t)integer);
    }
    if (encoding.type == VALUE_UINT64 && integer > INT64_MAX)
        return text + snprintf(text, NUMBER_SIZE, "%llu", (unsigned long long)integer);
    return spell_integer(text, (int64_t)integer);
}

size_t form_print(struct encoding encoding, const void *value, FILE *stream)
{
    if (encoding.form != FORM_NUMBER)
        return (size_t)compound_form(encoding.form)->print(value, encoding.stride, stream);
    if (!is_plain(encoding))
        return (size_t)print_extreme(encoding.type, *(const double *)value, stream);
    char text[NUMBER_SIZE];
    return fwrite_unlocked(text, 1, (size_t)(spell_number(encoding, value, text) - text), stream);
}
