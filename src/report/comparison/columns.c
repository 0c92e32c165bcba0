#include "report/comparison/columns.h"

#include <math.h>
#include <string.h>

#include "base/compiler.h"
#include "report/diagnosis/phrases.h"

void print_value(FILE *stream, int width, double value, const char *unit)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P"};
    char text[64] = "";
    FILE *cell = fmemopen(text, sizeof text - 1, "w");
    if (strcmp(unit, "sec") == 0) {
        print_seconds(cell, value);
    } else {
        size_t prefix = 0;
        for (; fabs(value) >= 999.5 && prefix + 1 < COUNT_OF(prefixes); prefix++)
            value /= 1000;
        bool is_bytes = strcmp(unit, "bytes") == 0;
        fprintf(cell, "%.3g%s%s%s", value, prefix || is_bytes ? " " : "", prefixes[prefix], is_bytes ? "B" : "");
    }
    fclose(cell);
    fprintf(stream, "%*s", width, text);
}
