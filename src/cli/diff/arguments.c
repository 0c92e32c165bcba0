#include "cli/diff/arguments.h"

#include <math.h>
#include <string.h>

#include "cli/destination.h"
#include "cli/report/sources.h"
#include "model/run_notes.h"
#include "report/json_values.h"
#include "report/recovery/recovery.h"

static bool take_shared_option(struct study_request *request, int option, const char *value, struct error *error)
{
    struct study *study = &request->study;
    switch (option) {
    case 'm':
        study->metric = value;
        return true;
    case 'o':
        request->page_path = value;
        return check_page_path(value, error);
    case OPTION_FOCUS:
        study->focus = value;
        return true;
    case OPTION_SCALING:
        study->scaling = strcmp(value, "strong") == 0 ? SCALING_STRONG
                         : strcmp(value, "weak") == 0 ? SCALING_WEAK
                                                      : SCALING_UNKNOWN;
        return study->scaling || failure(error, "--scaling %s: expected strong or weak", value);
    default:
        request->prints_json |= option == OPTION_JSON;
        request->wants_help |= option == 'h';
        return true;
    }
}

bool parse_study_options(struct study_request *request, int argc, char **argv, const struct option *options,
                         option_taker *take, void *command, struct error *error)
{
    request->study.metric = "time";
    for (int option; (option = next_option(argc, argv, "-:m:o:h", options, error)) != OPTIONS_END;) {
        if (option == OPTION_REFUSED)
            return false;
        bool is_own = option == OPTION_OPERAND || option >= OPTION_OWN;
        if (!(is_own ? take(command, option, optarg, error) : take_shared_option(request, option, optarg, error)))
            return false;
    }
    for (; optind < argc; optind++)
        if (!take(command, OPTION_OPERAND, argv[optind], error))
            return false;
    return true;
}

/* A trace that met its limit covers only a part of the run, but the profile beside it covers all. */
static bool choose_whole_run(struct report *report, struct error *error)
{
    if (!profile_find_attribute(cube_profile(report->cube), COVERS_ATTRIBUTE))
        return true;
    if (!report->summary)
        return failure(error, "the trace covers only a part of the run, and has no profile beside it");
    cube_close(report->cube);
    report->cube = report->summary;
    report->summary = NULL;
    return true;
}

static bool read_run(const struct study *study, struct digest *run, bool with_all_metrics, struct error *error)
{
    struct sources sources = {.leaves_no_files = true};
    struct report report = {.title = run->title, .focus = study->focus, .to = INFINITY};
    bool succeeded = recover_if_needed(run->title, error) && sources_open(&sources, run->title, &report, error) &&
                     ((choose_whole_run(&report, error) && report_link(&report, error) &&
                       digest_make(run, &report, study->metric, with_all_metrics, error)) ||
                      failure_in(error, "%s", run->title));
    report_free(&report);
    sources_close(&sources);
    return succeeded;
}

bool read_runs(struct study *study, bool with_all_metrics, struct error *error)
{
    for_each (run, study->runs)
        if (!read_run(study, run, with_all_metrics, error))
            return false;
    return true;
}

void print_result(const struct study_request *request, const json_t *result, void (*print)(const json_t *, FILE *))
{
    (request->prints_json ? print_json : print)(result, stdout);
    fflush(stdout);
}
