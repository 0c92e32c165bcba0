#include "cli/instrument/runner.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/shell_words.h"
#include "cli/children.h"

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

static volatile sig_atomic_t child, received_signal;

static void announce(const struct runner *runner, char **words)
{
    if (runner->is_verbose || runner->is_dry_run)
        print_command(runner->is_dry_run ? stdout : stderr, words);
}

static int report_failed_start(const char *program)
{
    print_diagnostic("cannot run %s: %m", program);
    return errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

int become_command(const struct runner *runner, char **words)
{
    announce(runner, words);
    if (runner->is_dry_run)
        return EXIT_SUCCESS;
    execvp(*words, words);
    return report_failed_start(*words);
}

static void pass_on(int number)
{
    received_signal = number;
    if (child)
        kill(child, number);
}

int run_and_wait(const struct runner *runner, char **words)
{
    static const int endings[] = {SIGHUP, SIGINT, SIGTERM};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (signal(endings[i], pass_on) == SIG_IGN)
            signal(endings[i], SIG_IGN);
    if (received_signal)
        return EXIT_BY_SIGNAL + received_signal;
    announce(runner, words);
    if (runner->is_dry_run)
        return EXIT_SUCCESS;

    expect_children();
    pid_t started;
    if ((errno = posix_spawnp(&started, *words, NULL, NULL, words, environ)))
        return report_failed_start(*words);
    child = started;
    int status = W_EXITCODE(EXIT_FAILURE, 0);
    waitpid(started, &status, 0);
    child = 0;
    return exit_status(status);
}
