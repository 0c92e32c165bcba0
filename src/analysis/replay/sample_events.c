/* Samples, unwound call stacks and counters. */
#include <string.h>

#include "analysis/replay/state.h"

/* Makes the frames from unwinding those of `context`, of which the innermost `fresh` ones were entered anew. */
static void unwind_to(struct replay *replay, uint64_t time, uint32_t context, uint32_t fresh)
{
    const struct calling_context *contexts = replay->analysis->trace.contexts;
    arrsetlen(replay->context_chain, 0);
    for (uint32_t at = context;;) {
        uint32_t open = replay->top->type == FRAME_TEAM_ROOT ? NO_ID : replay->top->context;
        if (replay->top->context == at && (at == NO_ID || arrlenu(replay->context_chain) >= fresh))
            break;
        uint32_t open_depth = open == NO_ID ? 0 : contexts[open].depth;
        if (open_depth == 0 && at == NO_ID)
            break;
        if (at == NO_ID || open_depth > contexts[at].depth) {
            leave_top(replay, time);
        } else if (open_depth == contexts[at].depth && arrlenu(replay->context_chain) >= fresh &&
                   contexts[open].parent == contexts[at].parent && contexts[open].region == contexts[at].region) {
            /* Another line of the same function. */
            replay->top->context = at;
        } else {
            arrput(replay->context_chain, at);
            at = contexts[at].parent;
        }
    }
    while (arrlen(replay->context_chain) > 0) {
        uint32_t at = arrpop(replay->context_chain), region = contexts[at].region;
        if (region == NO_ID)
            region = replay->analysis->artificial[ARTIFICIAL_UNDEFINED];
        enter_path(replay, time, (struct frame){child_path(replay, replay->top->path, region), NO_ID, at});
    }
}

/* An event's unwind distance is one more than the number of frames that are new since the event before. */
void on_calling_context(struct replay *replay, const struct event *event)
{
    uint32_t context = trace_index(&replay->analysis->trace, REFERENCE_CALLING_CONTEXT, event->fields[0]);
    if (context == NO_ID) {
        omit(replay, OMITTED_UNDEFINED_REFERENCE);
        return;
    }
    uint32_t fresh = event->record == RECORD_CALLING_CONTEXT_LEAVE ? 0 : (uint32_t)excess(event->fields[1], 1);
    if (event->record == RECORD_CALLING_CONTEXT_ENTER)
        fresh = (uint32_t)maximum(fresh, 1);
    unwind_to(replay, event->time, context, fresh);
    if (event->record == RECORD_CALLING_CONTEXT_LEAVE) {
        leave_top(replay, event->time);
    } else if (event->record == RECORD_CALLING_CONTEXT_SAMPLE) {
        advance(replay, event->time);
        add_value(replay->timeline, METRIC_HITS, replay->top->path, 1);
    }
}

static double as_number(const struct trace_counter *counter, uint64_t bits)
{
    double real;
    memcpy(&real, &bits, sizeof real);
    return counter->is_real ? real : (double)(int64_t)bits;
}

/* What a counter has gained since its last reading belongs to the present call path. Of a level, the peak is kept. */
static void add_reading(struct replay *replay, uint32_t id, uint64_t bits)
{
    const struct trace_counter *counter = &replay->analysis->trace.counters[id];
    struct timeline *timeline = replay->timeline;
    uint32_t row = id_map_get(&replay->counter_rows, id);
    if (row == NO_ID) {
        row = (uint32_t)arrlenu(timeline->counter_rows);
        id_map_put(&replay->counter_rows, id, row);
        arrput(timeline->counter_rows, ((struct value_row){id, NULL}));
        arrput(replay->readings, bits);
    }
    uint64_t before = replay->readings[row];
    replay->readings[row] = bits;
    bool is_idle =
        replay->top->is_idle || (replay->team.phase == TEAM_JOINING && arrlast(replay->open_teams).fork_path == NO_ID);
    if (is_thread(replay->analysis, timeline->location) && is_idle && counter->mode == COUNTER_ACCUMULATED)
        return;
    double *value = &extend_row(&timeline->counter_rows[row].values, replay->top->path)[replay->top->path];
    if (counter->mode == COUNTER_ABSOLUTE)
        *value = as_number(counter, bits) > *value ? as_number(counter, bits) : *value;
    else if (counter->mode != COUNTER_ACCUMULATED)
        *value += as_number(counter, bits);
    else
        *value += counter->is_real ? as_number(counter, bits) - as_number(counter, before)
                                   : as_number(counter, bits - before);
}

void on_metric(struct replay *replay, const struct event *event)
{
    const struct trace *trace = &replay->analysis->trace;
    uint32_t metric = trace_index(trace, REFERENCE_METRIC, event->fields[0]);
    if (metric == NO_ID) {
        omit(replay, OMITTED_UNDEFINED_REFERENCE);
        return;
    }
    const uint32_t *counters = trace->metric_counters[metric];
    for (size_t i = 0; i < minimum(arrlenu(counters), arrlenu(replay->decoder.values)); i++)
        if (counters[i] != NO_ID)
            add_reading(replay, counters[i], replay->decoder.values[i].bits);
}
