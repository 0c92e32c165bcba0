#include "runtime/core/program/signals.h"

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "machine/processor.h"
#include "runtime/core/output/checkpoint.h"
#include "runtime/core/program/modules.h"
#include "runtime/core/shelter.h"
#include "runtime/core/spin_lock.h"

#define THREAD_LOCAL static _Thread_local __attribute__((tls_model("initial-exec")))

/* The program's handlers for faults run on it too. Pages that stay untouched cost nothing. */
enum { SIGNAL_STACK_SIZE = 1 << 20 };

/* The C library keeps two for itself. */
enum { FIRST_REAL_TIME_SIGNAL = __SIGRTMIN + 2 };

/* The C library's own. */
int __sigaction(int number, const struct sigaction *action, struct sigaction *old);

#define FATAL(signal) [signal] = #signal
static const char *const fatal_signals[NSIG] = {FATAL(SIGHUP),
                                                FATAL(SIGINT),
                                                FATAL(SIGQUIT),
                                                FATAL(SIGILL),
                                                FATAL(SIGTRAP),
                                                FATAL(SIGABRT),
                                                FATAL(SIGBUS),
                                                FATAL(SIGFPE),
                                                FATAL(SIGUSR1),
                                                FATAL(SIGSEGV),
                                                FATAL(SIGUSR2),
                                                FATAL(SIGPIPE),
                                                FATAL(SIGALRM),
                                                FATAL(SIGTERM),
                                                FATAL(SIGXCPU),
                                                FATAL(SIGXFSZ),
                                                FATAL(SIGSYS),
                                                FATAL(SIGVTALRM),
                                                FATAL(SIGPROF),
                                                FATAL(SIGIO),
                                                FATAL(SIGPWR),
                                                FATAL(SIGSTKFLT),
                                                [FIRST_REAL_TIME_SIGNAL... NSIG - 1] = "a real-time signal"};

/* What the program believes, for the signals whose real handler is `dispatch`. Under the lock, with signals blocked. */
static struct sigaction actions[NSIG];
static struct spin_lock lock;
static pid_t owner;
static atomic_bool interrupts_calls[NSIG]; /* as siginterrupt says */

THREAD_LOCAL unsigned handler_depth;
THREAD_LOCAL int interrupting_signal; /* of the innermost handler, unless the process raised it */
THREAD_LOCAL bool has_interrupted_library, is_delivering;
THREAD_LOCAL _Atomic uint64_t deferred; /* a bit for each signal */
THREAD_LOCAL void *signal_stack_in_use;

static void dispatch(int number, siginfo_t *information, void *context);

static int install(int number, const struct sigaction *action)
{
    bool is_default = action->sa_handler == SIG_DFL;
    if (action->sa_handler == SIG_IGN || (is_default && !fatal_signals[number]))
        return __sigaction(number, action, NULL);
    struct sigaction real = *action;
    real.sa_sigaction = dispatch;
    real.sa_flags = is_default ? SA_SIGINFO | SA_ONSTACK | SA_RESTART
                               : (int)((unsigned)action->sa_flags & ~SA_RESETHAND) | SA_SIGINFO |
                                     (number == SIGSEGV ? SA_ONSTACK : 0);
    if (is_default)
        sigfillset(&real.sa_mask);
    int result = __sigaction(number, &real, NULL);
    if (result == 0)
        actions[number] = *action;
    return result;
}

/* A child process has its own handlers, but after vfork our memory; and after fork, perhaps a lock that nobody holds.
 */
static int change_action(int number, const struct sigaction *action, struct sigaction *old, bool is_for_delivery)
{
    struct sigaction wanted = action ? *action : (struct sigaction){0}, before;
    if (__sigaction(number, NULL, &before) != 0)
        return -1;
    struct shelter shelter;
    bool is_owner = owner == getpid();
    shelter_enter(&shelter);
    if (is_owner)
        spin_lock(&lock);
    if (before.sa_sigaction == dispatch)
        before = actions[number];
    if (is_for_delivery && before.sa_flags & SA_RESETHAND) {
        wanted = before;
        wanted.sa_handler = SIG_DFL;
        action = &wanted;
    }
    /* Where the program can see our handler, it may hand it back. */
    int result = !action                                       ? 0
                 : is_owner && wanted.sa_sigaction != dispatch ? install(number, &wanted)
                                                               : __sigaction(number, &wanted, NULL);
    if (result != 0)
        shelter.saved_errno = errno;
    if (is_owner)
        spin_unlock(&lock);
    shelter_leave(&shelter);
    if (old && result == 0)
        *old = before;
    return result;
}

static bool send_again(int number, siginfo_t *information)
{
    return syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), number, information) == 0;
}

static bool is_synchronous_signal(int number)
{
    return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE || number == SIGTRAP ||
           number == SIGSYS || number == SIGABRT;
}

/* Those that an instruction or the thread itself causes cannot wait. */
static bool can_wait(int number, const siginfo_t *information)
{
    return !is_synchronous_signal(number) || (information->si_code <= 0 && information->si_pid != getpid());
}

static bool defer(int number, siginfo_t *information, ucontext_t *interrupted)
{
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, number);
    pthread_sigmask(SIG_BLOCK, &one, NULL);
    if (!send_again(number, information))
        return false;
    sigaddset(&interrupted->uc_sigmask, number);
    deferred |= 1ULL << (number - 1);
    atomic_fetch_or(&current_recorder->detours, DETOUR_SIGNAL);
    return true;
}

