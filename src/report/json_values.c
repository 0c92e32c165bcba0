#include "report/json_values.h"

#include <math.h>
#include <stdlib.h>

#include "base/printable.h"

json_t *json_number_or_null(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    char *printable = printable_copy(text);
    json_t *result = json_string(printable);
    free(printable);
    return result;
}

json_t *json_take_text(char *text)
{
    json_t *result = json_text(text);
    free(text);
    return result;
}

void print_json(const json_t *value, FILE *stream)
{
    json_dumpf(value, stream, JSON_INDENT(2) | JSON_REAL_PRECISION(12));
    fputc('\n', stream);
}
