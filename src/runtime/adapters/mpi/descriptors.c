#include "runtime/adapters/mpi/descriptors.h"

#include <fcntl.h>

#include "runtime/adapters/mpi/life_cycle.h"
#include "runtime/core/interposition.h"

/* Loops that close everything count upwards, so the lowest descriptors are enough. */
enum { WATCHED = 256 };

static bool was_open[WATCHED], is_of_library[WATCHED];
static pid_t owner; /* the child of a vfork shares our memory */

void note_program_descriptors(void)
{
    for (int descriptor = 0; descriptor < WATCHED; descriptor++)
        was_open[descriptor] = fcntl(descriptor, F_GETFD) >= 0;
}

void note_library_descriptors(void)
{
    owner = getpid();
    const char *to_launcher = getenv("PMI_FD");
    long inherited = to_launcher ? strtol(to_launcher, NULL, 10) : -1;
    for (int descriptor = STDERR_FILENO + 1; descriptor < WATCHED; descriptor++)
        is_of_library[descriptor] =
            descriptor == inherited || (!was_open[descriptor] && fcntl(descriptor, F_GETFD) >= 0);
}

/* The library's own threads close descriptors too, whose numbers the program may then get. */
static void before_closing(unsigned first, unsigned last)
{
    for (unsigned descriptor = first; descriptor <= last && descriptor < WATCHED; descriptor++) {
        if (!is_of_library[descriptor] || getpid() != owner)
            continue;
        is_of_library[descriptor] = false;
        if (finalize_is_deferred() && gettid() == owner)
            finish_if_finalized();
    }
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

EXPORTED int close(int descriptor)
{
    before_closing((unsigned)descriptor, (unsigned)descriptor);
    return NEXT(close)(descriptor);
}

EXPORTED int close_range(unsigned first, unsigned last, int flags)
{
    if (!(flags & CLOSE_RANGE_CLOEXEC))
        before_closing(first, last);
    return NEXT(close_range)(first, last, flags);
}

EXPORTED void closefrom(int first)
{
    before_closing((unsigned)first, WATCHED);
    NEXT(closefrom)(first);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
