/* Metrics beyond time, visits and bytes. Those with the same name merge at the end. */
#pragma once

#include "format/otf2/archive_writer.h"
#include "runtime/core/events.h"

struct defined_metric {
    struct link link;
    struct custom_metric custom;
};

extern struct chain all_metrics;

/* Returns its id, or NO_ID when memory has run out. Copies the texts into the arena. Takes no lock. */
uint32_t define_metric(struct arena *arena, struct custom_metric custom) RUNTIME_API(define_metric);

ALWAYS_INLINE uint32_t custom_value_count(const struct node *node)
{
    return node->custom_values ? (uint32_t)node->custom_values[-1].count : 0;
}

union value *grow_custom_values(struct recorder *recorder, struct node *node, uint32_t metric)
    RUNTIME_API(grow_custom_values);

/* The node's value, zero at first. When memory has run out, a place whose contents are lost. */
ALWAYS_INLINE union value *custom_value(struct recorder *recorder, struct node *node, uint32_t metric)
{
    return likely(metric < custom_value_count(node)) ? &node->custom_values[metric]
                                                     : grow_custom_values(recorder, node, metric);
}

/* Does nothing unless tracing. */
ALWAYS_INLINE void trace_metric(struct recorder *recorder, uint64_t time, uint32_t metric, enum value_type type,
                                union value value)
{
    if (!is_tracing(recorder))
        return;
    if (unlikely(!trace_has_room(recorder, MODE_TRACE)))
        time = make_trace_room(recorder, time);
    recorder->trace.next =
        encode_metric(trace_begin_event(&recorder->trace, time), metric, trace_value_type(type), value.count);
}
