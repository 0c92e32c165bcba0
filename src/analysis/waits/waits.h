/* Finds the wait states. Each family matches its own records and offers waits to calls; then the waits are settled. */
#pragma once

#include "analysis/replay/replay.h"

/* The moment at which another location let a call go on. */
struct arrival {
    uint64_t time;
    uint64_t leave; /* of the call in which it arrived */
    uint32_t location, call;
};

static inline struct arrival arrival_of(const struct timeline *timeline, uint32_t call)
{
    return (struct arrival){timeline->calls[call].enter, timeline->calls[call].leave, timeline->location, call};
}

/* Returns the call's wait, valid until the next offer, if that is now the one offered; else NULL. */
struct wait *offer_wait(struct timeline *timeline, struct wait wait);

/* The same for the time from a call's beginning until an arrival. In a poll or probe, the metric becomes theirs. */
struct wait *offer_arrival(struct timeline *timeline, uint32_t call, enum analysis_metric metric,
                           struct arrival arrival);

/* NULL if the call has none so far. */
static inline struct wait *offered_wait(const struct timeline *timeline, uint32_t call)
{
    return timeline->wait_of_call && timeline->wait_of_call[call] ? &timeline->waits[timeline->wait_of_call[call] - 1]
                                                                  : NULL;
}

/* All of these are collective. The families also tell require_order what has to come before what. */
void match_messages(struct analysis *analysis);
void match_collectives(struct analysis *analysis);
void match_one_sided(struct analysis *analysis);
void match_teams(struct analysis *analysis, const struct teams *teams);
void match_handovers(struct analysis *analysis);
void match_devices(struct analysis *analysis);

/* Undoes the matching, so that it can be repeated. */
void forget_waits(struct analysis *analysis);

/* Turns time and waits into values, and takes the waiting out of the slices, which from then on hold work. */
void settle_waits(struct analysis *analysis);
