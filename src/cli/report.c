/* partitur report, and square: prints what an experiment shows, and writes report.html. */
#include <fcntl.h>
#include <math.h>
#include <spawn.h>
#include <string.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/files.h"
#include "base/patterns.h"
#include "base/text_list.h"
#include "cli/commands.h"
#include "cli/destination.h"
#include "cli/options.h"
#include "cli/report/sources.h"
#include "cli/score.h"
#include "report/diagnosis/diagnosis.h"
#include "report/json_values.h"
#include "report/page/page.h"
#include "report/recovery/recovery.h"

static const char usage[] =
    "Usage: partitur report [OPTIONS] EXPERIMENT_DIRECTORY | FILE.cubex | TRACE.otf2\n"
    "\n"
    "Prints where the time went and what to fix, and writes report.html beside the input. Also makes summary.cubex\n"
    "from profile.cubex, and scout.cubex and trace.cubex from a trace. Called as square, it opens the page too.\n"
    "\n"
    "  -o FILE         write the page there, and nothing beside the input\n"
    "  --json          print the findings as JSON\n"
    "  --focus REGION  report on that region and its callees only\n"
    "  --from SECONDS, --to SECONDS\n"
    "                  keep full detail of this part of a large trace in the timeline\n"
    "  --no-source     put no source lines into the page\n"
    "  -s              write the listing of scorep-score -r to scorep.score, and no page\n"
    "  -f FILTER       score with this filter\n"
    "  -c N            score with N hardware counters\n"
    "  -x OPTIONS      further options for scoring: -m, -s ORDER, -g\n"
    "  -F              post-process even if the results are up to date\n"
    "  -n              leave out idle threads\n"
    "  -C LEVEL        check the values: none (default), quick (time and visits) or full\n"
    "  -v              also name the files that are up to date\n"
    "  -h, --help      show this text\n";

enum { OPTION_JSON = 256, OPTION_FOCUS, OPTION_FROM, OPTION_TO, OPTION_NO_SOURCE };

struct square {
    bool scores, prints_json, opens_page, is_verbose, wants_help;
    const char *page_path;
    char **score_words; /* growable array */
    struct score_request request;
    struct sources sources;
    struct report report;
};

static bool parse_seconds(const char *option, const char *text, double *seconds, struct error *error)
{
    return (parse_real(text, "", seconds) && *seconds >= 0) ||
           failure(error, "%s %s: expected the seconds since the start of the run", option, text);
}

static bool parse_checks(struct sources *sources, const char *text, struct error *error)
{
    static const char *const levels[] = {[SANITY_NONE] = "none", [SANITY_QUICK] = "quick", [SANITY_FULL] = "full"};
    for (sources->checks = SANITY_NONE; sources->checks <= SANITY_FULL; sources->checks++)
        if (strcmp(text, levels[sources->checks]) == 0)
            return true;
    return failure(error, "-C %s: expected none, quick or full", text);
}

static bool take_option(struct square *square, int option, char *value, struct error *error)
{
    switch (option) {
    case 'f':
    case 'c':
        arrput(square->score_words, option == 'f' ? "-f" : "-c");
        arrput(square->score_words, value);
        return true;
    case 'x':
        append_parts(&square->score_words, value, BLANKS);
        return true;
    case 'C':
        return parse_checks(&square->sources, value, error);
    case 'o':
        square->page_path = value;
        return MATCHES(value, "/dev/null") || check_page_path(value, error);
    case OPTION_FOCUS:
        square->report.focus = value;
        return true;
    case OPTION_FROM:
        return parse_seconds("--from", value, &square->report.from, error);
    case OPTION_TO:
        return parse_seconds("--to", value, &square->report.to, error);
    case 'S':
    case 'T':
    case 'A':
    case 'I':
        return failure(error, "-%c: multi-run experiments are not supported", option);
    default:
        square->scores |= option == 's';
        square->prints_json |= option == OPTION_JSON;
        square->report.with_source &= option != OPTION_NO_SOURCE;
        square->sources.forces |= option == 'F';
        square->sources.omits_idle_threads |= option == 'n';
        square->is_verbose |= option == 'v';
        square->wants_help |= option == 'h';
        return true;
    }
}

