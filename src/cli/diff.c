/* partitur diff: what became slower or faster between two runs, or two sets of runs. */
#include "cli/commands.h"
#include "cli/diff/arguments.h"
#include "report/comparison/difference.h"

static const char usage[] =
    "Usage: partitur diff [OPTIONS] BEFORE AFTER\n"
    "       partitur diff [OPTIONS] BEFORE... --vs AFTER...\n"
    "\n"
    "Prints the call paths that became slower or faster. Each run is an experiment directory, a .cubex or an .otf2\n"
    "file; several on a side are repetitions. The exit status is 0 without a regression, 2 with one, 1 on an error.\n"
    "\n"
    "  --threshold PERCENT    the least change of a call path, or of the run, that counts (default 10)\n"
    "  --min-share PERCENT    and the least share of the whole run that it must amount to (default 1)\n"
    "  -m, --metric NAME      compare this instead of time, such as visits, bytes or mpi_latesender\n"
    "  --focus REGION         compare that region and its callees only\n"
    "  --scaling strong|weak  for different numbers of ranks or threads: whether all share the same work, or each\n"
    "                         has the same (default: whichever fits)\n"
    "  --json                 print the result as JSON\n"
    "  -o FILE                also write a page with both call trees\n"
    "  -h, --help             show this text\n";

enum { EXIT_REGRESSION = 2 };
enum { OPTION_VERSUS = OPTION_OWN, OPTION_THRESHOLD, OPTION_MIN_SHARE };

struct diff {
    struct study_request request;
    struct limits limits;
    uint32_t side; /* of the next operand */
};

static bool parse_percent(const char *option, const char *text, double *fraction, struct error *error)
{
    if (!parse_real(text, "%", fraction) || *fraction < 0)
        return failure(error, "%s %s: expected a percentage, such as 5", option, text);
    *fraction /= 100;
    return true;
}

static bool take_option(void *command, int option, char *value, struct error *error)
{
    struct diff *diff = command;
    switch (option) {
    case OPTION_THRESHOLD:
        return parse_percent("--threshold", value, &diff->limits.threshold, error);
    case OPTION_MIN_SHARE:
        return parse_percent("--min-share", value, &diff->limits.min_share, error);
    case OPTION_VERSUS:
        return ++diff->side == AFTER || failure(error, "--vs can be given only once");
    default:
        arrput(diff->request.study.runs, ((struct digest){value, diff->side}));
        return true;
    }
}

static bool assign_sides(struct diff *diff, struct error *error)
{
    struct digest *runs = diff->request.study.runs;
    if (diff->side == BEFORE && arrlenu(runs) == SIDES)
        runs[AFTER].group = AFTER;
    return (runs && runs->group == BEFORE && arrlast(runs).group == AFTER) ||
           failure(error, "expected two runs, or repetitions on both sides of --vs; see partitur diff --help");
}

static bool run(struct diff *diff, bool *has_regression, struct error *error)
{
    struct study *study = &diff->request.study;
    if (!assign_sides(diff, error) || !read_runs(study, true, error))
        return false;
    study_join(study, true);
    if (!check_groups(study, error))
        return false;
    struct comparison comparison = compare_groups(study, diff->limits);
    json_t *difference = describe_difference(&comparison);
    *has_regression = json_is_true(json_object_get(difference, "has_regression"));
    print_result(&diff->request, difference, print_difference);
    const char *path = diff->request.page_path;
    bool succeeded = !path || write_difference_page(&comparison, difference, path, error);
    json_decref(difference);
    comparison_free(&comparison);
    return succeeded;
}

int diff_command(int argc, char **argv)
{
    static const struct option options[] = {{"vs", no_argument, NULL, OPTION_VERSUS},
                                            {"threshold", required_argument, NULL, OPTION_THRESHOLD},
                                            {"min-share", required_argument, NULL, OPTION_MIN_SHARE},
                                            STUDY_OPTIONS,
                                            {0}};
    struct diff diff = {.limits = {.threshold = 0.1, .min_share = 0.01}};
    struct error error;
    bool has_regression = false;
    bool succeeded = parse_study_options(&diff.request, argc, argv, options, take_option, &diff, &error);
    if (diff.request.wants_help)
        succeeded = fputs(usage, stdout) >= 0;
    else
        succeeded = succeeded && run(&diff, &has_regression, &error);
    if (!succeeded)
        print_diagnostic("%s", error.message);
    study_free(&diff.request.study);
    return !succeeded ? EXIT_FAILURE : has_regression ? EXIT_REGRESSION : EXIT_SUCCESS;
}
