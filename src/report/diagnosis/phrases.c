#include "report/diagnosis/phrases.h"

#include <math.h>
#include <string.h>

#include "base/files.h"

enum { PATH_WIDTH = 76, LISTED_RANGES = 5 };

void print_seconds(FILE *stream, double seconds)
{
    bool is_short = seconds != 0 && fabs(seconds) < 0.0995;
    double value = is_short ? 1000 * seconds : seconds;
    fprintf(stream, "%.*f %s",
            fabs(value) < 0.9995 && value != 0 ? 3
            : fabs(value) < 9.995              ? 2
                                               : fabs(value) < 99.95,
            value, is_short ? "ms" : "s");
}

/* An OpenMP region has its place in its name. That of the innermost suffices. */
static int shown_length(const json_t *names, size_t index)
{
    const char *name = json_string_value(json_array_get(names, index));
    const char *place = *name == '!' && index + 1 < json_array_size(names) ? strstr(name, " @") : NULL;
    return (int)(place ? (size_t)(place - name) : strlen(name));
}

void print_place(FILE *stream, const json_t *site, size_t first)
{
    const json_t *names = json_object_get(site, "call_path");
    size_t count = json_array_size(names), start = count, width = 0;
    while (start > first) {
        width += (size_t)shown_length(names, start - 1) + strlen(" > ");
        if (width > PATH_WIDTH && start + 2 <= count)
            break;
        start--;
    }
    fputs(start > first ? "... > " : "", stream);
    for (size_t i = start; i < count; i++)
        fprintf(stream, "%s%.*s", i > start ? " > " : "", shown_length(names, i),
                json_string_value(json_array_get(names, i)));
    const char *innermost = json_string_value(json_array_get(names, count - 1));
    if (*text_in(site, "file") && !(innermost && strstr(innermost, " @")))
        fprintf(stream, " (%s:%.0f)", base_name(text_in(site, "file")), number_in(site, "line"));
}

static bool print_ranges(FILE *stream, const char *noun, const json_t *ranges)
{
    json_int_t count = 0, unlisted = 0;
    size_t index;
    const json_t *range;
    json_array_foreach (ranges, index, range) {
        json_int_t size =
            json_integer_value(json_array_get(range, 1)) - json_integer_value(json_array_get(range, 0)) + 1;
        count += size;
        unlisted += index < LISTED_RANGES ? 0 : size;
    }
    fprintf(stream, count == 0 ? "some %ss" : count == 1 ? "%s " : "%ss ", noun);
    json_array_foreach (ranges, index, range) {
        json_int_t first = json_integer_value(json_array_get(range, 0)),
                   last = json_integer_value(json_array_get(range, 1));
        if (index < LISTED_RANGES)
            fprintf(stream, last > first ? "%s%lld-%lld" : "%s%lld", index ? ", " : "", first, last);
    }
    if (unlisted)
        fprintf(stream, " and %lld more", unlisted);
    return count != 1;
}

bool print_locations(FILE *stream, const json_t *site, bool with_ranks, bool with_threads)
{
    bool is_plural = with_threads && print_ranges(stream, "thread", json_object_get(site, "threads"));
    fputs(with_threads && with_ranks ? " of " : "", stream);
    if (with_ranks || !with_threads)
        is_plural |= print_ranges(stream, "rank", json_object_get(site, "ranks"));
    if (with_ranks && json_is_integer(json_object_get(site, "worst_rank")))
        fprintf(stream, " (most of all %.0f)", number_in(site, "worst_rank"));
    return is_plural;
}
