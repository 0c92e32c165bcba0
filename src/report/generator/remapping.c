/* Writes the metric table as two recipes for cube_remap2: one for profile.cubex, one for scout.cubex.
 *
 * That tool copies each input metric into the row of the same name, and evaluates the formulas of the others. With -s
 * it fills in idle threads and computational imbalance by itself, and adds the former to `time`. */
#include <string.h>

#include "base/files.h"
#include "base/memory.h"
#include "base/patterns.h"
#include "report/generator/class_masks.h"
#include "report/hierarchy/metric_table.h"

#define OWN_TIME "(metric::time(e) - metric::omp_idle_threads(e))"

struct recipe {
    FILE *stream;
    enum input_kind kind;
};

static bool is_input(const struct recipe *recipe, const char *name)
{
    if (recipe->kind == TRACE_ANALYSIS_INPUT)
        return strcmp(name, "bytes_received") != 0;
    return MATCHES(name, "time", "visits", "bytes_sent", "bytes_received", "bytes_put", "bytes_get");
}

static bool is_sum_of_children(const struct metric_row *row)
{
    return row->formula && strcmp(row->formula, SUM_OF_CHILDREN) == 0;
}

static bool has_word(const char *formula, const char *word)
{
    const char *at = formula ? strstr(formula, word) : NULL;
    return at && (at[strlen(word)] == ' ' || at[strlen(word)] == '\0');
}

/* A formula cannot both replace an input and read it, so such a row stays the input. */
static bool reads_own_input(const struct metric_row *row)
{
    char *input = format_text("$%s", row->unique_name);
    bool reads = has_word(row->formula, input);
    free(input);
    return reads;
}

static bool is_stored(const struct metric_row *row)
{
    if (row->derivation)
        return row->derivation != DERIVE_CRITICAL_IMBALANCE;
    return !row->formula || reads_own_input(row) || (is_sum_of_children(row) && row[1].derivation);
}

static bool is_shown(const struct recipe *recipe, const struct metric_row *row);

static bool has_operand(const struct recipe *recipe, const char *word)
{
    if (*word == '$')
        return is_input(recipe, word + 1);
    for (const struct metric_row *row = metric_table; row->unique_name; row++)
        if (strcmp(row->unique_name, word) == 0 && is_shown(recipe, row))
            return true;
    return false;
}

static bool is_shown(const struct recipe *recipe, const struct metric_row *row)
{
    if (row->only_beside && !is_input(recipe, row->only_beside))
        return false;
    if (row->derivation)
        return row->derivation != DERIVE_CRITICAL_IMBALANCE || is_input(recipe, "critical_path");
    if (!row->formula)
        return is_input(recipe, row->unique_name);
    bool has_any = false;
    if (is_sum_of_children(row)) {
        for (const struct metric_row *child = row + 1; child->depth > row->depth; child = end_of_subtree(child))
            has_any |= is_shown(recipe, child);
        return has_any;
    }
    char *copy = copy_text(row->formula);
    for (char *rest = copy, *word; (word = strsep(&rest, " "));)
        has_any |= has_operand(recipe, word);
    free(copy);
    return has_any;
}

static void print_formula(const struct recipe *recipe, const char *formula)
{
    char *copy = copy_text(formula);
    for (char *rest = copy, *word; (word = strsep(&rest, " "));) {
        if (MATCHES(word, "[-+]"))
            fprintf(recipe->stream, " %s ", word);
        else if (strcmp(word, "$time") == 0)
            fputs(OWN_TIME, recipe->stream);
        else
            fprintf(recipe->stream, has_operand(recipe, word) ? "metric::%s(e)" : "0", word + (*word == '$'));
    }
    free(copy);
}

/* As find_critical_imbalance in derived.c. */
static void print_critical_imbalance(FILE *stream)
{
    fputs("<cubepl rowwise=\"false\">{\n${critical} = metric::fixed::critical_path(i);\n"
          "${work} = metric::fixed::time(i) - metric::fixed::omp_idle_threads(i) - metric::fixed::omp_management(i)"
          " - metric::fixed::omp_ordered(i)",
          stream);
    for (const struct metric_row *row = metric_table; row->unique_name; row++)
        if (row->is_wait_state && is_stored(row))
            fprintf(stream, " - metric::fixed::%s(i)", row->unique_name);
    fputs(";\n${share} = 0;\n"
          "if (${critical} > 0) { ${share} = max(0, 1 - ${work} / ${cube::#locations} / ${critical}); };\n"
          "return ${share} * metric::critical_path(e);\n}</cubepl>\n",
          stream);
}