static bool parse_options(struct square *square, int argc, char **argv, struct error *error)
{
    static const struct option long_options[] = {
        {"json", no_argument, NULL, OPTION_JSON},
        {"focus", required_argument, NULL, OPTION_FOCUS},
        {"from", required_argument, NULL, OPTION_FROM},
        {"to", required_argument, NULL, OPTION_TO},
        {"no-source", no_argument, NULL, OPTION_NO_SOURCE},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    arrput(square->score_words, "-r");
    for (int option;
         (option = next_option(argc, argv, ":o:sf:c:x:FnC:vhS:T:AI", long_options, error)) != OPTIONS_END;) {
        if (option == OPTION_REFUSED || !take_option(square, option, optarg, error))
            return false;
    }
    if (optind + 1 != argc)
        return failure(error, "expected one experiment directory, .cubex or .otf2 file; see partitur report --help");
    if (square->report.to <= square->report.from)
        return failure(error, "--to must be later than --from");
    square->report.title = argv[optind];
    square->scores |= arrlenu(square->score_words) > 1;
    square->sources.leaves_no_files = square->page_path != NULL;
    arrput(square->score_words, "profile.cubex"); /* Stands in for the file, which is not known yet. */
    return score_request_parse(&square->request, square->score_words, arrlenu(square->score_words), error);
}

static bool write_score(struct square *square, struct error *error)
{
    struct score_request *request = &square->request;
    char counters[16] = "";
    if (request->counter_count)
        snprintf(counters, sizeof counters, "_ctr%u", request->counter_count);
    bool is_sorted = request->style.order != BY_MAX_BUFFER;
    char *path = format_text("%s/scorep.score%s%s%s%s%s%s", square->sources.directory, request->filter_path ? "_" : "",
                             request->filter_path ? base_name(request->filter_path) : "", counters,
                             is_sorted ? "_sortedby_" : "", is_sorted ? score_order_names[request->style.order] : "",
                             request->style.shows_symbols ? "_mangled" : "");
    request->profile_path = square->sources.input_path;
    struct output_file file;
    bool written = output_open(&file, path, error);
    if (written && !score_request_run(request, file.stream, error)) {
        output_discard(&file);
        written = false;
    }
    written = written && output_commit(&file, error);
    arrput(square->sources.written, path);
    return written;
}

static bool write_page(struct square *square, struct error *error)
{
    char *path =
        square->page_path ? copy_text(square->page_path) : format_text("%s/report.html", square->sources.directory);
    arrput(square->sources.written, path);
    if (!square->page_path && access(square->sources.directory, W_OK) != 0)
        return failure(error, "cannot write %s: %m; name another place with -o", path);
    return page_write(&square->report, path, error);
}

static void name_files(const struct square *square)
{
    FILE *stream = square->prints_json ? stderr : stdout;
    for_each (path, square->sources.reused)
        if (square->is_verbose)
            fprintf(stream, "%s is up to date\n", *path);
    char **written = square->sources.written;
    for (size_t i = 0; i < arrlenu(written); i++)
        fprintf(stream, "%s%s",
                i == 0   ? "Wrote "
                : i == 1 ? ", and beside it "
                         : ", ",
                i == 0 ? arrlast(written) : base_name(written[i - 1]));
    fputs(written ? "\n" : "", stream);
}

/* The browser outlives this command, and keeps out of its terminal. */
static void open_page(const char *path)
{
    if (!*(getenv("DISPLAY") ?: getenv("WAYLAND_DISPLAY") ?: ""))
        return;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        posix_spawn_file_actions_addopen(&actions, descriptor, "/dev/null", O_RDWR, 0);
    char *command[] = {"xdg-open", realpath(path, NULL), NULL};
    int problem = posix_spawnp(&(pid_t){0}, command[0], &actions, NULL, command, environ);
    if (problem)
        print_diagnostic("cannot run xdg-open to show the page: %s", strerror(problem));
    posix_spawn_file_actions_destroy(&actions);
    free(command[1]);
}

static bool run(struct square *square, struct error *error)
{
    struct report *report = &square->report;
    if (!recover_if_needed(report->title, error) || !sources_open(&square->sources, report->title, report, error) ||
        !report_link(report, error) || !diagnose(report, error))
        return false;
    (square->prints_json ? print_json : print_diagnosis)(report->diagnosis, stdout);
    fflush(stdout);
    if (square->scores && !write_score(square, error))
        return false;
    bool wants_page = square->page_path ? !MATCHES(square->page_path, "/dev/null") : !square->scores;
    if (wants_page && !write_page(square, error))
        return false;
    name_files(square);
    if (wants_page && square->opens_page && !square->scores && !square->prints_json)
        open_page(arrlast(square->sources.written));
    return true;
}

int report_command(int argc, char **argv)
{
    struct square square = {.sources.keeps_analysis = true,
                            .opens_page = !MATCHES(argv[0], "report"),
                            .report = {.to = INFINITY, .with_source = true}};
    struct error error;
    bool succeeded = parse_options(&square, argc, argv, &error);
    if (square.wants_help)
        succeeded = fputs(usage, stdout) >= 0;
    else
        succeeded = succeeded && run(&square, &error);
    fflush(stdout);
    if (!succeeded)
        print_diagnostic("%s", error.message);
    report_free(&square.report);
    sources_close(&square.sources);
    arrfree(square.score_words);
    return !succeeded;
}
