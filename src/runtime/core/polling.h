/* Under a budget, keeps polling loops from flooding the trace: what such a loop does within a millisecond becomes one
 * visit of each of its call paths, with the total of their time. The profile is not affected. */
#pragma once

#include "runtime/core/events.h"
#include "runtime/core/process.h"

void condense_polls(struct recorder *recorder) RUNTIME_API(condense_polls);

/* Right after entering a call that asks without waiting. */
ALWAYS_INLINE void note_poll(struct recorder *recorder)
{
    recorder->has_polled_in_vain = true;
    if (is_tracing(recorder) && unlikely(process.settings.budget_percent > 0))
        condense_polls(recorder);
}
