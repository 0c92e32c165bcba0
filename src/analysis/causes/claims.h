/* A wait is explained by comparing what its waiter and its causer did since the two last synchronised. The causer
 * keeps a claim for each wait that it caused. All arrays are growable arrays. */
#pragma once

#include "analysis/parallel/mail.h"

/* The stretch of a timeline from an earlier synchronisation to the beginning of a call. */
struct interval {
    int64_t opening_ticks; /* what counts of the opening call */
    uint32_t opening_call; /* NO_ID for the start of the timeline */
    uint32_t first_wait;   /* of those that lie in it */
};

struct claim {
    uint32_t call;
    uint32_t waiter, wait;
    uint32_t end_wait; /* of those in the interval */
    struct interval interval;
    double scale; /* the wait, over all the excess work and the waiting in the interval */
    uint8_t metric;
    bool is_in_meeting;
};

/* Cost that is passed back to a wait, per tick of it, by the kind of the waiting at the end of the chain. */
struct rate {
    uint64_t value; /* fixed point, so that the order of adding makes no difference */
    uint32_t kind;
    uint32_t next; /* 0 at the end of a list */
};

#define RATE_UNIT 0x1p36

struct ledger {
    struct interval *intervals; /* by wait */
    uint64_t *waiting_before;   /* by wait, and for their end */
    uint32_t *claim_of_wait;    /* by wait: its index at the causer, if it passes cost on; else NO_ID */
    uint32_t *first_rate;       /* by wait */
    struct rate *rates;
    struct claim *claims; /* in order of waiter and wait */
    struct checkpoints {
        uint32_t stride;
        uint64_t *ticks; /* of each call path before every stride-th slice */
    } checkpoints;
};

struct ledgers {
    struct analysis *analysis;
    struct ledger *all; /* by local location */
    struct mail mail;
};

static inline struct ledger *ledger_of(const struct ledgers *ledgers, uint32_t location)
{
    return &ledgers->all[location - ledgers->analysis->first];
}

static inline bool has_cost(const struct wait *wait)
{
    return wait->duration > 0 && delay_kind_of(wait->metric) != DELAY_NONE;
}

/* The share of the interval's excess work and waiting that is charged. A message cannot cost more than they took. */
static inline double claim_share(const struct claim *claim)
{
    bool is_message = claim->metric == METRIC_LATE_SENDER || claim->metric == METRIC_LATE_RECEIVER;
    return is_message && claim->scale > 1 ? 1 : claim->scale;
}

/* Think of `count` waits as the leaves of a binary tree in which node n has the children 2n and 2n + 1. The few nodes
 * that together have just the waits of a claim's interval below them let it reach all of those at once. */
struct cover {
    size_t low, high;
};

static inline struct cover cover_of(const struct claim *claim, size_t count)
{
    return (struct cover){count + claim->interval.first_wait, count + claim->end_wait};
}

/* 0 after the last. */
static inline size_t next_covering_node(struct cover *cover)
{
    for (; cover->low < cover->high; cover->low /= 2, cover->high /= 2) {
        if (cover->low % 2)
            return cover->low++;
        if (cover->high % 2)
            return --cover->high;
    }
    return 0;
}

/* How many threads of a rank stand idle while this location is outside parallel regions. */
uint32_t idle_threads(const struct analysis *analysis, struct timeline *timeline);

/* Collective. Makes the claims, and finds the intervals of both sides. */
void file_claims(struct ledgers *ledgers);

/* Collective. Fills in the rates of all waits, going from the later ones to the earlier. */
void pass_costs_back(struct ledgers *ledgers);
