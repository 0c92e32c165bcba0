#include "cli/children.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

void expect_children(void)
{
    signal(SIGCHLD, SIG_DFL);
}

int exit_status(int wait_status)
{
    return WIFSIGNALED(wait_status) ? EXIT_BY_SIGNAL + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

char *output_of(char *const *command)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return NULL;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    expect_children();
    pid_t child;
    int status = posix_spawnp(&child, *command, &actions, NULL, command, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);

    char *answer = NULL;
    size_t capacity;
    FILE *output = fdopen(ends[0], "r");
    bool has_answer = getdelim(&answer, &capacity, '\0', output) > 0;
    fclose(output);
    if (status == 0 && waitpid(child, &status, 0) == child && status == 0 && has_answer)
        return answer;
    free(answer);
    return NULL;
}
