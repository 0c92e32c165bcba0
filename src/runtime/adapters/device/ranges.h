/* Regions that a thread begins and ends in separate callbacks, where the end does not say which. */
#pragma once

#include "runtime/adapters/device/calls.h"

enum { DEEPEST_RANGE = 64 };

/* One thread's. A zeroed one is empty. */
struct range_stack {
    size_t depth;
    struct device_call calls[DEEPEST_RANGE];
};

/* Both return the level of the range, from 0. */
ALWAYS_INLINE int push_range(struct range_stack *stack, const struct region *region)
{
    if (stack->depth < DEEPEST_RANGE)
        device_call_begin(&stack->calls[stack->depth], region, OWN_SLOT(), true);
    return (int)stack->depth++;
}

/* -1 if there is none. */
ALWAYS_INLINE int pop_range(struct range_stack *stack)
{
    if (stack->depth == 0)
        return -1;
    if (--stack->depth < DEEPEST_RANGE)
        device_call_end(&stack->calls[stack->depth], (struct device_wait){0});
    return (int)stack->depth;
}
