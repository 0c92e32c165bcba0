/* Turns a stack into regions, and makes them a recorder's open frames.
 *
 * Those frames are "unwound" ones. They last until another stack shows that they have ended; but below a frame that an
 * event has opened, such as a parallel region's, they stay as long as that does. */
#pragma once

#include "runtime/adapters/unwinding/walk.h"
#include "runtime/core/events.h"

enum { LONGEST_PATH = 2 * DEEPEST_STACK };

/* The outermost first. */
struct path {
    struct path_entry {
        struct measured_region *region;
        uintptr_t slot;
    } * entries;
    uint32_t count;
    const struct path_line *place; /* the innermost line of the program's, or NULL */
};

/* What a path builds on. Frames are given by index, since they may move. */
struct footing {
    size_t base;     /* the topmost that is not unwound */
    size_t first;    /* the one that the path's first entry is compared with */
    uintptr_t limit; /* the stack from here up is in frames already */
};

ALWAYS_INLINE bool is_unwound(const struct frame *frame)
{
    return frame->node->region->region.paradigm == PARADIGM_SAMPLING && frame->node->kind != NODE_CONTINUED;
}

ALWAYS_INLINE struct frame *base_frame(const struct recorder *recorder)
{
    struct frame *frame = recorder->top;
    while (is_unwound(frame))
        frame--;
    return frame;
}

/* False for a call of MPI, a barrier and the like. */
ALWAYS_INLINE bool runs_program_code(const struct frame *frame)
{
    const uint64_t waiting_roles = 1ULL << ROLE_BARRIER | 1ULL << ROLE_IMPLICIT_BARRIER | 1ULL << ROLE_CRITICAL |
                                   1ULL << ROLE_ORDERED | 1ULL << ROLE_ATOMIC | 1ULL << ROLE_TASK_CREATE |
                                   1ULL << ROLE_TASK_WAIT | 1ULL << ROLE_WRAPPER;
    const struct region *region = &frame->node->region->region;
    if (region->paradigm == PARADIGM_OPENMP)
        return !(waiting_roles >> region->role & 1);
    if (region->paradigm == PARADIGM_CUDA || region->paradigm == PARADIGM_OPENCL ||
        region->paradigm == PARADIGM_OPENACC)
        return region->role != ROLE_WRAPPER;
    return frame->node->kind == NODE_CONTEXT ||
           (region->paradigm != PARADIGM_MPI && region->paradigm != PARADIGM_PTHREAD &&
            region->paradigm != PARADIGM_NONE);
}

/* Defines the region that stands for callers that could not be found. */
bool paths_start(void);

struct footing find_footing(const struct recorder *recorder);

/* `path` needs room for LONGEST_PATH entries. Sites that have no name yet are left out, unless it `may_name` them. */
void make_path(struct path *path, const struct step *steps, uint32_t count, bool is_cut, uintptr_t limit,
               bool may_name);

/* Leaves the unwound frames that are not on the path, at the time of the last event, and enters the rest of it. An
 * entry time of 0 stands for now. */
void move_to_path(struct recorder *recorder, const struct footing *footing, const struct path *path,
                  uint64_t entered_at);
