/* Sleeps between polls, which the analysis counts as waiting. All others stay part of their callers. */
#include <time.h>

#include "runtime/adapters/libc/calls.h"

static bool begin_sleep(const struct library_function *function, const uintptr_t *slot)
{
    int saved_errno = errno;
    uint64_t time;
    struct recorder *recorder = current_recorder->has_polled_in_vain ? enter_library_call(function, slot, &time) : NULL;
    if (recorder)
        recorder_release(recorder);
    errno = saved_errno;
    return recorder != NULL;
}

static void end_sleep(const uintptr_t *slot)
{
    int saved_errno = errno;
    end_wrapped_call(slot);
    errno = saved_errno;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define SLEEP(type, symbol, parameters, arguments)                          \
    WRAP_IN(sleeps, type, symbol, #symbol, ROLE_FUNCTION, NULL, parameters) \
    {                                                                       \
        bool is_recorded = begin_sleep(&symbol##_function, OWN_SLOT());     \
        type result = REAL(symbol) arguments;                               \
        if (is_recorded)                                                    \
            end_sleep(OWN_SLOT());                                          \
        return result;                                                      \
    }
// NOLINTEND(bugprone-macro-parentheses)

SLEEP(unsigned, sleep, (unsigned seconds), (seconds))
SLEEP(int, usleep, (unsigned microseconds), (microseconds))
SLEEP(int, nanosleep, (const struct timespec *length, struct timespec *rest), (length, rest))
SLEEP(int, clock_nanosleep, (clockid_t clock, int flags, const struct timespec *length, struct timespec *rest),
      (clock, flags, length, rest))

DEFINE_FAMILY(sleeps, "POSIX");

void redirect_sleeps(void)
{
    redirect(&all_sleeps);
}
