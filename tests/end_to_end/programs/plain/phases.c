/* Computes, sleeps and blocks, never retries a call, and prints what each phase took by its own clock. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))
#define CHECK(condition) ((condition) ? (void)0 : (perror(#condition), exit(1)))

static volatile double sum;

static double seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

KEEP static void computes(void)
{
    for (double end = seconds(CLOCK_THREAD_CPUTIME_ID) + 0.15; seconds(CLOCK_THREAD_CPUTIME_ID) < end;)
        for (int i = 0; i < 1000000; sum = sum * 0.5 + i++) /* the hottest line */
            continue;
}

KEEP static void sleeps(void)
{
    CHECK(nanosleep(&(struct timespec){0, 200000000}, NULL) == 0);
}

KEEP static void blocks(void)
{
    int ends[2];
    CHECK(pipe(ends) == 0);
    if (fork() == 0) {
        usleep(200000);
        _exit(write(ends[1], "", 1) != 1);
    }
    CHECK(syscall(SYS_read, ends[0], &(char){0}, 1) == 1);
    CHECK(wait(NULL) > 0);
}

/* Timers run out while the thread is on its way into these calls. */
KEEP static void naps(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    for (int i = 0; i < 700; i++) {
        CHECK(nanosleep(&(struct timespec){0, 1000}, NULL) == 0);
        CHECK(poll(NULL, 0, i % 50 == 0) == 0);
        CHECK(sigtimedwait(&all, NULL, &(struct timespec){0, 1000}) < 0);
    }
}

int main(void)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } phases[] = {{"computes", computes}, {"sleeps", sleeps}, {"blocks", blocks}, {"naps", naps}};
    for (int number = 1; number < NSIG; number++)
        signal(number, number == SIGCHLD ? SIG_DFL : exit);
    double took[4];
    for (int i = 0; i < 4; i++) {
        took[i] = -seconds(CLOCK_MONOTONIC);
        phases[i].run();
        took[i] += seconds(CLOCK_MONOTONIC);
    }
    for (int i = 0; i < 4; i++)
        printf("%s %f\n", phases[i].name, took[i]);
    return open("/dev/null", O_RDONLY) != 5;
}
