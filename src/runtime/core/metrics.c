#include "runtime/core/metrics.h"

#include <string.h>

#include "runtime/core/process.h"

struct chain all_metrics;

uint32_t define_metric(struct arena *arena, struct custom_metric custom)
{
    struct defined_metric *defined = arena_allocate(arena, sizeof *defined);
    custom.metric.unique_name = arena_copy_text(arena, custom.metric.unique_name);
    custom.metric.unit = arena_copy_text(arena, custom.metric.unit);
    custom.metric.description = arena_copy_text(arena, custom.metric.description);
    if (!defined || !custom.metric.unique_name || !custom.metric.unit || !custom.metric.description)
        return NO_ID;
    defined->custom = custom;
    chain_add(&all_metrics, &defined->link);
    return defined->link.id;
}

union value *grow_custom_values(struct recorder *recorder, struct node *node, uint32_t metric)
{
    static _Thread_local union value lost __attribute__((tls_model("initial-exec")));
    size_t old_count = custom_value_count(node), count = metric + 1 > 2 * old_count ? metric + 1 : 2 * old_count;
    union value *values = arena_allocate(&recorder->arena, (1 + count) * sizeof *values);
    if (!values) {
        warn_of_missing_memory();
        return &lost;
    }
    values++->count = count;
    if (old_count)
        memcpy(values, node->custom_values, old_count * sizeof *values);
    node->custom_values = values;
    return &values[metric];
}
