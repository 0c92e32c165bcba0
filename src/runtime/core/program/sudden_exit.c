/* Ways to end that run no destructors. */
#include <stdarg.h>
#include <sys/syscall.h>

#include "runtime/core/interposition.h"
#include "runtime/core/measurement.h"
#include "runtime/core/output/checkpoint.h"
#include "runtime/core/preloading.h"

static void prepare_to_end(const char *how, enum fate fate)
{
    if (before_sudden_exit)
        before_sudden_exit();
    write_last_checkpoint(how, fate);
}

static void prepare_for_quick_exit(void)
{
    prepare_to_end("quick_exit", IS_ENDING);
}

INTERPOSE(void, _exit, int status)
{
    prepare_to_end("_exit", IS_ENDING);
    syscall(SYS_exit_group, status);
    __builtin_unreachable();
}

INTERPOSE(void, _Exit, int status)
{
    _exit(status);
}

/* The parent ends through the C library's own _exit. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
INTERPOSE(int, daemon, int keeps_directory, int keeps_streams)
{
    prepare_to_end("daemon", MAY_GO_ON);
    return NEXT(daemon)(keeps_directory, keeps_streams);
}

/* The first to be registered runs last. */
__attribute__((constructor)) static void wait_for_quick_exit(void)
{
    at_quick_exit(prepare_for_quick_exit);
}

INTERPOSE(int, execve, const char *path, char *const argv[], char *const envp[])
{
    prepare_to_end("exec", MAY_GO_ON);
    return exec_through_gate(NEXT(execve), path, argv, envp);
}

INTERPOSE(int, execvpe, const char *file, char *const argv[], char *const envp[])
{
    prepare_to_end("exec", MAY_GO_ON);
    return exec_through_gate(NEXT(execvpe), file, argv, envp);
}

/* In the C library, the other forms do not go through the symbols above. */
INTERPOSE(int, execv, const char *path, char *const argv[])
{
    return execve(path, argv, environ);
}

INTERPOSE(int, execvp, const char *file, char *const argv[])
{
    return execvpe(file, argv, environ);
}

/* The words stay on the stack, since this may be the child of a vfork. */
static int exec_list(__typeof__(execve) *exec, const char *path, const char *first, va_list rest, bool has_environment)
{
    size_t count = 1;
    va_list counted;
    va_copy(counted, rest);
    for (const char *word = first; word; word = va_arg(counted, char *))
        count++;
    va_end(counted);
    char *words[count];
    words[0] = (char *)first;
    for (size_t i = 1; i < count; i++)
        words[i] = va_arg(rest, char *);
    return exec(path, words, has_environment ? va_arg(rest, char **) : environ);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define INTERPOSE_LIST_FORM(function, program, exec, has_environment)      \
    INTERPOSE(int, function, const char *program, const char *arg, ...)    \
    {                                                                      \
        va_list rest;                                                      \
        va_start(rest, arg);                                               \
        int result = exec_list(exec, program, arg, rest, has_environment); \
        va_end(rest);                                                      \
        return result;                                                     \
    }
// NOLINTEND(bugprone-macro-parentheses)

INTERPOSE_LIST_FORM(execl, path, execve, false)
INTERPOSE_LIST_FORM(execle, path, execve, true)
INTERPOSE_LIST_FORM(execlp, file, execvpe, false)
