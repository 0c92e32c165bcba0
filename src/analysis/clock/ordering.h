/* The clock condition: what causes something else must not have a later timestamp. */
#pragma once

#include "analysis/clock/dependencies.h"
#include "analysis/parallel/mail.h"

/* A correction moves all events at the start of a call by one amount, and all at its end by another. So a location
 * has two nodes for each call, in order of time. After them come its hubs, which have no place in that order. */
struct moment {
    uint32_t location, node;
    uint64_t time;
};

/* The target's node must move at least `lag` further than the source's. It is posted to the source. */
struct ordering {
    uint32_t source_node;
    uint32_t target, target_node;
    int64_t lag;
} __attribute__((packed, aligned(4)));

static inline struct moment call_start(uint32_t location, uint32_t call, uint64_t time)
{
    return (struct moment){location, 2 * call, time};
}

static inline struct moment call_end(uint32_t location, uint32_t call, uint64_t time)
{
    return (struct moment){location, 2 * call + 1, time};
}

/* A moment that stands between many causes and many effects. */
static inline struct moment make_hub(const struct worker *worker, struct timeline *own, uint64_t time)
{
    uint32_t hub = worker->analysis->orderings || worker->analysis->dependencies ? own->hub_count++ : 0;
    return (struct moment){own->location, first_hub(own) + hub, time};
}

/* For forecasts only. `own` is the location of the running task. */
static inline void keep_dependency(struct worker *worker, const struct timeline *own, struct moment cause,
                                   struct moment effect)
{
    if (unlikely(worker->analysis->dependencies))
        arrput(worker->analysis->dependencies->of_location[own->location],
               ((struct dependency){effect.node, effect.location, cause.node, cause.location}));
}

/* Collects the ordering too, if that is being done. */
static inline void keep_order(struct worker *worker, const struct timeline *own, struct moment cause,
                              struct moment effect)
{
    keep_dependency(worker, own, cause, effect);
    if (unlikely(worker->analysis->orderings)) {
        struct ordering ordering = {cause.node, effect.location, effect.node, (int64_t)(cause.time - effect.time)};
        POST(worker->analysis->orderings, own, cause.location, ordering);
    }
}

/* The same where timestamps in the wrong order prove the clocks wrong. */
static inline void require_order(struct worker *worker, const struct timeline *own, struct moment cause,
                                 struct moment effect)
{
    worker->violations += effect.time < cause.time;
    keep_order(worker, own, cause, effect);
}

/* Collective. Moves the times in all timelines so that the posted orderings hold, by the controlled logical clock.
 * Returns the largest move. */
uint64_t correct_clocks(struct analysis *analysis, struct mail *orderings);
