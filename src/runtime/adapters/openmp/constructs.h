/* OpenMP constructs as regions, named after their place in the source. */
#pragma once

#include "runtime/core/events.h"

enum construct {
    /* At the address of their outlined function. */
    CONSTRUCT_OUTLINED_PARALLEL,
    CONSTRUCT_OUTLINED_CLOSING_BARRIER,
    CONSTRUCT_OUTLINED_FOR,
    CONSTRUCT_OUTLINED_SECTIONS,
    CONSTRUCT_OUTLINED_TASK,
    CONSTRUCT_OUTLINED_CREATE_TASK,
    CONSTRUCT_OUTLINED_TASKLOOP,
    CONSTRUCT_OUTLINED_TARGET,
    /* At the return address of a call to the runtime. */
    CONSTRUCT_PARALLEL,
    CONSTRUCT_TEAMS,
    CONSTRUCT_FOR,
    CONSTRUCT_FOR_OR_DO,
    CONSTRUCT_SECTIONS,
    CONSTRUCT_SINGLE,
    CONSTRUCT_SINGLE_BLOCK,
    CONSTRUCT_WORKSHARE,
    CONSTRUCT_MASTER,
    CONSTRUCT_BARRIER,
    CONSTRUCT_IMPLICIT_BARRIER,
    CONSTRUCT_ANY_BARRIER, /* becomes one of the two before, if the source tells which */
    CONSTRUCT_CRITICAL,
    CONSTRUCT_CRITICAL_BLOCK,
    CONSTRUCT_ORDERED,
    CONSTRUCT_ORDERED_BLOCK,
    CONSTRUCT_ATOMIC,
    CONSTRUCT_TASK,
    CONSTRUCT_CREATE_TASK,
    CONSTRUCT_TASKLOOP,
    CONSTRUCT_TASKWAIT,
    CONSTRUCT_TASKGROUP,
    CONSTRUCT_TARGET_DATA,
    CONSTRUCT_TARGET_END_DATA,
    CONSTRUCT_TARGET_ENTER_DATA,
    CONSTRUCT_TARGET_EXIT_DATA,
    CONSTRUCT_TARGET_UPDATE,
    /* Functions of the API, which have no place. */
    CONSTRUCT_INIT_LOCK,
    CONSTRUCT_DESTROY_LOCK,
    CONSTRUCT_SET_LOCK,
    CONSTRUCT_UNSET_LOCK,
    CONSTRUCT_TEST_LOCK,
    CONSTRUCT_INIT_NEST_LOCK,
    CONSTRUCT_DESTROY_NEST_LOCK,
    CONSTRUCT_SET_NEST_LOCK,
    CONSTRUCT_UNSET_NEST_LOCK,
    CONSTRUCT_TEST_NEST_LOCK,
    CONSTRUCT_COUNT,
};

ALWAYS_INLINE uintptr_t construct_key(enum construct construct, uintptr_t address)
{
    return site_key(FIRST_OPENMP_KIND + construct, construct < CONSTRUCT_INIT_LOCK ? address : 0);
}

/* At the place from which the running function was called. */
#define HERE(construct) construct_key(construct, *OWN_SLOT())

struct measured_region *resolve_construct(struct recorder *recorder, uintptr_t key);

ALWAYS_INLINE struct node *construct_node(struct recorder *recorder, struct node *parent, uintptr_t key)
{
    child_entry entry = find_child(&parent->children, key);
    return entry_node(likely(entry) ? entry : learn_child(recorder, parent, key, 0, resolve_construct));
}

/* Enters a construct that stays open until leave_construct, or until what encloses it ends. Frames must be settled. */
ALWAYS_INLINE bool enter_construct(struct recorder *recorder, uintptr_t key, uint64_t time)
{
    return enter_node(recorder, construct_node(recorder, recorder->top->node, key), lasting_slot, time);
}

/* Leaves the innermost open construct with that role, and what is open inside it. Does nothing if the present function
 * or task has none. */
void leave_construct(struct recorder *recorder, enum role role, uint64_t time);

/* The recorder with its frames settled, for a call from the OpenMP runtime or to it; NULL if nothing is recorded. */
ALWAYS_INLINE struct recorder *acquire_settled(const uintptr_t *slot)
{
    struct recorder *recorder = recorder_acquire();
    if (likely(recorder))
        settle_frames(recorder, slot);
    return recorder;
}

/* Whole events: each acquires the recorder and reads the clock. */
void construct_begins(const uintptr_t *slot, uintptr_t key);
void construct_ends(const uintptr_t *slot, enum role role);
