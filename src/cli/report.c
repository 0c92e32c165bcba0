/* square: post-processes an experiment, scores it, and prints what it shows. */
#include <errno.h>
#include <getopt.h>
#include <string.h>
#include <sys/stat.h>

#include "base/containers.h"
#include "base/files.h"
#include "cli/commands.h"
#include "cli/run/archive.h"
#include "cli/score.h"
#include "report/findings.h"
#include "report/hierarchy.h"
#include "report/recovery.h"
#include "report/sanity.h"

static const char usage[] =
    "Usage: square [OPTIONS] EXPERIMENT_DIRECTORY | FILE.cubex\n"
    "\n"
    "Makes summary.cubex from profile.cubex and trace.cubex from scout.cubex, and prints the largest wait states or,\n"
    "without a trace, where the time went.\n"
    "\n"
    "  -s          also write the listing of scorep-score -r to scorep.score\n"
    "  -f FILTER   score with this filter\n"
    "  -c N        score with N hardware counters\n"
    "  -x OPTIONS  further options for scoring: -m, -s ORDER, -g\n"
    "  -F          post-process even if the results are up to date\n"
    "  -n          leave out idle threads\n"
    "  -C LEVEL    check the values: none (default), quick (time and visits) or full\n"
    "  -v          also name the files that are up to date\n"
    "  -h          show this text\n";

struct square {
    bool scores, forces, omits_idle_threads, is_verbose, wants_help;
    enum sanity_level checks;
    char **score_words; /* growable array */
    struct score_request request;
    char *directory;
    /* The last input, and its post-processed form. */
    char *input_path;
    struct cube *result;
};

static bool take_option(struct square *square, int option, char *value, struct error *error)
{
    static const char *const levels[] = {[SANITY_NONE] = "none", [SANITY_QUICK] = "quick", [SANITY_FULL] = "full"};
    switch (option) {
    case 'f':
    case 'c':
        arrput(square->score_words, option == 'f' ? "-f" : "-c");
        arrput(square->score_words, value);
        return true;
    case 'x':
        for (char *word; (word = strsep(&value, " \t"));)
            if (*word)
                arrput(square->score_words, word);
        return true;
    case 'C':
        for (square->checks = SANITY_NONE; square->checks <= SANITY_FULL; square->checks++)
            if (strcmp(value, levels[square->checks]) == 0)
                return true;
        return failure(error, "-C %s: expected none, quick or full", value);
    case ':':
        return failure(error, "the option -%c needs a value", optopt);
    case '?':
        return failure(error, "unknown option%s%.1s; see square -h", optopt ? " -" : "", &(char){(char)optopt});
    default:
        square->scores |= option == 's';
        square->forces |= option == 'F';
        square->omits_idle_threads |= option == 'n';
        square->is_verbose |= option == 'v';
        square->wants_help |= option == 'h';
        return !strchr("STAI", option) || failure(error, "-%c: multi-run experiments are not supported", option);
    }
}

static bool parse_options(struct square *square, int argc, char **argv, struct error *error)
{
    static const struct option long_options[] = {{"help", no_argument, NULL, 'h'}, {0}};
    opterr = 0;
    arrput(square->score_words, "-r");
    for (int option; (option = getopt_long(argc, argv, ":sf:c:x:FnC:vhS:T:AI", long_options, NULL)) != -1;)
        if (!take_option(square, option, optarg, error))
            return false;
    if (optind + 1 != argc)
        return failure(error, "expected one experiment directory or .cubex file; see square -h");
    square->scores |= arrlenu(square->score_words) > 1;
    arrput(square->score_words, "profile.cubex"); /* Stands in for the file, which is not known yet. */
    return score_request_parse(&square->request, square->score_words, arrlenu(square->score_words), error);
}

/* profile.cubex gives summary.cubex, scout.cubex gives trace.cubex, and x.cubex gives summary_x.cubex. To be freed. */
static char *result_path(const struct square *square)
{
    const char *name = base_name(square->input_path);
    if (strncmp(name, "scout", strlen("scout")) == 0)
        return format_text("%s/trace%s", square->directory, name + strlen("scout"));
    if (strncmp(name, "profile", strlen("profile")) == 0)
        return format_text("%s/summary%s", square->directory, name + strlen("profile"));
    return format_text("%s/summary_%s", square->directory, name);
}

