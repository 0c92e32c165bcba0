/* Mutexes, condition variables, read-write locks and barriers. */
#include <errno.h>
#include <pthread.h>

#include "runtime/adapters/pthread/calls.h"
#include "runtime/core/interposition.h"
#include "runtime/core/locks.h"

/* What a call does with a lock. Readers share theirs, which the trace's lock events cannot say. */
enum effect { NO_EFFECT = 0, RELEASES = 1, ACQUIRES = 2, DESTROYS = 4, WAITS = RELEASES | ACQUIRES };

static bool before_call(struct pthread_function *function, const uintptr_t *slot, enum effect effect, const void *lock)
{
    uint64_t time;
    struct recorder *recorder = enter_pthread_call(function, slot, &time);
    if (!recorder)
        return false;
    if (effect & RELEASES && wants_records(recorder))
        trace_lock_released(recorder, PARADIGM_PTHREAD, (uintptr_t)lock, time);
    if (effect & DESTROYS && wants_records(recorder))
        forget_lock((uintptr_t)lock);
    recorder_release(recorder);
    return true;
}

static void after_call(const uintptr_t *slot, enum effect effect, const void *lock, int result)
{
    uint64_t time;
    struct recorder *recorder = resume_pthread_call(slot, &time);
    if (!recorder)
        return;
    bool is_held = result == 0 || result == EOWNERDEAD || (effect == WAITS && result == ETIMEDOUT);
    if (effect & ACQUIRES && is_held && wants_records(recorder))
        trace_lock_acquired(recorder, PARADIGM_PTHREAD, (uintptr_t)lock, time);
    leave_pthread_call(recorder, time);
}

#define IS_CONDITION(name) (__builtin_strncmp(name, "pthread_cond_", sizeof "pthread_cond_" - 1) == 0)

#define WRAP_VERSION(name, version, effect, lock, parameters, arguments)  \
    EXPORTED int name parameters /* NOLINT(readability-inconsistent-*) */ \
    {                                                                     \
        DESCRIBE(name, ROLE_WRAPPER, IS_CONDITION(#name));                \
        __typeof__(name) *real = NEXT_VERSION(name, version);             \
        if (!before_call(&self, OWN_SLOT(), effect, lock))                \
            return real arguments;                                        \
        int result = real arguments;                                      \
        after_call(OWN_SLOT(), effect, lock, result);                     \
        return result;                                                    \
    }

#define WRAP(name, effect, parameters, arguments) WRAP_VERSION(name, NULL, effect, object, parameters, arguments)

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TIMED(type) (type * object, const struct timespec *deadline), (object, deadline)
#define CLOCKED(type) (type * object, clockid_t clock, const struct timespec *deadline), (object, clock, deadline)
#define PLAIN(type) (type * object), (object)
// NOLINTEND(bugprone-macro-parentheses)
#define EXPAND(macro, ...) macro(__VA_ARGS__)

WRAP(pthread_mutex_init, NO_EFFECT, (pthread_mutex_t * object, const pthread_mutexattr_t *kind), (object, kind))
EXPAND(WRAP, pthread_mutex_destroy, DESTROYS, PLAIN(pthread_mutex_t))
EXPAND(WRAP, pthread_mutex_lock, ACQUIRES, PLAIN(pthread_mutex_t))
EXPAND(WRAP, pthread_mutex_trylock, ACQUIRES, PLAIN(pthread_mutex_t))
EXPAND(WRAP, pthread_mutex_timedlock, ACQUIRES, TIMED(pthread_mutex_t))
EXPAND(WRAP, pthread_mutex_clocklock, ACQUIRES, CLOCKED(pthread_mutex_t))
EXPAND(WRAP, pthread_mutex_unlock, RELEASES, PLAIN(pthread_mutex_t))

WRAP(pthread_rwlock_init, NO_EFFECT, (pthread_rwlock_t * object, const pthread_rwlockattr_t *kind), (object, kind))
EXPAND(WRAP, pthread_rwlock_destroy, DESTROYS, PLAIN(pthread_rwlock_t))
EXPAND(WRAP, pthread_rwlock_rdlock, NO_EFFECT, PLAIN(pthread_rwlock_t))
EXPAND(WRAP, pthread_rwlock_tryrdlock, NO_EFFECT, PLAIN(pthread_rwlock_t))
EXPAND(WRAP, pthread_rwlock_timedrdlock, NO_EFFECT, TIMED(pthread_rwlock_t))
EXPAND(WRAP, pthread_rwlock_clockrdlock, NO_EFFECT, CLOCKED(pthread_rwlock_t))
EXPAND(WRAP, pthread_rwlock_wrlock, ACQUIRES, PLAIN(pthread_rwlock_t))
EXPAND(WRAP, pthread_rwlock_trywrlock, ACQUIRES, PLAIN(pthread_rwlock_t))
EXPAND(WRAP, pthread_rwlock_timedwrlock, ACQUIRES, TIMED(pthread_rwlock_t))
EXPAND(WRAP, pthread_rwlock_clockwrlock, ACQUIRES, CLOCKED(pthread_rwlock_t))
EXPAND(WRAP, pthread_rwlock_unlock, RELEASES, PLAIN(pthread_rwlock_t))

WRAP(pthread_barrier_init, NO_EFFECT, (pthread_barrier_t * object, const pthread_barrierattr_t *kind, unsigned count),
     (object, kind, count))
EXPAND(WRAP, pthread_barrier_destroy, NO_EFFECT, PLAIN(pthread_barrier_t))
EXPAND(WRAP, pthread_barrier_wait, NO_EFFECT, PLAIN(pthread_barrier_t))

/* The C library also has an older kind of condition variable under these names. */
#define CONDITIONS "GLIBC_2.3.2"

WRAP_VERSION(pthread_cond_init, CONDITIONS, NO_EFFECT, NULL, (pthread_cond_t * object, const pthread_condattr_t *kind),
             (object, kind))
EXPAND(WRAP_VERSION, pthread_cond_destroy, CONDITIONS, NO_EFFECT, NULL, PLAIN(pthread_cond_t))
EXPAND(WRAP_VERSION, pthread_cond_signal, CONDITIONS, NO_EFFECT, NULL, PLAIN(pthread_cond_t))
EXPAND(WRAP_VERSION, pthread_cond_broadcast, CONDITIONS, NO_EFFECT, NULL, PLAIN(pthread_cond_t))
WRAP_VERSION(pthread_cond_wait, CONDITIONS, WAITS, mutex, (pthread_cond_t * object, pthread_mutex_t *mutex),
             (object, mutex))
WRAP_VERSION(pthread_cond_timedwait, CONDITIONS, WAITS, mutex,
             (pthread_cond_t * object, pthread_mutex_t *mutex, const struct timespec *deadline),
             (object, mutex, deadline))
WRAP_VERSION(pthread_cond_clockwait, "GLIBC_2.30", WAITS, mutex,
             (pthread_cond_t * object, pthread_mutex_t *mutex, clockid_t clock, const struct timespec *deadline),
             (object, mutex, clock, deadline))