void deliver_deferred_signals(struct recorder *recorder)
{
    atomic_fetch_and(&recorder->detours, ~DETOUR_SIGNAL);
    sigset_t waiting;
    sigemptyset(&waiting);
    for (uint64_t bits = atomic_exchange(&deferred, 0); bits; bits &= bits - 1)
        sigaddset(&waiting, __builtin_ctzll(bits) + 1);
    is_delivering = true;
    pthread_sigmask(SIG_UNBLOCK, &waiting, NULL);
    is_delivering = false;
}

/* A system call counts as a wait. */
static bool is_at_work_in_library(const ucontext_t *interrupted)
{
    return !is_delivering && !is_instrumented_code(context_register(interrupted, CONTEXT_PC)) &&
           !was_in_system_call(interrupted);
}

/* The signal comes again as this handler returns, so a core file shows the program where it was. */
static void die(int number, siginfo_t *information)
{
    /* The first process of a container is immune to signals that are sent. */
    write_last_checkpoint(fatal_signals[number], getpid() == 1 && information->si_code <= 0 ? MAY_GO_ON : IS_DYING);
    __sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    if (!send_again(number, information))
        raise(number);
}

static void dispatch(int number, siginfo_t *information, void *context)
{
    int saved_errno = errno;
    struct sigaction action = {.sa_handler = SIG_IGN};
    if (state_of(current_recorder) != RECORDER_BUSY || !can_wait(number, information) ||
        !defer(number, information, context))
        change_action(number, NULL, &action, true);
    if (action.sa_handler == SIG_DFL && fatal_signals[number])
        die(number, information);
    errno = saved_errno;
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN)
        return;

    int outer_signal = interrupting_signal;
    bool was_in_library = has_interrupted_library;
    if (number == SIGABRT || information->si_code != SI_TKILL || information->si_pid != getpid()) {
        interrupting_signal = number;
        has_interrupted_library |= is_at_work_in_library(context);
    }
    handler_depth++;
    /* The kernel passes all three arguments to either kind of handler, and some rely on that. */
    action.sa_sigaction(number, information, context);
    handler_depth -= handler_depth > 0;
    interrupting_signal = outer_signal;
    has_interrupted_library = was_in_library;
    /* When the handler has returned, abort ends the process behind our back. */
    if (number == SIGABRT && !can_wait(number, information))
        write_last_checkpoint(fatal_signals[number], MAY_GO_ON);
}

void signals_start(void)
{
    owner = getpid();
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (fatal_signals[number] && __sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            install(number, &action);
    }
    use_signal_stack(current_recorder);
}

void use_signal_stack(struct recorder *recorder)
{
    if (likely(signal_stack_in_use && signal_stack_in_use == recorder->signal_stack))
        return;
    if (!recorder->signal_stack)
        recorder->signal_stack = pages_allocate(SIGNAL_STACK_SIZE);
    stack_t present;
    if (recorder->signal_stack && sigaltstack(NULL, &present) == 0 &&
        (present.ss_flags & SS_DISABLE || present.ss_sp == signal_stack_in_use))
        sigaltstack(&(stack_t){.ss_sp = recorder->signal_stack, .ss_size = SIGNAL_STACK_SIZE}, NULL);
    signal_stack_in_use = recorder->signal_stack;
}

bool is_in_signal_handler(void)
{
    return handler_depth > 0;
}

/* A jump out of the handler from uninstrumented code shows only in the mask. */
bool has_interrupted_code(void)
{
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    return interrupting_signal &&
           (sigismember(&blocked, interrupting_signal) || actions[interrupting_signal].sa_flags & SA_NODEFER);
}

bool has_interrupted_library_code(void)
{
    return has_interrupted_library && has_interrupted_code();
}

void note_jump_out_of_handler(void)
{
    has_interrupted_library = is_delivering = false;
    interrupting_signal = 0;
    handler_depth = 0;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

/* ThreadSanitizer calls this before it is ready to watch it. */
EXPORTED __attribute__((no_sanitize("thread"))) int sigaction(int number, const struct sigaction *action,
                                                              struct sigaction *old)
{
    return owner ? change_action(number, action, old, false) : __sigaction(number, action, old);
}

static sighandler_t set_handler(int number, sighandler_t handler, unsigned flags)
{
    struct sigaction old;
    if (handler == SIG_ERR)
        errno = EINVAL;
    else if (change_action(number, &(struct sigaction){.sa_handler = handler, .sa_flags = (int)flags}, &old, false) ==
             0)
        return old.sa_handler;
    return SIG_ERR;
}

EXPORTED sighandler_t signal(int number, sighandler_t handler)
{
    return set_handler(number, handler, (unsigned)number < NSIG && interrupts_calls[number] ? 0 : SA_RESTART);
}

EXPORTED int siginterrupt(int number, int interrupts)
{
    struct sigaction action;
    if (change_action(number, NULL, &action, false) != 0)
        return -1;
    interrupts_calls[number] = interrupts;
    action.sa_flags = interrupts ? action.sa_flags & ~SA_RESTART : action.sa_flags | SA_RESTART;
    return change_action(number, &action, NULL, false);
}

/* What `signal` means in strict ISO C. */
EXPORTED sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    return set_handler(number, handler, SA_RESETHAND | SA_NODEFER);
}

/* Weak, since programs have variables of this name. */
EXPORTED __attribute__((weak)) sighandler_t sigset(int number, sighandler_t handler)
{
    struct sigaction old, action = {.sa_handler = handler};
    sigset_t one, was_blocked;
    sigemptyset(&one);
    if (sigaddset(&one, number) != 0 || change_action(number, handler == SIG_HOLD ? NULL : &action, &old, false) != 0)
        return SIG_ERR;
    pthread_sigmask(handler == SIG_HOLD ? SIG_BLOCK : SIG_UNBLOCK, &one, &was_blocked);
    return sigismember(&was_blocked, number) ? SIG_HOLD : old.sa_handler;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
