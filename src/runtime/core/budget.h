/* The overhead budget. The watcher reviews the threads' call counts, and condemns the functions that cost too much. A
 * thread that next calls one then asks the compiler adapter again, which drops it as it would a filtered one. */
#pragma once

#include "runtime/core/regions.h"

enum standing { STANDING_RECORDED, STANDING_CONDEMNED, STANDING_DROPPED, STANDING_PROTECTED };

/* The functions that have one symbol, and so one fate. Dropped and protected are final. */
struct namesakes {
    _Atomic(enum standing) standing;
    uint64_t recent_visits; /* the watcher's */
};

/* Does nothing to those that are dropped. */
void protect_functions(struct namesakes *functions);

static inline bool is_on_its_way_out(const struct measured_region *region)
{
    enum standing standing = region->namesakes ? region->namesakes->standing : STANDING_RECORDED;
    return standing == STANDING_CONDEMNED || standing == STANDING_DROPPED;
}

/* For the watcher, as often as it likes. Returns the seconds until the next review is due. */
double review_budget(void);
