#include "runtime/core/shelter.h"

#include <errno.h>
#include <pthread.h>

#include "base/pages.h"
#include "machine/processor.h"
#include "runtime/core/spin_lock.h"

enum { LARGE_STACK_SIZE = 32 << 20, LOCK_TRIES = 100, LOCK_PAUSE_NS = 1000000 };

static struct spin_lock process_lock;
static struct shelter lock_holder;

void shelter_enter(struct shelter *shelter)
{
    shelter->saved_errno = errno;
    sigset_t all;
    sigfillset(&all);
    /* A blocked fault would end the process at once. */
    sigdelset(&all, SIGSEGV);
    sigdelset(&all, SIGBUS);
    pthread_sigmask(SIG_BLOCK, &all, &shelter->signal_mask);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &shelter->cancel_state);
}

void shelter_leave(const struct shelter *shelter)
{
    pthread_setcancelstate(shelter->cancel_state, NULL);
    pthread_sigmask(SIG_SETMASK, &shelter->signal_mask, NULL);
    errno = shelter->saved_errno;
}

/* A program's ThreadSanitizer sees our calls of the C library but not our lock, and would fail it for false races. */
void __tsan_acquire(void *address) __attribute__((weak, visibility("default")));
void __tsan_release(void *address) __attribute__((weak, visibility("default")));

static void note_holder(struct shelter shelter)
{
    if (__tsan_acquire)
        __tsan_acquire(&process_lock);
    lock_holder = shelter;
}

void lock_process(void)
{
    struct shelter shelter;
    shelter_enter(&shelter);
    spin_lock(&process_lock);
    note_holder(shelter);
}

bool try_to_lock_process(void)
{
    struct shelter shelter;
    shelter_enter(&shelter);
    for (int tries = 0; tries < LOCK_TRIES; tries++) {
        if (!atomic_exchange(&process_lock.is_held, true)) {
            note_holder(shelter);
            return true;
        }
        nanosleep(&(struct timespec){0, LOCK_PAUSE_NS}, NULL);
    }
    shelter_leave(&shelter);
    return false;
}

void unlock_process(void)
{
    struct shelter shelter = lock_holder;
    if (__tsan_release)
        __tsan_release(&process_lock);
    spin_unlock(&process_lock);
    shelter_leave(&shelter);
}

void call_on_large_stack(void (*function)(void *), void *argument)
{
    static char *stack;
    if (!stack)
        stack = pages_allocate(LARGE_STACK_SIZE);
    if (stack)
        call_on_stack(function, argument, stack + LARGE_STACK_SIZE);
    else
        function(argument);
}
