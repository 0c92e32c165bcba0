/* libgomp's entry points for loops, sections, single and barriers. Static loops, master and most atomics call none. */
#include "runtime/adapters/openmp/constructs.h"
#include "runtime/core/interposition.h"

/* All take only integers and pointers, at most ten. Passing on more than there are does no harm. */
#define START(function, construct)                                                                                 \
    INTERPOSE(uintptr_t, function, long a, long b, long c, long d, long e, long f, long g, long h, long i, long j) \
    {                                                                                                              \
        construct_begins(OWN_SLOT(), HERE(construct));                                                             \
        return NEXT(function)(a, b, c, d, e, f, g, h, i, j);                                                       \
    }

#define LOOP_START(schedule)                          \
    START(GOMP_loop##schedule##_start, CONSTRUCT_FOR) \
    START(GOMP_loop_ull##schedule##_start, CONSTRUCT_FOR)

#define LOOP_STARTS(order)      \
    LOOP_START(order)           \
    LOOP_START(order##_static)  \
    LOOP_START(order##_dynamic) \
    LOOP_START(order##_guided)  \
    LOOP_START(order##_runtime)

LOOP_STARTS()
LOOP_STARTS(_ordered)
LOOP_STARTS(_doacross)
LOOP_START(_nonmonotonic_dynamic)
LOOP_START(_nonmonotonic_guided)
LOOP_START(_nonmonotonic_runtime)
LOOP_START(_maybe_nonmonotonic_runtime)
START(GOMP_sections_start, CONSTRUCT_SECTIONS)
START(GOMP_sections2_start, CONSTRUCT_SECTIONS)

/* The cancellable forms return whether the construct was cancelled; for the others the result means nothing. */
#define WAIT(function, barrier, role)                \
    INTERPOSE(bool, function, void)                  \
    {                                                \
        construct_begins(OWN_SLOT(), HERE(barrier)); \
        bool is_cancelled = NEXT(function)();        \
        wait_ends(OWN_SLOT(), role);                 \
        return is_cancelled;                         \
    }

/* Ends the barrier, and the worksharing construct that it closes. */
static void wait_ends(const uintptr_t *slot, enum role worksharing)
{
    struct recorder *recorder = acquire_settled(slot);
    if (!recorder)
        return;
    uint64_t time = recorder_now(recorder);
    leave_construct(recorder, ROLE_BARRIER, time);
    if (worksharing != ROLE_UNKNOWN)
        leave_construct(recorder, worksharing, time);
    recorder_release(recorder);
}

WAIT(GOMP_barrier, CONSTRUCT_ANY_BARRIER, ROLE_UNKNOWN)
WAIT(GOMP_barrier_cancel, CONSTRUCT_ANY_BARRIER, ROLE_UNKNOWN)
WAIT(GOMP_loop_end, CONSTRUCT_IMPLICIT_BARRIER, ROLE_LOOP)
WAIT(GOMP_loop_end_cancel, CONSTRUCT_IMPLICIT_BARRIER, ROLE_LOOP)
WAIT(GOMP_sections_end, CONSTRUCT_IMPLICIT_BARRIER, ROLE_SECTIONS)
WAIT(GOMP_sections_end_cancel, CONSTRUCT_IMPLICIT_BARRIER, ROLE_SECTIONS)

INTERPOSE(void, GOMP_loop_end_nowait, void)
{
    NEXT(GOMP_loop_end_nowait)();
    construct_ends(OWN_SLOT(), ROLE_LOOP);
}

INTERPOSE(void, GOMP_sections_end_nowait, void)
{
    NEXT(GOMP_sections_end_nowait)();
    construct_ends(OWN_SLOT(), ROLE_SECTIONS);
}

/* No call marks the end of the block, so the region is only the choice of a thread. */
INTERPOSE(bool, GOMP_single_start, void)
{
    construct_begins(OWN_SLOT(), HERE(CONSTRUCT_SINGLE));
    bool is_chosen = NEXT(GOMP_single_start)();
    construct_ends(OWN_SLOT(), ROLE_SINGLE);
    return is_chosen;
}

/* The chosen thread gets NULL, and the others wait here for its values. */
INTERPOSE(void *, GOMP_single_copy_start, void)
{
    construct_begins(OWN_SLOT(), HERE(CONSTRUCT_SINGLE));
    void *values = NEXT(GOMP_single_copy_start)();
    if (values)
        construct_ends(OWN_SLOT(), ROLE_SINGLE);
    return values;
}

INTERPOSE(void, GOMP_single_copy_end, void *values)
{
    NEXT(GOMP_single_copy_end)(values);
    construct_ends(OWN_SLOT(), ROLE_SINGLE);
}
