#include "report/export/text.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

#include "base/containers.h"
#include "base/printable.h"

char *spell_integer(char *text, int64_t number)
{
    char digits[20], *end = digits + sizeof digits, *first = end;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do
        *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    if (number < 0)
        *text++ = '-';
    return mempcpy(text, first, (size_t)(end - first));
}

char *spell_value(char *text, double value, enum value_type type, int significant_digits)
{
    if (value == 0 || (is_integral(type) && fabs(value) < 0x1p63))
        return spell_integer(text, (int64_t)value);
    return text + (is_integral(type) ? snprintf(text, NUMBER_SIZE, "%.0f", value)
                                     : snprintf(text, NUMBER_SIZE, "%.*g", significant_digits, value));
}

void put_integer(int64_t number, FILE *stream)
{
    char text[NUMBER_SIZE];
    fwrite_unlocked(text, 1, (size_t)(spell_integer(text, number) - text), stream);
}

void put_value(double value, enum value_type type, int significant_digits, FILE *stream)
{
    char text[NUMBER_SIZE];
    fwrite_unlocked(text, 1, (size_t)(spell_value(text, value, type, significant_digits) - text), stream);
}

void put_csv_field(const char *text, bool always_quotes, FILE *stream)
{
    bool is_formula = strspn(text + strspn(text, " "), "=+-@") > 0;
    /* In many locales a spreadsheet splits at semicolons. */
    bool is_quoted = always_quotes || strpbrk(text, "\",;");
    fputs_unlocked(is_quoted ? "\"" : "", stream);
    fputs_unlocked(is_formula ? "'" : "", stream);
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
        fwrite_unlocked(text, 1, (size_t)(quote - text), stream);
        fputs_unlocked("\"\"", stream);
    }
    fputs_unlocked(text, stream);
    fputs_unlocked(is_quoted ? "\"" : "", stream);
}

char *json_literal(const char *text)
{
    char *printable = printable_copy(text);
    json_t *string = json_string(printable);
    size_t size = json_dumpb(string, NULL, 0, JSON_ENCODE_ANY);
    char *literal = allocate(size + 1, 1);
    json_dumpb(string, literal, size, JSON_ENCODE_ANY);
    json_decref(string);
    free(printable);
    return literal;
}

void put_json_literal(const char *text, FILE *stream)
{
    char *literal = json_literal(text);
    fputs_unlocked(literal, stream);
    free(literal);
}

const char *trail_step(struct trail *trail, size_t depth, const char *separator, const char *part)
{
    arrsetlen(trail->ends, depth + 1);
    size_t start = depth ? trail->ends[depth - 1] : 0;
    trail->ends[depth] = start + strlen(separator) + strlen(part);
    arrsetlen(trail->text, trail->ends[depth] + 1);
    stpcpy(stpcpy(trail->text + start, separator), part);
    return trail->text;
}

void trail_free(struct trail *trail)
{
    arrfree(trail->text);
    arrfree(trail->ends);
}
