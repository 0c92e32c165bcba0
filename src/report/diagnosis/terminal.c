/* Prints a diagnosis from its JSON, so that the two cannot differ. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "report/diagnosis/diagnosis.h"
#include "report/diagnosis/phrases.h"

/* The findings after the first few get a line or two each. */
enum { WIDTH = 118, LABEL_WIDTH = 12, FULL_FINDINGS = 3, PRINTED_STREAMS = 3, PRINTED_KERNELS = 5 };

/* A paragraph is collected, and then printed with a label and a hanging indent. */
struct paragraph {
    FILE *stream;
    char *text;
    size_t size;
};

static FILE *begin(struct paragraph *paragraph)
{
    return paragraph->stream = open_memstream(&paragraph->text, &paragraph->size);
}

static bool is_unit(const char *word)
{
    size_t length = strcspn(word, " .,;");
    return (length == 1 && *word == 's') || (length == 2 && strncmp(word, "ms", 2) == 0);
}

static void finish(struct paragraph *paragraph, const char *label, int indent, FILE *stream)
{
    fclose(paragraph->stream);
    size_t room = (size_t)(WIDTH - indent);
    for (const char *rest = paragraph->text; *rest; label = "") {
        size_t length = strlen(rest);
        const char *blank = length > room ? memrchr(rest, ' ', room + 1) ?: strchr(rest + room, ' ') : NULL;
        if (blank && is_unit(blank + 1))
            blank = memrchr(rest, ' ', (size_t)(blank - rest)) ?: blank;
        length = blank ? (size_t)(blank - rest) : length;
        fprintf(stream, "%-*s%.*s\n", indent, label, (int)length, rest);
        rest += length + (blank != NULL);
    }
    free(paragraph->text);
}

static void print_paragraph(const char *label, int indent, const char *text, FILE *stream)
{
    struct paragraph paragraph;
    fputs(text, begin(&paragraph));
    finish(&paragraph, label, indent, stream);
}

static void print_run(const json_t *diagnosis, FILE *stream)
{
    const json_t *run = json_object_get(diagnosis, "run"), *fact;
    struct paragraph paragraph;
    FILE *line = begin(&paragraph);
    double ranks = number_in(run, "ranks"), threads = number_in(run, "threads");
    print_seconds(line, number_in(run, "seconds"));
    if (*text_in(diagnosis, "focus"))
        fprintf(line, " in %s", text_in(diagnosis, "focus"));
    fprintf(line, " on %.0f %s", ranks, ranks == 1 ? "process" : "ranks");
    if (threads > ranks)
        fprintf(line, " with %.0f threads in all", threads);
    if (!*text_in(diagnosis, "focus") && number_in(run, "init_seconds") + number_in(run, "finalize_seconds") > 0) {
        fputs(", besides ", line);
        print_seconds(line, number_in(run, "init_seconds"));
        fputs(" in MPI_Init and ", line);
        print_seconds(line, number_in(run, "finalize_seconds"));
        fputs(" in MPI_Finalize", line);
    }
    finish(&paragraph, "Run", LABEL_WIDTH, stream);
    size_t index;
    line = begin(&paragraph);
    json_array_foreach (json_object_get(run, "facts"), index, fact) {
        /* A compiler's flags would take several lines. */
        const char *label = text_in(fact, "label"), *value = text_in(fact, "value");
        const char *flags = strcmp(label, "Compiler") == 0 ? strstr(value, " -") : NULL;
        fprintf(line, "%s%s: %.*s", index ? "; " : "", label, flags ? (int)(flags - value) : (int)strlen(value), value);
    }
    finish(&paragraph, "", LABEL_WIDTH, stream);
}

