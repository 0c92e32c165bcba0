#include "cli/run/job.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/files.h"
#include "base/memory.h"
#include "base/patterns.h"
#include "base/shell_words.h"
#include "cli/children.h"

enum { OUTPUT, ERRORS, SIGNALS, CHANNEL_COUNT };

struct job {
    pid_t process;
    struct pollfd channels[CHANNEL_COUNT];
    FILE *log;
};

void job_announce(const char *action, char *const *command)
{
    fprintf(stderr, SCAN_PREFIX ": %s: ", action);
    print_command(stderr, command);
}

/* A shell also runs a script that has no #! line. */
static int spawn_in_shell(pid_t *process, char *const *command, const posix_spawn_file_actions_t *actions,
                          const posix_spawnattr_t *attributes)
{
    char **words = NULL;
    arrput(words, "/bin/sh");
    arrput(words, "-c");
    arrput(words, "exec \"$0\" \"$@\"");
    for (; *command; command++)
        arrput(words, *command);
    arrput(words, NULL);
    int result = posix_spawn(process, words[0], actions, attributes, words, environ);
    arrfree(words);
    return result;
}

/* With negative descriptors it inherits ours. Returns an errno value. */
static int spawn(pid_t *process, char *const *command, int output, int errors, const sigset_t *signal_mask)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (output >= 0) {
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
        posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    }
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    if (signal_mask) {
        posix_spawnattr_setsigmask(&attributes, signal_mask);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    }
    expect_children();
    int result = posix_spawnp(process, command[0], &actions, &attributes, command, environ);
    if (result == ENOEXEC)
        result = spawn_in_shell(process, command, &actions, &attributes);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return result;
}

int job_run_on_standard_error(char *const *command)
{
    pid_t process;
    int status;
    bool has_run =
        spawn(&process, command, STDERR_FILENO, STDERR_FILENO, NULL) == 0 && waitpid(process, &status, 0) > 0;
    return has_run ? exit_status(status) : -1;
}

/* Neither a full disk nor a reader that has left may end the job. Returns the number of bytes. */
static size_t relay(struct job *job, int channel)
{
    char bytes[1 << 16];
    ssize_t size = read(job->channels[channel].fd, bytes, sizeof bytes);
    if (size <= 0) {
        close(job->channels[channel].fd);
        job->channels[channel].fd = -1;
        return 0;
    }
    int target = channel == OUTPUT ? STDOUT_FILENO : STDERR_FILENO;
    for (ssize_t done = 0, written; done<size; done += written> 0 ? written : 0) {
        written = write(target, bytes + done, (size_t)(size - done));
        if (written < 0 && errno != EAGAIN)
            break;
        if (written < 0) /* Launchers make the terminal non-blocking. */
            poll(&(struct pollfd){target, POLLOUT}, 1, -1);
    }
    if (!ferror(job->log) && (fwrite(bytes, (size_t)size, 1, job->log) != 1 || fflush(job->log) != 0))
        print_diagnostic("warning: the log ends here: %m");
    return (size_t)size;
}

static void forward_signal(const struct job *job)
{
    struct signalfd_siginfo info;
    if (read(job->channels[SIGNALS].fd, &info, sizeof info) != sizeof info)
        return;
    /* The terminal's signals reach the job by themselves, and launchers take a second one as an order to kill. */
    bool is_from_keyboard = info.ssi_code == SI_KERNEL && info.ssi_signo != SIGHUP;
    if (info.ssi_signo != SIGCHLD && info.ssi_signo != SIGPIPE && !is_from_keyboard)
        kill(job->process, (int)info.ssi_signo);
}

static int supervise(struct job *job)
{
    int status = 0;
    while (waitpid(job->process, &status, WNOHANG) == 0) {
        if (poll(job->channels, CHANNEL_COUNT, -1) <= 0)
            continue;
        for (int channel = OUTPUT; channel <= ERRORS; channel++)
            if (job->channels[channel].revents)
                relay(job, channel);
        if (job->channels[SIGNALS].revents)
            forward_signal(job);
    }
    /* Daemons may keep the pipes open, so only what is in them now is taken. */
    for (int channel = OUTPUT; channel <= ERRORS; channel++) {
        int waiting = 0;
        ioctl(job->channels[channel].fd, FIONREAD, &waiting);
        while (waiting > 0 && job->channels[channel].fd >= 0)
            waiting -= (int)relay(job, channel);
    }
    return exit_status(status);
}

/* Returns an errno value. */
static int start(struct job *job, char *const *command, const sigset_t *caught, const sigset_t *original_mask)
{
    int output[2] = {-1, -1}, errors[2] = {-1, -1}, signals = signalfd(-1, caught, SFD_CLOEXEC | SFD_NONBLOCK);
    bool is_ready = signals >= 0 && (!job->log || (pipe2(output, O_CLOEXEC) == 0 && pipe2(errors, O_CLOEXEC) == 0));
    int result = is_ready ? spawn(&job->process, command, output[1], errors[1], original_mask) : errno;
    close(output[1]);
    close(errors[1]);
    job->channels[OUTPUT] = (struct pollfd){output[0], POLLIN};
    job->channels[ERRORS] = (struct pollfd){errors[0], POLLIN};
    job->channels[SIGNALS] = (struct pollfd){signals, POLLIN};
    return result;
}

static bool explain_failure(const char *word, int problem, struct error *error)
{
    bool is_not_on_path = problem == ENOENT && !strchr(word, '/');
    if (problem == ENOENT && MATCHES(word, "[A-Za-z_]*=*"))
        return failure(error, "cannot run %s: no shell reads this line. Put env before the variable.", word);
    if (is_not_on_path && path_exists(word))
        return failure(error, "cannot run %s: it is not on PATH. For the one in this folder, write ./%s", word, word);
    return failure(error, "cannot run %s: %s", word, strerror(problem));
}

bool job_run(char *const *command, const char *log_path, int *status, struct error *error)
{
    struct job job = {.log = log_path ? fopen(log_path, "we") : NULL};
    if (log_path && !job.log)
        return failure(error, "cannot write %s: %s", log_path, strerror(errno));
    if (job.log)
        print_command(job.log, command);
    fflush(stdout);

    static const int numbers[] = {SIGCHLD, SIGPIPE, SIGHUP,  SIGINT,  SIGQUIT,
                                  SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGALRM};
    sigset_t caught, original_mask;
    sigemptyset(&caught);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaddset(&caught, numbers[i]);
    sigprocmask(SIG_BLOCK, &caught, &original_mask);
    int problem = start(&job, command, &caught, &original_mask);
    if (!problem)
        *status = supervise(&job);
    else if (log_path)
        unlink(log_path);

    /* A signal that came with the job's end has done its work. */
    while (sigtimedwait(&caught, NULL, &(struct timespec){0}) > 0)
        continue;
    sigprocmask(SIG_SETMASK, &original_mask, NULL);
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        close(job.channels[channel].fd);
    if (job.log)
        fclose(job.log);
    return !problem || explain_failure(command[0], problem, error);
}