/* NULL when the result must be made again. */
static struct cube *open_if_up_to_date(const struct square *square, const char *path)
{
    struct stat input, output;
    if (square->forces || stat(square->input_path, &input) != 0 || stat(path, &output) != 0)
        return NULL;
    if (output.st_mtim.tv_sec != input.st_mtim.tv_sec ? output.st_mtim.tv_sec < input.st_mtim.tv_sec
                                                      : output.st_mtim.tv_nsec < input.st_mtim.tv_nsec)
        return NULL;
    struct error error;
    struct cube *cube = cube_open(path, &error);
    if (cube && omits_idle_threads(cube_profile(cube)) == square->omits_idle_threads)
        return cube;
    cube_close(cube);
    return NULL;
}

static struct cube *make_result(const struct square *square, const char *path, struct error *error)
{
    struct cube *input = cube_open(square->input_path, error);
    if (!input || is_post_processed(cube_profile(input)))
        return input;
    for_each (metric, cube_profile(input)->metrics)
        if (metric->is_opaque)
            print_diagnostic("warning: the metric '%s' is left out, since it is a formula or not a single number",
                             metric->unique_name);
    bool written = hierarchy_write(input, path, !square->omits_idle_threads, error);
    cube_close(input);
    if (written)
        printf("Wrote %s\n", path);
    return written ? cube_open(path, error) : NULL;
}

static bool post_process(struct square *square, const char *name, struct error *error)
{
    free(square->input_path);
    cube_close(square->result);
    square->input_path = format_text("%s/%s", square->directory, name);
    char *path = result_path(square);
    square->result = open_if_up_to_date(square, path);
    if (square->result && square->is_verbose)
        printf("%s is up to date\n", path);
    if (!square->result)
        square->result = make_result(square, path, error);
    bool is_sound =
        square->result && (sanity_check(square->result, square->checks, error) || failure_in(error, "%s", path));
    free(path);
    return is_sound;
}

static bool process_directory(struct square *square, struct error *error)
{
    const char *directory = square->directory;
    if (archive_has(directory, "scalasca_run.cfg"))
        return failure(error, "%s is a multi-run experiment, which is not supported. Name the directory of one run.",
                       directory);
    if (archive_has(directory, "profile.cubex") && !post_process(square, "profile.cubex", error))
        return false;
    if (archive_has(directory, "traces.otf2") && !archive_has(directory, "scout.cubex") &&
        !archive_analyze(directory, NULL, false, error))
        return false;
    if (archive_has(directory, "scout.cubex"))
        return post_process(square, "scout.cubex", error);
    if (square->result)
        return true;
    const char *name = archive_has(directory, "trace.cubex") ? "trace.cubex" : "summary.cubex";
    return archive_has(directory, name)
               ? post_process(square, name, error)
               : failure(error, "%s holds no profile.cubex, scout.cubex or traces.otf2", directory);
}

static bool process(struct square *square, const char *path, struct error *error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return failure(error, "cannot read %s: %s", path, strerror(errno));
    char *inside = format_text("%s/.", path);
    square->directory = directory_name(S_ISDIR(status.st_mode) ? inside : path);
    free(inside);
    if (S_ISDIR(status.st_mode) || strcmp(base_name(path), "traces.otf2") == 0)
        return process_directory(square, error);
    return post_process(square, base_name(path), error);
}

static bool write_score(struct square *square, struct error *error)
{
    struct score_request *request = &square->request;
    char counters[16] = "";
    if (request->counter_count)
        snprintf(counters, sizeof counters, "_ctr%u", request->counter_count);
    bool is_sorted = request->style.order != BY_MAX_BUFFER;
    char *path = format_text("%s/scorep.score%s%s%s%s%s%s", square->directory, request->filter_path ? "_" : "",
                             request->filter_path ? base_name(request->filter_path) : "", counters,
                             is_sorted ? "_sortedby_" : "", is_sorted ? score_order_names[request->style.order] : "",
                             request->style.shows_symbols ? "_mangled" : "");
    request->profile_path = square->input_path;
    struct output_file file;
    bool written = output_open(&file, path, error);
    if (written && !score_request_run(request, file.stream, error)) {
        output_discard(&file);
        written = false;
    }
    written = written && output_commit(&file, error);
    if (written)
        printf("Wrote %s\n", path);
    free(path);
    return written;
}

int report_command(int argc, char **argv)
{
    struct square square = {0};
    struct error error;
    bool succeeded = parse_options(&square, argc, argv, &error);
    if (square.wants_help)
        succeeded = fputs(usage, stdout) >= 0;
    else
        succeeded = succeeded && recover_if_needed(argv[optind], &error) && process(&square, argv[optind], &error) &&
                    (!square.scores || write_score(&square, &error)) && findings_print(square.result, stdout, &error);
    fflush(stdout);
    if (!succeeded)
        print_diagnostic("%s", error.message);
    cube_close(square.result);
    arrfree(square.score_words);
    free(square.input_path);
    free(square.directory);
    return !succeeded;
}