static void print_time(const json_t *diagnosis, FILE *stream)
{
    const json_t *time = json_object_get(diagnosis, "time"), *item;
    struct paragraph paragraph;
    FILE *line = begin(&paragraph);
    size_t index;
    json_array_foreach (json_object_get(time, "parts"), index, item)
        if (index == 0 || number_in(item, "share") >= 0.0005)
            fprintf(line, "%s%s %.1f%%", index ? ", " : "", text_in(item, "label"), 100 * number_in(item, "share"));
    if (number_in(time, "waiting") > 0)
        fprintf(line, "; %.1f%% is waiting", 100 * number_in(time, "waiting") / number_in(time, "seconds"));
    finish(&paragraph, "Time", LABEL_WIDTH, stream);
    json_array_foreach (json_object_get(diagnosis, "hot_spots"), index, item) {
        fprintf(stream, "%-*s%5.1f%%  ", LABEL_WIDTH - 1, "", 100 * number_in(item, "share"));
        print_place(stream, item, 0);
        fputc('\n', stream);
    }
}

/* Leaves out a figure that is 0 or unknown. */
static void print_figure(FILE *line, const char *before, const json_t *object, const char *key, const char *after)
{
    if (!(number_in(object, key) > 0))
        return;
    fputs(before, line);
    print_seconds(line, number_in(object, key));
    fputs(after, line);
}

static void print_device_totals(const json_t *devices, FILE *stream)
{
    struct paragraph paragraph;
    FILE *line = begin(&paragraph);
    double count = number_in(devices, "count"), streams = number_in(devices, "stream_count");
    double least = 100 * number_in(devices, "least_utilisation"), most = 100 * number_in(devices, "most_utilisation");
    fprintf(line, "%.0f device%s with %.0f stream%s", count, count == 1 ? "" : "s", streams, streams == 1 ? "" : "s");
    if (json_is_number(json_object_get(devices, "utilisation")))
        fprintf(line, ", busy %.1f%% of the run", 100 * number_in(devices, "utilisation"));
    if (most - least >= 1)
        fprintf(line, " (%.0f%% to %.0f%%)", least, most);
    print_figure(line, "; kernels ", devices, "kernel_seconds", "");
    print_figure(line, "; copies ", devices, "copy_seconds", "");
    if (number_in(devices, "copy_seconds") > 0 && json_is_number(json_object_get(devices, "overlap_seconds")))
        fprintf(line, ", %.0f%% of that beside kernels",
                100 * number_in(devices, "overlap_seconds") / number_in(devices, "copy_seconds"));
    print_figure(line, "; the host waits ", devices, "kernel_wait_seconds", " for kernels");
    print_figure(line, number_in(devices, "kernel_wait_seconds") > 0 ? " and " : "; the host waits ", devices,
                 "copy_wait_seconds", " for copies");
    print_figure(line, "; streams wait ", devices, "late_launch_seconds", " for launches");
    finish(&paragraph, "Devices", LABEL_WIDTH, stream);
}

static void print_devices(const json_t *devices, FILE *stream)
{
    print_device_totals(devices, stream);
    const json_t *streams = json_object_get(devices, "streams"), *kernels = json_object_get(devices, "kernels");
    for (size_t i = 0; i < json_array_size(streams) && i < PRINTED_STREAMS; i++) {
        const json_t *one = json_array_get(streams, i);
        double runs = number_in(one, "kernel_runs");
        fprintf(stream, "%-*s%s of rank %.0f: %.0f kernel%s", LABEL_WIDTH, i ? "" : "Streams", text_in(one, "name"),
                number_in(one, "rank"), runs, runs == 1 ? "" : "s");
        print_figure(stream, " in ", one, "kernel_seconds", "");
        print_figure(stream, ", and ", one, "copy_seconds", " of copies");
        fputc('\n', stream);
    }
    for (size_t i = 0; i < json_array_size(kernels) && i < PRINTED_KERNELS; i++) {
        const json_t *kernel = json_array_get(kernels, i);
        fprintf(stream, "%-*s%5.1f%%  ", LABEL_WIDTH - 1, i ? "" : "Kernels", 100 * number_in(kernel, "share"));
        print_place(stream, kernel, json_array_size(json_object_get(kernel, "call_path")) - 1);
        fprintf(stream, ": %.0f run%s", number_in(kernel, "visits"), number_in(kernel, "visits") == 1 ? "" : "s");
        print_figure(stream, " in ", kernel, "seconds", "");
        print_figure(stream, ", ", kernel, "critical", " on the critical path");
        fputc('\n', stream);
    }
}

