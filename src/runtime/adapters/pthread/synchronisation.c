/* Mutexes, condition variables, read-write locks and barriers. */
#include <errno.h>
#include <pthread.h>

#include "base/containers.h"
#include "machine/conventions.h"
#include "model/dropping.h"
#include "runtime/adapters/pthread/calls.h"
#include "runtime/core/interposition.h"
#include "runtime/core/locks.h"
#include "runtime/core/process.h"
#include "runtime/core/program/modules.h"

/* What a call does with a lock. Readers share theirs, which the trace's lock events cannot say. */
enum effect { NO_EFFECT = 0, RELEASES = 1, ACQUIRES = 2, DESTROYS = 4, WAITS = RELEASES | ACQUIRES };

DESCRIBE_AS(locking, "pthread_mutex_lock", pthread_mutex_lock, ROLE_WRAPPER, false);
DESCRIBE_AS(contending, CONTENDED_LOCK_REGION, pthread_mutex_lock, ROLE_WRAPPER, false);
DESCRIBE_AS(trying, "pthread_mutex_trylock", pthread_mutex_trylock, ROLE_WRAPPER, false);
DESCRIBE_AS(unlocking, "pthread_mutex_unlock", pthread_mutex_unlock, ROLE_WRAPPER, false);

/* Under a budget, the threads in a recorded call that ends by acquiring a lock. Locks may share a count. */
static atomic_uint waiter_counts[1021];

static atomic_uint *waiters_for(const void *lock)
{
    return &waiter_counts[(uintptr_t)lock % COUNT_OF(waiter_counts)];
}

static bool is_awaited(const void *lock)
{
    return atomic_load_explicit(waiters_for(lock), memory_order_relaxed) > 0;
}

static void count_waiter(enum effect effect, const void *lock, int change)
{
    if (effect & ACQUIRES && process.settings.budget_percent > 0 && process.wants_records)
        atomic_fetch_add_explicit(waiters_for(lock), (unsigned)change, memory_order_relaxed);
}

/* A wait ends with the holder's release, which needs an acquisition even if the budget has dropped that call. */
static void trace_release(struct recorder *recorder, const struct pthread_function *function, const void *lock,
                          uint64_t time)
{
    bool is_mutex = function->address != (void (*)(void))pthread_rwlock_unlock;
    bool may_be_unseen = is_mutex && (are_dropped(&locking.calls) || are_dropped(&trying.calls));
    if (may_be_unseen && is_awaited(lock) && !is_lock_traced(recorder, (uintptr_t)lock))
        trace_lock_acquired(recorder, PARADIGM_PTHREAD, (uintptr_t)lock, time);
    trace_lock_released(recorder, PARADIGM_PTHREAD, (uintptr_t)lock, time);
}

static bool before_call(struct pthread_function *function, const uintptr_t *slot, enum effect effect, const void *lock)
{
    uint64_t time;
    struct recorder *recorder = enter_pthread_call(function, slot, &time);
    if (!recorder)
        return false;
    if (effect & RELEASES && wants_records(recorder))
        trace_release(recorder, function, lock, time);
    if (effect & DESTROYS && wants_records(recorder))
        forget_lock((uintptr_t)lock);
    recorder_release(recorder);
    count_waiter(effect, lock, 1);
    return true;
}

static void end_call(const uintptr_t *slot, enum effect effect, const void *lock, int result)
{
    uint64_t time;
    struct recorder *recorder = resume_wrapped_call(slot, &time);
    if (!recorder)
        return;
    bool is_held = result == 0 || result == EOWNERDEAD || (effect == WAITS && result == ETIMEDOUT);
    if (effect & ACQUIRES && is_held && wants_records(recorder))
        trace_lock_acquired(recorder, PARADIGM_PTHREAD, (uintptr_t)lock, time);
    leave_wrapped_call(recorder, time);
}

static void after_call(const uintptr_t *slot, enum effect effect, const void *lock, int result)
{
    count_waiter(effect, lock, -1);
    end_call(slot, effect, lock, result);
}

ALWAYS_INLINE int call_on_mutex(struct pthread_function *function, const uintptr_t *slot, enum effect effect,
                                int (*real)(pthread_mutex_t *), pthread_mutex_t *mutex)
{
    if (!before_call(function, slot, effect, mutex))
        return real(mutex);
    int result = real(mutex);
    after_call(slot, effect, mutex, result);
    return result;
}

