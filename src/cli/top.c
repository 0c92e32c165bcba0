/* partitur top. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/files.h"
#include "base/text_list.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "format/piece/folder.h"
#include "model/dropping.h"
#include "report/recovery/live_view.h"

enum { DEFAULT_PATH_COUNT = 10, POLLS = 200, POLL_MICROSECONDS = 50000 };

static const char usage[] =
    "Usage: partitur top [OPTIONS] DIRECTORY\n"
    "\n"
    "Shows a running job's hottest call paths, MPI share and imbalance, from its checkpoints.\n"
    "\n"
    "  -f, --fresh          ask the job for new checkpoints first; done anyway if it has none yet\n"
    "  -w, --watch SECONDS  ask and show again at this interval, until the job ends\n"
    "  -n, --paths COUNT    how many call paths to show (default: 10)\n";

struct top {
    const char *directory;
    bool is_fresh, wants_help;
    unsigned interval, path_count;
};

static bool parse_options(struct top *top, int argc, char **argv, struct error *error)
{
    static const struct option options[] = {{"fresh", no_argument, NULL, 'f'},
                                            {"watch", required_argument, NULL, 'w'},
                                            {"paths", required_argument, NULL, 'n'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    for (int option; (option = next_option(argc, argv, ":fw:n:h", options, error)) != OPTIONS_END;) {
        if (option == OPTION_REFUSED)
            return false;
        if ((option == 'w' || option == 'n') &&
            !parse_count(optarg, 1, INT32_MAX, option == 'w' ? &top->interval : &top->path_count))
            return failure(error, "'%s' is not a positive whole number", optarg);
        top->is_fresh |= option == 'f' || option == 'w';
        top->wants_help |= option == 'h';
    }
    top->directory = argv[optind];
    return top->wants_help || optind + 1 == argc ||
           failure(error, "expected one experiment directory; see partitur top --help");
}

/* Counts the pieces that are not older than `since`. Both times are the file system's, whose clock may not be ours. */
static size_t count_pieces(const char *directory, struct timespec since)
{
    char **paths = list_pieces(directory);
    size_t count = 0;
    for_each (path, paths) {
        struct stat status;
        count += stat(*path, &status) == 0 && is_not_before(status.st_mtim, since);
    }
    free_texts(paths);
    return count;
}

static size_t count_ranks(const char *directory)
{
    struct merged_pieces merged;
    struct error ignored;
    size_t count = merge_piece_files(directory, &merged, &ignored) ? arrlenu(merged.ranks) : 0;
    merged_pieces_free(&merged);
    return count;
}

/* A job that does not answer in time is shown as it last was. */
static bool refresh(const char *directory, struct error *error)
{
    char *request = format_text("%s/" REQUEST_FILE, directory);
    struct stat status;
    bool has_asked = request_checkpoints(directory) && stat(request, &status) == 0;
    if (!has_asked)
        error_format(error, "cannot ask for checkpoints in %s: %s", request, strerror(errno));
    free(request);
    size_t rank_count = 0;
    for (int polls = 0; has_asked && polls < POLLS && experiment_is_in_use(directory); polls++) {
        usleep(POLL_MICROSECONDS);
        size_t answered = count_pieces(directory, status.st_mtim);
        if (answered && !rank_count)
            rank_count = count_ranks(directory);
        if (answered && answered >= rank_count)
            break;
    }
    return has_asked;
}

static bool show(const struct top *top, struct error *error)
{
    if (access(top->directory, R_OK) != 0)
        return failure(error, "cannot read %s: %s", top->directory, strerror(errno));
    bool is_running = experiment_is_in_use(top->directory),
         has_pieces = count_pieces(top->directory, (struct timespec){0});
    if (!is_running && !has_pieces)
        return failure(error, "no job is running in %s; square shows a finished one", top->directory);
    if (is_running && (top->is_fresh || !has_pieces) && !refresh(top->directory, error))
        return false;
    struct merged_pieces merged;
    bool is_shown = merge_piece_files(top->directory, &merged, error);
    if (is_shown) {
        fold_dropped_paths_and_values(&merged.experiment);
        fputs(top->interval && isatty(STDOUT_FILENO) ? "\033[H\033[J" : "", stdout);
        print_live_view(&merged, top->path_count, stdout);
        fputs(is_running ? "" : "\nThe job has ended; `partitur recover` makes its results.\n", stdout);
        fflush(stdout);
    }
    merged_pieces_free(&merged);
    return is_shown;
}

int top_command(int argc, char **argv)
{
    struct top top = {.path_count = DEFAULT_PATH_COUNT};
    struct error error;
    bool succeeded =
        parse_options(&top, argc, argv, &error) && (top.wants_help ? fputs(usage, stdout) >= 0 : show(&top, &error));
    while (succeeded && top.interval && !top.wants_help && sleep(top.interval) == 0 &&
           experiment_is_in_use(top.directory))
        succeeded = show(&top, &error) || !experiment_is_in_use(top.directory);
    if (!succeeded)
        print_diagnostic("%s", error.message);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
