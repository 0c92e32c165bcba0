/* partitur export. */
#include "report/export/export.h"

#include <string.h>

#include "base/containers.h"
#include "base/files.h"
#include "base/patterns.h"
#include "cli/commands.h"
#include "cli/cube/common.h"
#include "cli/destination.h"
#include "cli/report/sources.h"

static const char usage[] =
    "Usage: partitur export --format FORMAT [OPTIONS] PATH\n"
    "\n"
    "Writes an experiment directory, a .cubex file or an .otf2 trace in another tool's format.\n"
    "\n"
    "  -f, --format perfetto  a trace with its messages, or a profile as a flame chart, for ui.perfetto.dev\n"
    "               folded    a line for each call stack, for flame graphs\n"
    "               csv       a line for each call path\n"
    "               json      the metrics, locations and call paths\n"
    "  -m, --metric NAMES     with commas between (default: time; for csv and json, all with values)\n"
    "  -l, --by-location      give each thread's values instead of their total\n"
    "  -o, --output FILE      write there instead of to standard output\n";

static const struct format {
    const char *name;
    void (*write)(struct export *export);
    bool is_table;
} formats[] = {{"perfetto", export_flame_chart},
               {"folded", export_folded_stacks},
               {"csv", export_csv, true},
               {"json", export_json, true}};

struct request {
    const struct format *format;
    const char **metrics; /* growable array */
    const char *output;
    struct export export;
};

static bool take_option(void *context, int letter, char *value, struct error *error)
{
    struct request *request = context;
    request->export.is_by_location |= letter == 'l';
    if (letter == 'm')
        split_list(value, &request->metrics);
    if (letter == 'o')
        request->output = value;
    if (letter != 'f')
        return true;
    for (request->format = formats; request->format < formats + COUNT_OF(formats); request->format++)
        if (strcmp(value, request->format->name) == 0)
            return true;
    return failure(error, "there is no format '%s'; there are perfetto, folded, csv and json", value);
}

static bool choose_metrics(struct request *request, const struct profile *profile, struct error *error)
{
    uint32_t metric, **chosen = &request->export.metrics;
    for_each (name, request->metrics) {
        if (!find_metric(profile, *name, &metric, error))
            return false;
        arrput(*chosen, metric);
    }
    if (!request->metrics && request->format->is_table) {
        warn_of_opaque_metrics(profile);
        for (metric = 0; metric < arrlenu(profile->metrics); metric++)
            if (!profile->metrics[metric].is_empty)
                arrput(*chosen, metric);
    }
    if (!*chosen) {
        if (!find_default_metric(profile, &metric, error))
            return false;
        arrput(*chosen, metric);
    }
    return request->format->is_table || (arrlenu(*chosen) == 1 && is_additive(profile->metrics[**chosen].type)) ||
           failure(error, "the format %s takes one metric, and no minimum or maximum", request->format->name);
}

static bool write_profile(void *context, struct slices *slices, struct error *error)
{
    struct request *request = context;
    if (!choose_metrics(request, slices->profile, error))
        return false;
    request->export.slices = slices;
    request->format->write(&request->export);
    if (request->export.has_omitted_negatives)
        print_diagnostic("warning: the format %s cannot show the negative values; csv and json keep them",
                         request->format->name);
    return true;
}

/* A trace has a profile only once it is analysed. */
static bool write_analysed_trace(struct request *request, const char *path, struct error *error)
{
    struct sources sources = {.omits_idle_threads = true, .leaves_no_files = true};
    struct report report = {0};
    bool is_written =
        sources_open(&sources, path, &report, error) && with_cube(report.cube, write_profile, request, error);
    report_free(&report);
    sources_close(&sources);
    return is_written;
}

static bool write_input(struct request *request, const char *path, struct error *error)
{
    char *profile = find_profile(path);
    bool is_only_trace = MATCHES(path, "*.otf2") || (!profile && folder_has(path, "."));
    free(profile);
    if ((is_only_trace || folder_has(path, "traces.otf2")) && request->format->write == export_flame_chart &&
        !request->metrics)
        return export_trace(path, request->export.stream, error);
    return is_only_trace ? write_analysed_trace(request, path, error)
                         : with_profile(path, write_profile, request, error);
}

static bool run(void *context, char **operands, int operand_count, struct error *error)
{
    struct request *request = context;
    if (!request->format || operand_count != 1)
        return failure(error, "expected --format and one experiment, profile or trace; see partitur export --help");
    if (request->export.is_by_location && request->format->write == export_flame_chart)
        return failure(error, "--by-location does not go with the format perfetto");
    struct destination destination;
    if (!destination_open(&destination, request->output, error))
        return false;
    request->export.stream = destination.stream;
    return destination_close(&destination, write_input(request, *operands, error), error);
}

int export_data_command(int argc, char **argv)
{
    static const struct option options[] = {
        {"format", required_argument, NULL, 'f'}, {"metric", required_argument, NULL, 'm'},
        {"by-location", no_argument, NULL, 'l'},  {"output", required_argument, NULL, 'o'},
        {"help", no_argument, NULL, 'h'},         {0}};
    struct request request = {0};
    int status =
        run_with_syntax(&(struct command_syntax){usage, ":hf:m:lo:", options, take_option, run}, &request, argc, argv);
    arrfree(request.metrics);
    arrfree(request.export.metrics);
    return status;
}