/* Such a mutex is not tried first: if it is beyond recovery, the C library's trylock leaves it locked. */
static bool is_robust(const pthread_mutex_t *mutex)
{
    enum { ROBUST_KIND = 16 };
    return __atomic_load_n(&mutex->__data.__kind, __ATOMIC_RELAXED) & ROBUST_KIND;
}

/* Under a budget, a call that has to wait has a region of its own, which stays if the others are dropped. */
EXPORTED int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    bool is_dropped = are_dropped(&locking.calls);
    if (!is_dropped && (process.settings.budget_percent == 0 || !is_instrumented_code(*OWN_SLOT())))
        return call_on_mutex(&locking, OWN_SLOT(), ACQUIRES, NEXT(pthread_mutex_lock), mutex);
    if (unlikely(is_robust(mutex))) {
        bool is_taken = __atomic_load_n(&mutex->__data.__lock, __ATOMIC_RELAXED) != 0;
        return call_on_mutex(is_taken ? &contending : &locking, OWN_SLOT(), ACQUIRES, NEXT(pthread_mutex_lock), mutex);
    }
    int result = NEXT(pthread_mutex_trylock)(mutex);
    if (unlikely(result == EBUSY))
        return call_on_mutex(&contending, OWN_SLOT(), ACQUIRES, NEXT(pthread_mutex_lock), mutex);
    if (!is_dropped && before_call(&locking, OWN_SLOT(), NO_EFFECT, mutex))
        end_call(OWN_SLOT(), ACQUIRES, mutex, result);
    return result;
}

EXPORTED int pthread_mutex_trylock(pthread_mutex_t *mutex)
{
    if (are_dropped(&trying.calls))
        return WITHOUT_TAIL_CALL(NEXT(pthread_mutex_trylock)(mutex));
    return call_on_mutex(&trying, OWN_SLOT(), ACQUIRES, NEXT(pthread_mutex_trylock), mutex);
}

ALWAYS_INLINE bool trace_needs_release(const pthread_mutex_t *mutex)
{
    const struct recorder *recorder = current_recorder;
    return is_awaited(mutex) || (state_of(recorder) == RECORDER_FREE && arrlenu(recorder->held_locks) > 0 &&
                                 is_lock_traced(recorder, (uintptr_t)mutex));
}

EXPORTED int pthread_mutex_unlock(pthread_mutex_t *mutex)
{
    if (are_dropped(&unlocking.calls) && !trace_needs_release(mutex))
        return WITHOUT_TAIL_CALL(NEXT(pthread_mutex_unlock)(mutex));
    return call_on_mutex(&unlocking, OWN_SLOT(), RELEASES, NEXT(pthread_mutex_unlock), mutex);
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
EXPAND(WRAP, pthread_mutex_timedlock, ACQUIRES, TIMED(pthread_mutex_t))
EXPAND(WRAP, pthread_mutex_clocklock, ACQUIRES, CLOCKED(pthread_mutex_t))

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

WRAP_VERSION(pthread_cond_init, CONDITIONS_VERSION, NO_EFFECT, NULL,
             (pthread_cond_t * object, const pthread_condattr_t *kind), (object, kind))
EXPAND(WRAP_VERSION, pthread_cond_destroy, CONDITIONS_VERSION, NO_EFFECT, NULL, PLAIN(pthread_cond_t))
EXPAND(WRAP_VERSION, pthread_cond_signal, CONDITIONS_VERSION, NO_EFFECT, NULL, PLAIN(pthread_cond_t))
EXPAND(WRAP_VERSION, pthread_cond_broadcast, CONDITIONS_VERSION, NO_EFFECT, NULL, PLAIN(pthread_cond_t))
WRAP_VERSION(pthread_cond_wait, CONDITIONS_VERSION, WAITS, mutex, (pthread_cond_t * object, pthread_mutex_t *mutex),
             (object, mutex))
WRAP_VERSION(pthread_cond_timedwait, CONDITIONS_VERSION, WAITS, mutex,
             (pthread_cond_t * object, pthread_mutex_t *mutex, const struct timespec *deadline),
             (object, mutex, deadline))
WRAP_VERSION(pthread_cond_clockwait, "GLIBC_2.30", WAITS, mutex,
             (pthread_cond_t * object, pthread_mutex_t *mutex, clockid_t clock, const struct timespec *deadline),
             (object, mutex, clock, deadline))
