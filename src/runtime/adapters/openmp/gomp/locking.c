/* libgomp's entry points for mutual exclusion. */
#include "runtime/adapters/openmp/mutexes.h"
#include "runtime/core/interposition.h"

static const char unnamed_critical;

INTERPOSE(void, GOMP_critical_start, void)
{
    construct_begins(OWN_SLOT(), HERE(CONSTRUCT_CRITICAL));
    NEXT(GOMP_critical_start)();
    block_begins(OWN_SLOT(), HERE(CONSTRUCT_CRITICAL_BLOCK), (uintptr_t)&unnamed_critical);
}

INTERPOSE(void, GOMP_critical_end, void)
{
    block_ends(OWN_SLOT(), ROLE_CRITICAL_SBLOCK, ROLE_CRITICAL, (uintptr_t)&unnamed_critical);
    NEXT(GOMP_critical_end)();
}

INTERPOSE(void, GOMP_critical_name_start, void **name)
{
    construct_begins(OWN_SLOT(), HERE(CONSTRUCT_CRITICAL));
    NEXT(GOMP_critical_name_start)(name);
    block_begins(OWN_SLOT(), HERE(CONSTRUCT_CRITICAL_BLOCK), (uintptr_t)name);
}

INTERPOSE(void, GOMP_critical_name_end, void **name)
{
    block_ends(OWN_SLOT(), ROLE_CRITICAL_SBLOCK, ROLE_CRITICAL, (uintptr_t)name);
    NEXT(GOMP_critical_name_end)(name);
}

INTERPOSE(void, GOMP_ordered_start, void)
{
    construct_begins(OWN_SLOT(), HERE(CONSTRUCT_ORDERED));
    NEXT(GOMP_ordered_start)();
    block_begins(OWN_SLOT(), HERE(CONSTRUCT_ORDERED_BLOCK), 0);
}

INTERPOSE(void, GOMP_ordered_end, void)
{
    block_ends(OWN_SLOT(), ROLE_ORDERED_SBLOCK, ROLE_ORDERED, 0);
    NEXT(GOMP_ordered_end)();
}

INTERPOSE(void, GOMP_atomic_start, void)
{
    construct_begins(OWN_SLOT(), HERE(CONSTRUCT_ATOMIC));
    NEXT(GOMP_atomic_start)();
}

INTERPOSE(void, GOMP_atomic_end, void)
{
    NEXT(GOMP_atomic_end)();
    construct_ends(OWN_SLOT(), ROLE_ATOMIC);
}

/* Older versions of these symbols have other locks. Only the test functions have a result. */
#define LOCK_FUNCTION(function, construct, change)                                      \
    INTERPOSE(int, function, void *lock)                                                \
    {                                                                                   \
        uint64_t began_at = lock_call_begins(OWN_SLOT());                               \
        int result = NEXT_VERSION(function, "OMP_3.0")(lock);                           \
        lock_function_called(OWN_SLOT(), construct, (uintptr_t)lock, change, began_at); \
        return result;                                                                  \
    }

/* For C and for Fortran. */
#define LOCK_FUNCTIONS(verb, construct, change)                          \
    LOCK_FUNCTION(omp_##verb##_lock, construct##_LOCK, change)           \
    LOCK_FUNCTION(omp_##verb##_lock_, construct##_LOCK, change)          \
    LOCK_FUNCTION(omp_##verb##_nest_lock, construct##_NEST_LOCK, change) \
    LOCK_FUNCTION(omp_##verb##_nest_lock_, construct##_NEST_LOCK, change)

LOCK_FUNCTIONS(init, CONSTRUCT_INIT, LOCK_UNCHANGED)
LOCK_FUNCTIONS(destroy, CONSTRUCT_DESTROY, LOCK_DESTROYED)
LOCK_FUNCTIONS(set, CONSTRUCT_SET, LOCK_ACQUIRED)
LOCK_FUNCTIONS(unset, CONSTRUCT_UNSET, LOCK_RELEASED)
LOCK_FUNCTIONS(test, CONSTRUCT_TEST, result ? LOCK_ACQUIRED : LOCK_UNCHANGED)
