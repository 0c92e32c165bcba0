/* Like the hooks that call it, this file is compiled without vector registers. */
#include "runtime/adapters/counters/counters.h"

bool count_quickly(struct recorder *recorder)
{
    struct counting_thread *thread = own_counting_thread;
    struct node *node = recorder->top->node;
    if (!is_counting_for(thread, recorder) || custom_value_count(node) < thread->values_for_quick_count)
        return false;
    for (uint32_t i = 0; i < thread->set_count; i++) {
        const struct counter_set *set = &thread->sets[i];
        union value *readings = thread->readings + set->first;
        union value *previous = thread->previous + set->first;
        for (uint32_t counter = 0; counter < set->count; counter++)
            previous[counter].count = readings[counter].count;
        if (thread->states[i])
            set->source->read(set, thread->states[i], readings);
        for (uint32_t counter = 0; counter < set->count; counter++)
            node->custom_values[set->counters[counter].metric].count +=
                readings[counter].count - previous[counter].count;
    }
    return true;
}
