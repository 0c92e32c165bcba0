/* The controlled logical clock. Going forwards, each effect is moved to no earlier than its cause, and what follows it
 * moves along, less and less. Going backwards, each jump is spread over the time before it. */
#include <string.h>

#include "analysis/clock/ordering.h"
#include "analysis/clock/shifts.h"
#include "analysis/parallel/exchange.h"
#include "analysis/parallel/pool.h"
#include "base/sorting.h"
#include "transport/reduction.h"

/* A clock that was moved ahead loses one tick in this many, and one that is about to jump gains one in this many. */
enum { FORWARD_AMORTIZATION = 100000, BACKWARD_AMORTIZATION = 100 };

/* Passes that work from what other processes said in the pass before. They need one exchange each, and few suffice
 * unless corrections chase each other around. Waiting for every cause instead takes an exchange for each hop. */
enum { MAX_OPTIMISTIC_PASSES = 24 };

#define DONE UINT32_MAX

struct clock_graph {
    struct ordering *orderings; /* growable array, by source node */
    uint32_t *pending;          /* by node: the causes that have yet to be placed, or DONE */
    uint32_t node_count, next_node, next_ordering;
};

struct correction {
    struct analysis *analysis;
    struct mail *mail;
    struct clock_graph *graphs;
    uint64_t **shifts;
    struct exchange exchange;
    struct demand *ready; /* nodes whose last cause has been placed */
    bool waits_for_others;
};

/* A node must move at least, or may move at most, this far. */
struct demand {
    uint32_t location, node;
    int64_t shift;
};

static void build_graph(struct worker *worker, struct timeline *timeline, void *context)
{
    struct correction *correction = context;
    size_t index = (size_t)(timeline - worker->analysis->timelines);
    struct clock_graph *graph = &correction->graphs[index];
    for_each (parcel, mail_inbox(correction->mail, timeline)) {
        memcpy(arraddnptr(graph->orderings, arrlenu(parcel->bytes) / sizeof *graph->orderings), parcel->bytes,
               arrlenu(parcel->bytes));
        arrfree(parcel->bytes);
    }
    graph->node_count = first_hub(timeline) + timeline->hub_count;
    sort_by_first_field(graph->orderings, arrlenu(graph->orderings), sizeof *graph->orderings, graph->node_count);
    graph->pending = allocate(graph->node_count, sizeof *graph->pending);
    correction->shifts[index] = allocate(graph->node_count, sizeof **correction->shifts);
}

static struct clock_graph *graph_of(const struct correction *correction, uint32_t location)
{
    return &correction->graphs[location - correction->analysis->first];
}

static uint64_t *shifts_of(const struct correction *correction, uint32_t location)
{
    return correction->shifts[location - correction->analysis->first];
}

static void count_causes(struct correction *correction)
{
    struct analysis *analysis = correction->analysis;
    for (struct clock_graph *graph = correction->graphs; graph < correction->graphs + analysis->count; graph++) {
        memset(graph->pending, 0, graph->node_count * sizeof *graph->pending);
        graph->next_node = graph->next_ordering = 0;
    }
    for (struct clock_graph *graph = correction->graphs; graph < correction->graphs + analysis->count; graph++)
        for_each (ordering, graph->orderings) {
            if (is_local(analysis, ordering->target))
                graph_of(correction, ordering->target)->pending[ordering->target_node]++;
            else if (correction->waits_for_others)
                SHIP(&correction->exchange, owner_of(analysis, ordering->target),
                     ((struct demand){ordering->target, ordering->target_node}));
        }
    if (!correction->waits_for_others)
        return;
    exchange_run(&correction->exchange);
    for_each (shipment, correction->exchange.incoming)
        for_each_shipped (struct demand, demand, shipment)
            graph_of(correction, demand->location)->pending[demand->node]++;
}

/* True if that moves the node. */
static bool raise_shift(struct correction *correction, struct demand demand)
{
    uint64_t *shift = &shifts_of(correction, demand.location)[demand.node];
    if (demand.shift <= (int64_t)*shift)
        return false;
    *shift = (uint64_t)demand.shift;
    return true;
}

static void meet_demand(struct correction *correction, struct demand demand)
{
    uint32_t *pending = &graph_of(correction, demand.location)->pending[demand.node];
    if (*pending == DONE || *pending == 0)
        return;
    raise_shift(correction, demand);
    if (--*pending == 0)
        arrput(correction->ready, demand);
}