static void print_expression(const struct recipe *recipe, const struct metric_row *row)
{
    FILE *stream = recipe->stream;
    fputs("<cubepl>", stream);
    if (row->within)
        fprintf(stream, "${class_%d}[${calculation::callpath::id}] * ", row->within);
    fputc('(', stream);
    if (is_sum_of_children(row)) {
        fputc('0', stream);
        for (const struct metric_row *child = row + 1; child->depth > row->depth; child = end_of_subtree(child))
            if (is_shown(recipe, child))
                fprintf(stream, " + metric::%s(e)", child->unique_name);
    } else {
        print_formula(recipe, row->formula);
    }
    fputs(")</cubepl>\n", stream);
}

static const struct metric_row *next_shown(const struct recipe *recipe, const struct metric_row *row)
{
    while (row->unique_name && !is_shown(recipe, row))
        row = end_of_subtree(row);
    return row;
}

/* Hides the parts of the hierarchy that mean nothing for this run. */
static void print_initialisation(const struct recipe *recipe)
{
    FILE *stream = recipe->stream;
    fputs("<cubeplinit>{\n", stream);
    print_class_masks(stream, recipe->kind);
    for (const struct metric_row *row = metric_table; row->unique_name; row = next_shown(recipe, row + 1)) {
        enum region_class needed = row->derivation == DERIVE_IDLE_THREADS ? IN_OMP : row->only_with;
        if (needed)
            fprintf(stream, "if (${has_class_%d} == 0) { cube::metric::set::%s(\"value\", \"VOID\"); };\n", needed,
                    row->unique_name);
    }
    fputs("return 0;\n}</cubeplinit>\n", stream);
}

static void print_rows(const struct recipe *recipe)
{
    FILE *stream = recipe->stream;
    const char *unit = "sec";
    bool is_initialised = false;
    for (const struct metric_row *row = metric_table, *next; row->unique_name; row = next) {
        if (row->depth == 0)
            unit = row->unit ? row->unit : "sec";
        fprintf(stream,
                "<metric%s>\n<disp_name>%s</disp_name>\n<uniq_name>%s</uniq_name>\n<dtype>%s</dtype>\n"
                "<uom>%s</uom>\n<url></url>\n<descr>%s</descr>\n",
                is_stored(row) ? "" : " type=\"PREDERIVED_EXCLUSIVE\"", row->display_name, row->unique_name,
                strcmp(unit, "sec") == 0 ? "FLOAT" : "INTEGER", unit, row->description);
        if (row->derivation == DERIVE_CRITICAL_IMBALANCE)
            print_critical_imbalance(stream);
        else if (!is_stored(row))
            print_expression(recipe, row);
        if (!is_stored(row) && !is_initialised) {
            print_initialisation(recipe);
            is_initialised = true;
        }
        next = next_shown(recipe, row + 1);
        for (int depth = row->depth; depth >= next->depth; depth--)
            fputs("</metric>\n", stream);
    }
}

static bool write_recipe(const char *path, enum input_kind kind, struct error *error)
{
    struct output_file file;
    if (!output_open(&file, path, error))
        return false;
    fputs("<doc>\n<mirrors>\n</mirrors>\n</doc>\n<metrics>\n", file.stream);
    print_rows(&(struct recipe){file.stream, kind});
    fputs("</metrics>\n", file.stream);
    return output_commit(&file, error);
}

int main(int argc, char **argv)
{
    struct error error = {"usage: generate_remapping PROFILE_RECIPE ANALYSIS_RECIPE"};
    if (argc == 3 && write_recipe(argv[1], PROFILE_INPUT, &error) &&
        write_recipe(argv[2], TRACE_ANALYSIS_INPUT, &error))
        return EXIT_SUCCESS;
    print_diagnostic("%s", error.message);
    return EXIT_FAILURE;
}
