/* Prints models from their JSON, so that the two cannot disagree. */
#include <math.h>
#include <string.h>

#include "report/comparison/columns.h"
#include "report/diagnosis/phrases.h"
#include "report/scaling/models.h"

enum { LISTED_MODELS = 10, LISTED_SCALING = 5, TITLE_WIDTH = 10, LAW_WIDTH = 38 };
enum { PLOTTED_MODELS = 3, BAR_WIDTH = 50 };

static double size_at(const json_t *result, size_t index)
{
    return number_in(json_array_get(json_object_get(result, "sizes"), index), "size");
}

static void print_sizes(const json_t *result, FILE *stream)
{
    size_t index, fewest = SIZE_MAX, most = 0;
    const json_t *size;
    fprintf(stream, "%-*s%s = ", TITLE_WIDTH, "Runs", text_in(result, "symbol"));
    json_array_foreach (json_object_get(result, "sizes"), index, size) {
        size_t runs = json_array_size(json_object_get(size, "runs"));
        fewest = runs < fewest ? runs : fewest;
        most = runs > most ? runs : most;
        fprintf(stream, "%s%.10g", index ? ", " : "", number_in(size, "size"));
    }
    fprintf(stream, " (%s), %zu", text_in(result, "parameter"), fewest);
    if (most > fewest)
        fprintf(stream, " to %zu", most);
    fprintf(stream, " of each\n%-*s%s\n", TITLE_WIDTH, "Modelled", text_in(result, "basis"));
}

static void print_row(const json_t *result, const json_t *model, FILE *stream)
{
    const json_t *values = json_object_get(model, "values");
    const char *unit = text_in(result, "unit");
    bool fits = !json_is_null(json_object_get(model, "predicted"));
    print_value(stream, VALUE_WIDTH, json_number_value(json_array_get(values, json_array_size(values) - 1)), unit);
    if (fits)
        print_value(stream, VALUE_WIDTH, number_in(model, "predicted"), unit);
    else
        fprintf(stream, "%*s", VALUE_WIDTH, "?");
    fprintf(stream, "%7.1f%%  %-*s ", 100 * number_in(model, "error"), LAW_WIDTH, fits ? text_in(model, "law") : "");
    print_place(stream, model, 0);
    fputc('\n', stream);
}

/* Returns how many models have the verdict. */
static size_t print_table(const json_t *result, const char *verdict, const char *title, size_t limit, FILE *stream)
{
    size_t index, count = 0, last = json_array_size(json_object_get(result, "sizes")) - 1;
    const json_t *model;
    json_array_foreach (json_object_get(result, "models"), index, model) {
        if (strcmp(text_in(model, "verdict"), verdict) != 0 || ++count > limit)
            continue;
        if (count == 1) {
            char *measured = format_text("at %.7g", size_at(result, last)),
                 *target = format_text("at %.7g", number_in(result, "target"));
            fprintf(stream, "\n%s\n%*s%*s%8s  %-*s call path\n", title, VALUE_WIDTH, measured, VALUE_WIDTH, target,
                    "error", LAW_WIDTH, "law");
            free(measured);
            free(target);
        }
        print_row(result, model, stream);
    }
    if (count > limit)
        fprintf(stream, "    and %zu smaller ones, which --json and -o list\n", count - limit);
    return count;
}

static void print_plot(const json_t *result, const json_t *model, FILE *stream)
{
    const json_t *values = json_object_get(model, "values"), *value;
    size_t index;
    double most = 0;
    json_array_foreach (values, index, value)
        most = fmax(most, json_number_value(value));
    fputc('\n', stream);
    print_place(stream, model, 0);
    fputc('\n', stream);
    json_array_foreach (values, index, value) {
        fprintf(stream, "%*.10g", VALUE_WIDTH, size_at(result, index));
        print_value(stream, VALUE_WIDTH, json_number_value(value), text_in(result, "unit"));
        fputs("  |", stream);
        for (long length = lround(BAR_WIDTH * json_number_value(value) / most); length > 0; length--)
            fputc('#', stream);
        fputc('\n', stream);
    }
}

void print_models(const json_t *result, FILE *stream)
{
    print_sizes(result, stream);
    size_t problems = print_table(result, "does_not_scale", "Will not scale", LISTED_MODELS, stream);
    size_t unknown = print_table(result, "no_fit", "No law fits: too noisy, or the behaviour changes between the sizes",
                                 LISTED_SCALING, stream);
    print_table(result, "scales", "Scales", LISTED_SCALING, stream);
    size_t index, plotted = 0;
    const json_t *model;
    json_array_foreach (json_object_get(result, "models"), index, model)
        if (strcmp(text_in(model, "verdict"), "does_not_scale") == 0 && plotted++ < PLOTTED_MODELS)
            print_plot(result, model, stream);
    if (problems == 0)
        fprintf(stream, "\n%s\n", unknown ? "Undecided: some call paths follow no law." : "All call paths scale.");
}
