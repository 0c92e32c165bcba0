/* Like the hooks that call it, this file is compiled without vector registers. */
#include "runtime/adapters/counters/counters.h"

/* Kept out of count_quickly, whose other ways then save no registers. */
__attribute__((noinline)) static void count_from_kernel(const struct counting_thread *thread, union value *values)
{
    for (uint32_t i = 0; i < thread->set_count; i++) {
        const struct counter_set *set = &thread->sets[i];
        union value *readings = thread->readings + set->first;
        union value *previous = thread->previous + set->first;
        for (uint32_t counter = 0; counter < set->count; counter++)
            previous[counter].count = readings[counter].count;
        if (thread->states[i])
            set->source->read(set, thread->states[i], readings);
        for (uint32_t counter = 0; counter < set->count; counter++)
            values[set->counters[counter].metric].count += readings[counter].count - previous[counter].count;
    }
}

static void count_directly(const uintptr_t *values)
{
    const struct counting_thread *thread = own_counting_thread;
    int saved_errno = *thread->error_number;
    for (size_t i = 0; i < thread->counter_count; i++) {
        uint64_t reading = thread->direct[i].read(thread->direct[i].id);
        ((union value *)values)[thread->direct[i].metric].count += reading - thread->readings[i].count;
        thread->readings[i].count = reading;
    }
    *thread->error_number = saved_errno;
}

bool count_quickly(struct recorder *recorder)
{
    const struct counting_thread *thread = own_counting_thread;
    struct node *node = recorder->top->node;
    if (!is_counting_for(thread, recorder) || custom_value_count(node) < thread->values_for_quick_count)
        return false;
    if (thread->direct)
        call_preserving_registers(count_directly, (const uintptr_t *)node->custom_values);
    else if (thread->reads_only_kernel)
        count_from_kernel(thread, node->custom_values);
    else
        call_preserving_registers(count_any_kind, (const uintptr_t *)recorder);
    return true;
}