/* Tells the effects of a node, whose orderings begin at `first`. Returns their end. */
static uint32_t place_node(struct correction *correction, uint32_t location, uint32_t node, uint32_t first)
{
    struct clock_graph *graph = graph_of(correction, location);
    graph->pending[node] = DONE;
    for (; first < arrlenu(graph->orderings) && graph->orderings[first].source_node == node; first++) {
        struct ordering ordering = graph->orderings[first];
        struct demand demand = {ordering.target, ordering.target_node,
                                (int64_t)shifts_of(correction, location)[node] + ordering.lag};
        if (is_local(correction->analysis, demand.location))
            meet_demand(correction, demand);
        else if (correction->waits_for_others || demand.shift > 0)
            SHIP(&correction->exchange, owner_of(correction->analysis, demand.location), demand);
    }
    return first;
}

static void place_hub(struct correction *correction, uint32_t location, uint32_t node)
{
    const struct ordering *orderings = graph_of(correction, location)->orderings;
    place_node(correction, location, node,
               (uint32_t)FIRST_WHERE(i, arrlenu(orderings), orderings[i].source_node >= node));
}

/* Places a location's nodes until one has a cause that is not placed. Within a call, no shift is lost. */
static void run_forwards(struct correction *correction, const struct timeline *timeline)
{
    struct clock_graph *graph = graph_of(correction, timeline->location);
    uint64_t *shifts = shifts_of(correction, timeline->location);
    for (uint32_t node; (node = graph->next_node) < 2 * arrlenu(timeline->calls) && graph->pending[node] == 0;
         graph->next_node++) {
        if (node > 0 && shifts[node - 1] > shifts[node]) {
            uint64_t lost = node % 2 ? 0
                                     : node_time(timeline, node) / FORWARD_AMORTIZATION -
                                           node_time(timeline, node - 1) / FORWARD_AMORTIZATION;
            shifts[node] = maximum(shifts[node], excess(shifts[node - 1], lost));
        }
        graph->next_ordering = place_node(correction, timeline->location, node, graph->next_ordering);
    }
}

static void place_ready_nodes(struct correction *correction)
{
    while (arrlen(correction->ready) > 0) {
        struct demand ready = arrpop(correction->ready);
        const struct timeline *timeline = timeline_of(correction->analysis, ready.location);
        if (ready.node < 2 * arrlenu(timeline->calls))
            run_forwards(correction, timeline);
        else if (graph_of(correction, ready.location)->pending[ready.node] == 0)
            place_hub(correction, ready.location, ready.node);
    }
}

/* Only wrong matches make a cycle. Each location that is stuck gives up the causes that it is waiting for. */
static uint64_t break_cycles(struct correction *correction)
{
    uint64_t stuck = 0;
    for_each_timeline (timeline, correction->analysis) {
        struct clock_graph *graph = graph_of(correction, timeline->location);
        if (graph->next_node < 2 * arrlenu(timeline->calls)) {
            graph->pending[graph->next_node] = 0;
            arrput(correction->ready, ((struct demand){timeline->location, graph->next_node}));
            stuck++;
        }
    }
    return stuck;
}

/* Returns the number of demands that have come in, or that have moved something, in all processes. */
static uint64_t exchange_demands(struct correction *correction)
{
    uint64_t count = 0;
    exchange_run(&correction->exchange);
    for_each (shipment, correction->exchange.incoming)
        for_each_shipped (struct demand, demand, shipment) {
            if (correction->waits_for_others)
                meet_demand(correction, *demand);
            count += correction->waits_for_others || raise_shift(correction, *demand);
        }
    return transport_total(correction->analysis->transport, count);
}

/* True if the shifts are final. */
static bool pass_forwards(struct correction *correction)
{
    count_causes(correction);
    for_each_timeline (timeline, correction->analysis) {
        const struct clock_graph *graph = graph_of(correction, timeline->location);
        for (uint32_t hub = first_hub(timeline); hub < graph->node_count; hub++)
            if (graph->pending[hub] == 0)
                place_hub(correction, timeline->location, hub);
        run_forwards(correction, timeline);
    }
    if (!correction->waits_for_others) {
        do
            place_ready_nodes(correction);
        while (break_cycles(correction) > 0);
        return exchange_demands(correction) == 0;
    }
    do
        place_ready_nodes(correction);
    while (exchange_demands(correction) > 0 ||
           transport_total(correction->analysis->transport, break_cycles(correction)) > 0);
    return true;
}

