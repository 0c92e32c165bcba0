/* Parallel regions, for both runtimes.
 *
 * A worker's location belongs to its place in a team, not to a thread: the runtime may use other threads each time, and
 * a team's members must be known when the first of them begins. A worker does not learn when the closing barrier ends.
 * The master notes that, and whoever takes the worker's place next ends the region for it. */
#pragma once

#include "runtime/adapters/openmp/constructs.h"

enum { CACHE_LINE = 64 };

struct crew;
struct running_task;

/* A location's part in a team. */
struct membership { // NOLINT(clang-analyzer-optin.performance.Padding)
    struct recorder *recorder;
    struct membership *outer; /* in the enclosing team */
    uint32_t thread_number;
    uint32_t team_id;    /* the communicator in the trace, or NO_ID */
    uint32_t generation; /* of the task that it created last */
    uint32_t team_size;
    size_t depth, region_depth; /* of the frame below the region, and of its own */
    bool is_open;
    uint64_t began_at;
    struct running_task *tasks;             /* growable array, the innermost last */
    struct crew *inner_crew;                /* for the regions that it starts */
    _Alignas(CACHE_LINE) uint64_t ended_at; /* written by the master */
};

/* One execution of a parallel region. The master's, and read by the others. */
struct team {
    struct crew *crew; /* NULL if the region is not recorded */
    struct node *origin;
    uintptr_t region_key, barrier_key;
};

/* Outside any team, one that is not open. */
struct membership *membership_of(struct recorder *recorder);

/* The master calls these two around the region. */
void team_fork(struct team *team, const uintptr_t *slot, uint32_t requested);
void team_join(const struct team *team);

/* A lasting copy of what the members read about a recorded region, a cache line at most; good until the next fork. When
 * a region runs again, they still have that line, and need not wait for it to come from the master's core. */
void *team_share(const struct team *team, const void *description, size_t size);

/* On each member, the master included. */
void member_begins(const struct team *team, uint32_t thread_number, uint32_t size);
void member_enters_closing_barrier(const struct team *team);

/* In the closing barrier a worker records nothing but tasks. This lets it, until the returned recorder is put back into
 * `current_recorder`. */
struct recorder *resume_for_task(void);
