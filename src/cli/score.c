#include "cli/score.h"

#include <errno.h>
#include <string.h>

#include "base/files.h"
#include "base/memory.h"
#include "cli/commands.h"
#include "cli/cube/common.h"
#include "cli/options.h"
#include "format/cube/reader.h"
#include "report/recovery/recovery.h"

static const char usage[] =
    "Usage: scorep-score [OPTIONS] profile.cubex | EXPERIMENT_DIRECTORY\n"
    "\n"
    "Estimates the size of a trace from a profile.\n"
    "\n"
    "  -r         list each region\n"
    "  -f FILTER  show what the filter would remove\n"
    "  -c N       assume N hardware counters\n"
    "  -m         show mangled names\n"
    "  -s ORDER   sort by maxbuffer (default), totaltime, timepervisit, visits or name\n"
    "  -g [LIST]  write initial_scorep.filter. LIST, with commas, changes which regions it excludes:\n"
    "               bufferpercent=1   at least this share of the trace buffer\n"
    "               bufferabsolute=0  at least this many MiB of it\n"
    "               timepervisit=1    at most this many microseconds per visit\n"
    "               visits=0          at least this many visits\n"
    "               type=usr          of type usr, com or both\n"
    "  -g all     write max_scorep.filter, with every region that can be filtered\n"
    "  -h         show this text\n";

static bool parse_value(struct score_request *request, char option, const char *value, struct error *error)
{
    if (option == 'f') {
        request->filter_path = value;
        return true;
    }
    if (option == 'c')
        return parse_count(value, 0, UINT16_MAX, &request->counter_count) ||
               failure(error, "-c %s: expected a number of counters from 0 to %d", value, UINT16_MAX);
    for (request->style.order = 0; request->style.order < SCORE_ORDER_COUNT; request->style.order++)
        if (strcmp(value, score_order_names[request->style.order]) == 0)
            return true;
    return failure(error, "-s %s: expected maxbuffer, totaltime, timepervisit, visits or name", value);
}

/* The list of -g is optional, so it is told from the profile by its place. */
static bool is_limit_list(const struct score_request *request, char **words, size_t index, size_t count)
{
    return index < count && *words[index] != '-' && (request->profile_path || index + 1 < count) &&
           !strstr(words[index], ".cubex");
}

bool score_request_parse(struct score_request *request, char **words, size_t count, struct error *error)
{
    *request = (struct score_request){.limits = DEFAULT_PROPOSAL_LIMITS};
    for (size_t i = 0; i < count; i++) {
        const char *word = words[i];
        if (*word != '-') {
            if (request->profile_path)
                return failure(error, "expected one profile, but got both %s and %s", request->profile_path, word);
            request->profile_path = word;
        } else if (strcmp(word, "-h") == 0 || strcmp(word, "--help") == 0) {
            request->wants_help = true;
        } else if (strcmp(word, "-r") == 0) {
            request->style.lists_regions = true;
        } else if (strcmp(word, "-m") == 0) {
            request->style.shows_symbols = true;
        } else if (strcmp(word, "-g") == 0) {
            request->proposes_filter = true;
            if (is_limit_list(request, words, i + 1, count) &&
                !proposal_limits_parse(&request->limits, words[++i], error))
                return false;
        } else if (!word[1] || !strchr("fcs", word[1])) {
            return failure(error, "unknown option '%s'; see scorep-score --help", word);
        } else if (!word[2] && i + 1 == count) {
            return failure(error, "the option %s needs a value", word);
        } else if (!parse_value(request, word[1], word[2] ? word + 2 : words[++i], error)) {
            return false;
        }
    }
    return true;
}

/* An earlier filter may hold the user's edits. */
static bool move_aside(const char *path, struct error *error)
{
    if (!path_exists(path))
        return true;
    char *backup = numbered_path(path, 1);
    bool moved =
        rename(path, backup) == 0 || failure(error, "cannot rename %s to %s: %s", path, backup, strerror(errno));
    if (moved)
        printf("The earlier %s is now %s.\n", path, backup);
    free(backup);
    return moved;
}

static bool propose_filter(const struct score *score, const struct proposal_limits *limits, struct error *error)
{
    const char *path = limits->takes_all ? "max_scorep.filter" : "initial_scorep.filter";
    struct output_file file;
    if (!output_open(&file, path, error))
        return false;
    size_t count = proposal_write(score, limits, file.stream);
    putchar('\n');
    if (!move_aside(path, error)) {
        output_discard(&file);
        return false;
    }
    if (!output_commit(&file, error))
        return false;
    printf(
        "Wrote '%s', which excludes %zu region%s. Check the list, then measure with\n\n    SCOREP_FILTERING_FILE=%s\n",
        path, count, count == 1 ? "" : "s", path);
    return true;
}

bool score_request_run(const struct score_request *request, FILE *stream, struct error *error)
{
    struct filter *filter = NULL;
    if (request->filter_path && !(filter = filter_read(request->filter_path, error)))
        return false;
    struct cube *cube = cube_open(request->profile_path, error);
    struct score score = {0};
    bool scored =
        cube && (score_compute(&score, cube_profile(cube), cube_values(cube), filter, request->counter_count, error) ||
                 failure_in(error, "%s", request->profile_path));
    if (scored) {
        score_print(&score, request->style, stream);
        fflush(stream);
        if (filter)
            filter_report_unmatched(filter);
        scored = !request->proposes_filter || propose_filter(&score, &request->limits, error);
    }
    score_free(&score);
    cube_close(cube);
    filter_free(filter);
    return scored;
}

static bool score_given_path(struct score_request request, struct error *error)
{
    if (!recover_if_needed(request.profile_path, error))
        return false;
    char *found = find_profile(request.profile_path);
    request.profile_path = found ?: request.profile_path;
    bool is_scored = score_request_run(&request, stdout, error);
    free(found);
    return is_scored;
}

int score_command(int argc, char **argv)
{
    struct score_request request;
    struct error error;
    bool parsed = score_request_parse(&request, argv + 1, (size_t)argc - 1, &error);
    if (request.wants_help || argc == 1) {
        fputs(usage, stdout);
        return EXIT_SUCCESS;
    }
    if (parsed && (request.profile_path || failure(&error, "no profile is given; it comes after the options")) &&
        score_given_path(request, &error))
        return EXIT_SUCCESS;
    print_diagnostic("%s", error.message);
    return EXIT_FAILURE;
}