static void correct_forwards(struct correction *correction)
{
    for (int pass = 0; pass < MAX_OPTIMISTIC_PASSES; pass++)
        if (pass_forwards(correction))
            return;
    for (uint32_t i = 0; i < correction->analysis->count; i++)
        memset(correction->shifts[i], 0, correction->graphs[i].node_count * sizeof **correction->shifts);
    correction->waits_for_others = true;
    pass_forwards(correction);
}

/* Makes each ordering's lag the furthest that its source may move. */
static void find_limits(struct correction *correction)
{
    struct analysis *analysis = correction->analysis;
    struct question {
        uint32_t location, node, asker, ordering;
    };
    for_each_timeline (timeline, analysis) {
        struct ordering *orderings = graph_of(correction, timeline->location)->orderings;
        for_each (ordering, orderings) {
            struct question question = {ordering->target, ordering->target_node, timeline->location,
                                        (uint32_t)(ordering - orderings)};
            if (is_local(analysis, ordering->target))
                ordering->lag = (int64_t)shifts_of(correction, ordering->target)[ordering->target_node] - ordering->lag;
            else
                SHIP(&correction->exchange, owner_of(analysis, ordering->target), question);
        }
    }
    exchange_run(&correction->exchange);
    for_each (shipment, correction->exchange.incoming)
        for_each_shipped (struct question, question, shipment) {
            struct demand answer = {question->asker, question->ordering,
                                    (int64_t)shifts_of(correction, question->location)[question->node]};
            SHIP(&correction->exchange, shipment->rank, answer);
        }
    exchange_run(&correction->exchange);
    for_each (shipment, correction->exchange.incoming)
        for_each_shipped (struct demand, answer, shipment) {
            struct ordering *ordering = &graph_of(correction, answer->location)->orderings[answer->node];
            ordering->lag = answer->shift - ordering->lag;
        }
}

static void correct_backwards(struct worker *worker, struct timeline *timeline, void *context)
{
    (void)worker;
    struct clock_graph *graph = graph_of(context, timeline->location);
    uint64_t *shifts = shifts_of(context, timeline->location);
    size_t end = arrlenu(graph->orderings);
    for (size_t next = excess(2 * arrlenu(timeline->calls), 1); next > 0; next--) {
        size_t node = next - 1;
        uint64_t gained =
            node_time(timeline, next) / BACKWARD_AMORTIZATION - node_time(timeline, node) / BACKWARD_AMORTIZATION;
        int64_t wanted = (int64_t)excess(shifts[next], gained);
        for (; end > 0 && graph->orderings[end - 1].source_node >= node; end--)
            if (graph->orderings[end - 1].source_node == node && graph->orderings[end - 1].lag < wanted)
                wanted = graph->orderings[end - 1].lag;
        if (wanted > (int64_t)shifts[node])
            shifts[node] = (uint64_t)wanted;
    }
    arrfree(graph->orderings);
    free(graph->pending);
}

static void apply_shifts(struct worker *worker, struct timeline *timeline, void *context)
{
    shift_timeline(worker->analysis, timeline, ((struct correction *)context)->shifts);
}

uint64_t correct_clocks(struct analysis *analysis, struct mail *orderings)
{
    struct correction correction = {analysis,
                                    orderings,
                                    allocate(analysis->count, sizeof *correction.graphs),
                                    allocate(analysis->count, sizeof *correction.shifts),
                                    {analysis->transport}};
    mail_deliver(orderings);
    run_per_location(analysis, build_graph, &correction);
    correct_forwards(&correction);
    find_limits(&correction);
    run_per_location(analysis, correct_backwards, &correction);
    run_per_location(analysis, apply_shifts, &correction);

    uint64_t largest = 0;
    for (uint32_t i = 0; i < analysis->count; i++) {
        for (size_t node = 0; node < 2 * arrlenu(analysis->timelines[i].calls); node++)
            largest = maximum(largest, correction.shifts[i][node]);
        if (analysis->timelines[i].details)
            shift_details(&analysis->timelines[i], correction.shifts[i]);
        else
            free(correction.shifts[i]);
    }
    free(correction.shifts);
    free(correction.graphs);
    arrfree(correction.ready);
    exchange_free(&correction.exchange);
    return transport_maximum(analysis->transport, largest);
}
