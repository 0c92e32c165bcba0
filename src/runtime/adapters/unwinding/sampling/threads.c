#include "runtime/adapters/unwinding/sampling/threads.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "runtime/adapters/unwinding/sampling/onlooker.h"
#include "runtime/core/launcher.h"
#include "runtime/core/measurement.h"
#include "runtime/core/process.h"
#include "runtime/core/program/signals.h"
#include "runtime/core/shelter.h"
#include "runtime/core/unwinding.h"

/* The C library keeps this signal for changing user ids, and lets no program handle, block or wait for it. So the
 * program sees nothing of the samples, whatever it does with signals. */
enum { SAMPLE_SIGNAL = __SIGRTMIN + 1 };

enum { SIGNAL_STACK_SIZE = 1 << 20, SAMPLES_IN_BATCH = 16 };

/* In nanoseconds, with the kernel's share. */
enum { COST_OF_SAMPLE = 5000 };

/* As the system call has it. */
struct kernel_action {
    void (*handler)(int number, siginfo_t *information, void *context);
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

struct sampled_thread *sampled_threads;
struct spin_lock sampled_threads_lock;
_Atomic uint64_t sampling_overhead;

static struct kernel_action library_action;
static struct timespec period;
static pthread_key_t thread_end_key;
static pid_t owner;

static void take_sample(struct recorder *recorder, const ucontext_t *interrupted)
{
    struct unwinding *unwinding = recorder->unwinding;
    if (!unwinding || !runs_program_code(base_frame(recorder)))
        return;
    /* Counters and plug-ins must not be called in a signal handler. */
    if (unwinding->sample_count >= SAMPLES_IN_BATCH && !(recorder->mode & MODE_OBSERVED))
        record_samples_so_far(recorder);
    struct walk walk = {&recorder->arena, own_stack, UINTPTR_MAX, true, unwinding->known.steps};
    walk.link_register = context_register(interrupted, CONTEXT_LINK);
    walk_stack(&walk,
               (struct registers){context_register(interrupted, CONTEXT_PC), context_register(interrupted, CONTEXT_SP),
                                  context_register(interrupted, CONTEXT_BP)});
    add_sample(unwinding, &walk, recorder_now(recorder), sampling_period);
}

/* All other signals are blocked meanwhile. */
static void handle_signal(int number, siginfo_t *information, void *context)
{
    if (information->si_code != SI_TIMER) {
        library_action.handler(number, information, context);
        return;
    }
    sampling_overhead += COST_OF_SAMPLE;
    struct recorder *recorder = recorder_try_to_acquire();
    if (!recorder)
        return;
    int saved_errno = errno;
    take_sample(recorder, context);
    set_state(recorder, RECORDER_FREE);
    errno = saved_errno;
}

static bool set_handler(unsigned long stack_flag)
{
    struct kernel_action action = {handle_signal, (library_action.flags & ~SA_ONSTACK) | stack_flag | SA_RESTART,
                                   library_action.restorer, UINT64_MAX};
    return syscall(SYS_rt_sigaction, SAMPLE_SIGNAL, &action, NULL, sizeof action.mask) == 0;
}

/* The C library installs its handler when the first thread is created, and never again. */
static bool install_handler(void)
{
    return syscall(SYS_rt_sigaction, SAMPLE_SIGNAL, NULL, &library_action, sizeof library_action.mask) == 0 &&
           library_action.flags & SA_SIGINFO && set_handler(SA_ONSTACK);
}

void keep_samples_off_signal_stacks(void)
{
    if (owner == getpid())
        set_handler(0);
}

static int start_timer(void)
{
    struct sigevent event = {.sigev_signo = SAMPLE_SIGNAL, .sigev_notify = SIGEV_THREAD_ID};
    event._sigev_un._tid = gettid();
    int timer;
    if (syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &timer) != 0)
        return -1;
    syscall(SYS_timer_settime, timer, 0, &(struct itimerspec){period, period}, NULL);
    return timer;
}

/* A recorder's signal stack will not do: two OpenMP threads may have had the same recorder, and both get samples. */
static void *use_own_signal_stack(void)
{
    stack_t present;
    bool is_programs = sigaltstack(NULL, &present) != 0 ||
                       !(present.ss_flags & SS_DISABLE || present.ss_sp == current_recorder->signal_stack);
    void *stack = is_programs ? NULL : pages_allocate(SIGNAL_STACK_SIZE);
    if (stack)
        sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = SIGNAL_STACK_SIZE}, NULL);
    return stack;
}

static void end_thread(void *context)
{
    struct sampled_thread *thread = context;
    if (owner != getpid())
        return;
    if (thread->timer >= 0)
        syscall(SYS_timer_delete, thread->timer);
    stack_t present;
    bool is_in_use = sigaltstack(NULL, &present) != 0 || present.ss_sp == thread->signal_stack;
    if (thread->signal_stack && (!is_in_use || sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0))
        pages_free(thread->signal_stack, SIGNAL_STACK_SIZE);

    struct shelter shelter;
    shelter_enter(&shelter);
    spin_lock(&sampled_threads_lock);
    thread->recorder = NULL;
    bool is_last = true;
    for (const struct sampled_thread *other = sampled_threads; other; other = other->next)
        is_last &= !other->recorder;
    spin_unlock(&sampled_threads_lock);
    /* Or it would keep alive a process whose main thread has left with pthread_exit. */
    if (is_last)
        onlooker_stop();
    shelter_leave(&shelter);
}

static struct stack_range find_own_stack(void)
{
    pthread_attr_t attributes;
    void *low = NULL;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &low, &size);
        pthread_attr_destroy(&attributes);
    }
    return (struct stack_range){(uintptr_t)low, (uintptr_t)low + size};
}

void sample_this_thread(void)
{
    static _Thread_local bool is_known __attribute__((tls_model("initial-exec")));
    if (likely(is_known) || is_in_signal_handler())
        return;
    is_known = true;
    struct shelter shelter;
    shelter_enter(&shelter);
    own_stack = find_own_stack();
    struct sampled_thread *thread = owner ? malloc(sizeof *thread) : NULL;
    if (thread) {
        *thread = (struct sampled_thread){gettid(), &current_recorder, own_stack, .state_file = -1,
                                          .signal_stack = use_own_signal_stack()};
        thread->timer = start_timer();
        pthread_setspecific(thread_end_key, thread);
        spin_lock(&sampled_threads_lock);
        thread->next = sampled_threads;
        sampled_threads = thread;
        spin_unlock(&sampled_threads_lock);
    }
    shelter_leave(&shelter);
}

void sampling_start(uint64_t period_in_nanoseconds)
{
    period = (struct timespec){(time_t)(period_in_nanoseconds / NANOSECONDS_PER_SECOND),
                               (long)(period_in_nanoseconds % NANOSECONDS_PER_SECOND)};
    if (period_in_nanoseconds) {
        if (pthread_key_create(&thread_end_key, end_thread) == 0 && onlooker_start(period_in_nanoseconds) &&
            install_handler())
            owner = getpid();
        else
            warn_of_omission("SCOREP_SAMPLING_EVENTS", "timer", "no thread or signal handler can be set up for it");
    }
}
