/* The stacks that a recorder's events have had. A walk is decided by where it starts and by some of the words that it
 * reads. If all those are as before, so is its path, and comparing them costs far less than walking. */
#pragma once

#include "runtime/adapters/unwinding/paths.h"

enum { KNOWN_STACK_COUNT = 2048 };

struct known_stack {
    uintptr_t sp, limit;
    uint32_t generation, evidence_count;
    struct evidence *evidence;
    struct path path;
    uint64_t context; /* a hash of its sites */
    size_t room;      /* for the evidence and the path, which follows it */
};

struct known_stacks {
    struct known_stack stacks[KNOWN_STACK_COUNT];
    uint64_t walked_steps;
    /* For a stack that is new, or cannot be kept. */
    struct known_stack newest;
    struct step steps[DEEPEST_STACK];
    struct evidence evidence[MOST_EVIDENCE];
    struct path_entry entries[LONGEST_PATH];
};

ALWAYS_INLINE uint64_t mix_hash(uint64_t hash, uintptr_t word)
{
    return (hash ^ hash >> 29 ^ word) * 0x9e3779b97f4a7c15;
}

/* The callers of the function whose return address is in `slot`, up to the limit. `hint` is anything that tends to be
 * the same for the same callers. The result is good until the next call. */
const struct known_stack *find_callers(struct known_stacks *known, struct arena *arena, const uintptr_t *slot,
                                       uintptr_t limit, uint64_t hint);
