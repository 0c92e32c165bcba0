/* Prints a difference from its JSON, so that the two cannot disagree. */
#include <string.h>

#include "base/compiler.h"
#include "report/comparison/columns.h"
#include "report/comparison/difference.h"
#include "report/diagnosis/phrases.h"

enum { LISTED_CHANGES = 12, TITLE_WIDTH = 10 };

static void print_side(const json_t *difference, const char *key, const char *label, FILE *stream)
{
    const json_t *side = json_object_get(difference, key), *runs = json_object_get(side, "runs");
    fprintf(stream, "%-*s%s", TITLE_WIDTH, label, json_string_value(json_array_get(runs, 0)));
    if (json_array_size(runs) > 1)
        fprintf(stream, " and %zu more", json_array_size(runs) - 1);
    fputs(": ", stream);
    print_seconds(stream, number_in(side, "seconds"));
    if (*text_in(difference, "focus"))
        fprintf(stream, " in %s", text_in(difference, "focus"));
    double ranks = number_in(side, "ranks"), threads = number_in(side, "threads");
    fprintf(stream, " on %.0f %s", ranks, ranks == 1 ? "process" : "ranks");
    if (threads > ranks)
        fprintf(stream, " with %.0f threads in all", threads);
}

static void print_runs(const json_t *difference, FILE *stream)
{
    print_side(difference, "before", "Before", stream);
    fputc('\n', stream);
    print_side(difference, "after", "After", stream);
    double before = number_in(json_object_get(difference, "before"), "seconds");
    if (before > 0)
        fprintf(stream, " (%+.1f%%)", 100 * (number_in(json_object_get(difference, "after"), "seconds") / before - 1));
    fprintf(stream, "\n%-*s%s\n", TITLE_WIDTH, "Compared", text_in(difference, "basis"));
}

static void print_heading(const char *title, const char *subject, FILE *stream)
{
    fprintf(stream, "\n%s\n%*s%*s%9s  %s\n", title, VALUE_WIDTH, "before", VALUE_WIDTH, "after", "change", subject);
}

static void print_values(const json_t *row, const char *unit, FILE *stream)
{
    print_value(stream, VALUE_WIDTH, number_in(row, "before"), unit);
    print_value(stream, VALUE_WIDTH, number_in(row, "after"), unit);
    double change = number_in(row, "change");
    if (json_is_null(json_object_get(row, "change")))
        fprintf(stream, "%9s  ", "new");
    else if (change >= 9)
        fprintf(stream, "%8.0fx  ", change + 1);
    else
        fprintf(stream, "%+8.1f%%  ", 100 * change);
}

static const char *scope_words(const char *scope)
{
    static const char *const words[][2] = {{"gone", ", no longer called"},
                                           {"slowest_thread", ", on the slowest thread"},
                                           {"region", ", and from other callers"},
                                           {"subtree", ", spread over its callees"}};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcmp(scope, words[i][0]) == 0)
            return words[i][1];
    return "";
}

static void print_changes(const json_t *difference, const char *kind, const char *title, FILE *stream)
{
    size_t index, count = 0;
    const json_t *change;
    json_array_foreach (json_object_get(difference, "changes"), index, change) {
        if (strcmp(text_in(change, "kind"), kind) != 0 || ++count > LISTED_CHANGES)
            continue;
        if (count == 1)
            print_heading(title, "call path", stream);
        print_values(change, text_in(difference, "unit"), stream);
        print_place(stream, change, 0);
        fprintf(stream, "%s\n", scope_words(text_in(change, "scope")));
    }
    if (count > LISTED_CHANGES)
        fprintf(stream, "    and %zu smaller ones, which --json and -o list\n", count - LISTED_CHANGES);
}

static void print_metrics(const json_t *difference, FILE *stream)
{
    size_t index, count = 0;
    const json_t *metric;
    json_array_foreach (json_object_get(difference, "metrics"), index, metric) {
        if (!json_is_true(json_object_get(metric, "has_changed")))
            continue;
        if (count++ == 0)
            print_heading("Whole run", "metric", stream);
        print_values(metric, text_in(metric, "unit"), stream);
        fprintf(stream, "%s (%s)\n", text_in(metric, "label"), text_in(metric, "name"));
    }
}

void print_difference(const json_t *difference, FILE *stream)
{
    bool is_time = strcmp(text_in(difference, "metric"), "time") == 0;
    print_runs(difference, stream);
    print_changes(difference, "regression", is_time ? "Slower" : "More", stream);
    print_changes(difference, "improvement", is_time ? "Faster" : "Less", stream);
    print_changes(difference, "scale", "With the scale: communication, and work that is not divided", stream);
    print_changes(difference, "unconfirmed", "Not counted: the busy machine may explain these", stream);
    if (!json_is_true(json_object_get(difference, "is_disturbed")) &&
        (json_array_size(json_object_get(difference, "changes")) > 0 ||
         json_is_true(json_object_get(difference, "has_regression"))))
        print_metrics(difference, stream);
    fprintf(stream, "\n%s\n", text_in(difference, "verdict"));
}
