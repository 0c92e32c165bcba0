/* The overhead budget. The watcher reviews the threads' call counts, and condemns the functions that cost too much. A
 * thread that next calls one then asks the compiler adapter again, which drops it as it would a filtered one.
 * I/O and mutex calls are dropped at once, and their wrappers test for that. */
#pragma once

#include "runtime/core/regions.h"

enum standing { STANDING_RECORDED, STANDING_CONDEMNED, STANDING_DROPPED, STANDING_PROTECTED };

/* The functions that have one symbol, and so one fate. Dropped and protected are final. */
struct namesakes {
    _Atomic(enum standing) standing;
    bool is_library_call;
    uint64_t visits, recent_visits; /* the watcher's */
};

/* Does nothing to those that are dropped. */
void protect_functions(struct namesakes *functions);

static inline bool is_on_its_way_out(const struct measured_region *region)
{
    enum standing standing = region->namesakes ? region->namesakes->standing : STANDING_RECORDED;
    return standing == STANDING_CONDEMNED || standing == STANDING_DROPPED;
}

ALWAYS_INLINE bool are_dropped(const struct namesakes *functions)
{
    return atomic_load_explicit(&functions->standing, memory_order_relaxed) == STANDING_DROPPED;
}

/* Keeps a dropped call's wrapper on the stack, so that samples give the call's time to its caller. */
#define WITHOUT_TAIL_CALL(call)      \
    ({                               \
        __auto_type returned = call; \
        __asm__ volatile("");        \
        returned;                    \
    })

/* Lets the budget, if there is one, drop a library call. */
void offer_to_budget(struct measured_region *region, struct namesakes *calls) RUNTIME_API(offer_to_budget);

/* For the watcher, as often as it likes. Returns the seconds until the next review is due. */
double review_budget(void);