/* An efficiency and the factors that follow it, as an equation. */
static void print_product(const json_t *list, size_t index, FILE *line)
{
    double depth = number_in(json_array_get(list, index), "depth");
    for (size_t i = index, count = 0; i < json_array_size(list); i++) {
        const json_t *factor = json_array_get(list, i);
        if (i > index && number_in(factor, "depth") <= depth)
            break;
        if (number_in(factor, "depth") > depth + 1)
            continue;
        const char *label = text_in(factor, "label");
        bool keeps_case = i == index || isupper((unsigned char)label[1]);
        fprintf(line, "%s%c%s %.0f%%",
                count == 0   ? ""
                : count == 1 ? " = "
                             : " x ",
                keeps_case ? *label : tolower((unsigned char)*label), label + 1, 100 * number_in(factor, "value"));
        count++;
    }
}

static void print_efficiencies(const json_t *list, FILE *stream)
{
    for (size_t i = 0; i + 1 < json_array_size(list); i++) {
        const json_t *next = json_array_get(list, i + 1);
        if (number_in(next, "depth") <= number_in(json_array_get(list, i), "depth") ||
            json_is_null(json_object_get(next, "value")))
            continue;
        struct paragraph paragraph;
        print_product(list, i, begin(&paragraph));
        finish(&paragraph, i == 0 ? "Efficiency" : "", LABEL_WIDTH, stream);
    }
}

static void print_finding(const json_t *finding, size_t index, bool with_ranks, FILE *stream)
{
    const json_t *text = json_object_get(finding, "text"), *cause = json_object_get(finding, "cause");
    char number[8];
    snprintf(number, sizeof number, "%2zu.", index % 100 + 1);
    struct paragraph paragraph;
    FILE *line = begin(&paragraph);
    fprintf(line, "%s: ", text_in(finding, "title"));
    print_seconds(line, number_in(finding, "seconds"));
    fprintf(line, " lost (%.1f%%)", 100 * number_in(finding, "share"));
    if (index >= FULL_FINDINGS) {
        fputs(json_is_null(cause) ? " in " : " to ", line);
        const json_t *site = json_is_null(cause) ? json_array_get(json_object_get(finding, "sites"), 0) : cause;
        print_place(line, site, 0);
        if (with_ranks) {
            fputs(" on ", line);
            print_locations(line, site, true, false);
        }
    }
    fputs(index <= FULL_FINDINGS ? "\n" : "", stream);
    finish(&paragraph, number, 4, stream);
    if (index >= FULL_FINDINGS)
        return;
    print_paragraph("    Where", LABEL_WIDTH, text_in(text, "what"), stream);
    print_paragraph("    Why", LABEL_WIDTH, text_in(text, "cause"), stream);
    print_paragraph("    Fix", LABEL_WIDTH, text_in(text, "advice"), stream);
    print_paragraph("    Gain", LABEL_WIDTH, text_in(text, "saving"), stream);
}

void print_diagnosis(const json_t *diagnosis, FILE *stream)
{
    print_run(diagnosis, stream);
    print_time(diagnosis, stream);
    if (json_is_object(json_object_get(diagnosis, "devices")))
        print_devices(json_object_get(diagnosis, "devices"), stream);
    print_efficiencies(json_object_get(diagnosis, "efficiencies"), stream);
    fprintf(stream, "\n%s\n", text_in(diagnosis, "verdict"));
    size_t index;
    const json_t *item;
    json_array_foreach (json_object_get(diagnosis, "findings"), index, item)
        print_finding(item, index, number_in(json_object_get(diagnosis, "run"), "ranks") > 1, stream);
    fputc('\n', stream);
    json_array_foreach (json_object_get(diagnosis, "notes"), index, item)
        print_paragraph("Note", 6, json_string_value(item), stream);
}
