/* Calls step() 1000 times, and then ends or misbehaves as the argument says. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

static volatile int sink, handled;

void step(void)
{
    sink++;
}

void overflow(void)
{
    if (sink)
        overflow();
    sink++;
}

void fault(void)
{
    *(volatile int *)(long)(sink - 1000) = 1;
}

void *fault_in_thread(void *unused)
{
    overflow();
    return unused;
}

void *outlive_main(void *unused)
{
    usleep(50000);
    puts("last");
    return unused;
}

void note(int number)
{
    handled += number > 0;
    if (number != SIGALRM)
        write(STDOUT_FILENO, "handled\n", strlen("handled\n"));
}

void note_and_raise(int number)
{
    note(number);
    signal(number, SIG_DFL);
    raise(number);
}

void busy_leaf(void)
{
}

/* Nearly all the time is spent in hooks, and so that is where the signals arrive. */
void interrupted(void)
{
    signal(SIGALRM, note);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    while (handled < 100)
        busy_leaf();
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    fprintf(stderr, "%d\n", handled);
}

static ucontext_t scheduler, coroutines[2];

void yield(int self)
{
    swapcontext(&coroutines[self], &scheduler);
}

void coroutine(int self)
{
    for (int round = 0; round < 3; round++) {
        yield(self);
        busy_leaf();
    }
}

void schedule(char *stack_above)
{
    static char stack_below[1 << 16];
    for (int i = 0; i < 2; i++) {
        getcontext(&coroutines[i]);
        coroutines[i].uc_stack = (stack_t){.ss_sp = i ? stack_above : stack_below, .ss_size = sizeof stack_below};
        coroutines[i].uc_link = &scheduler;
        makecontext(&coroutines[i], (void (*)(void))coroutine, 1, i);
    }
    for (int turn = 0; turn < 8; turn++)
        swapcontext(&scheduler, &coroutines[turn % 2]);
    busy_leaf();
}

void children(void)
{
    if (vfork() == 0) // NOLINT(clang-analyzer-security.insecureAPI.vfork)
        _exit(0);
    if (fork() == 0)
        raise(SIGTERM);
    while (wait(NULL) > 0)
        continue;
    printf("%d\n", system("exit 3") + pclose(popen("kill -TERM $$", "r")));
}

int main(int argc, char **argv)
{
    char stack[1 << 16];
    pthread_t thread;
    struct sigaction old;
    for (int i = 0; i < 1000; i++)
        step();
#define ON(name) if (argc == 2 && strcmp(argv[1], name) == 0)
    ON("segv") fault();
    ON("overflow") overflow();
    ON("thread_overflow") pthread_create(&thread, NULL, fault_in_thread, NULL), pthread_join(thread, NULL);
    ON("abort") abort();
    ON("abort_handled") signal(SIGABRT, note), abort();
    ON("int") raise(SIGINT);
    ON("xcpu") raise(SIGXCPU);
    ON("reraise") signal(SIGTERM, note_and_raise), raise(SIGTERM);
    ON("one_shot") sigaction(SIGSEGV, &(struct sigaction){.sa_handler = note, .sa_flags = SA_RESETHAND}, NULL), fault();
    ON("_exit") _exit(5);
    ON("quick_exit") quick_exit(6);
    ON("exec") execlp("echo", "echo", "replaced", NULL);
    ON("kill") usleep(1000000), raise(SIGKILL);

    ON("survives") signal(SIGTERM, note), raise(SIGTERM), signal(SIGINT, SIG_IGN), raise(SIGINT);
    ON("asks") sigaction(SIGTERM, NULL, &old), printf("%d\n", old.sa_handler == SIG_DFL);
    ON("failed_exec") execl("/no/such/program", "program", NULL);
    ON("children") children();
    ON("closes_all") closefrom(3), usleep(300000), printf("%d\n", open("/dev/null", O_RDONLY));
    ON("pthread_exit") pthread_create(&thread, NULL, outlive_main, NULL), pthread_exit(NULL);
    ON("interrupted") interrupted();
    ON("coroutines") schedule(stack);
    return 0;
}
