#include "analysis/waits/collective_patterns.h"

#include "analysis/clock/ordering.h"
#include "base/sorting.h"

struct side {
    uint32_t first, end;
};

/* The members on one side depend on those on the other; on an intracommunicator both sides are all members. */
struct flow {
    struct side from, to;
};

static size_t list_flows(const struct operation *operation, struct flow flows[2])
{
    struct side first = {0, operation->first_group_count}, second = {first.end, operation->count};
    if (second.first == second.end || first.end == 0) {
        flows[0].from = flows[0].to = (struct side){0, operation->count};
        return 1;
    }
    flows[0] = (struct flow){first, second};
    flows[1] = (struct flow){second, first};
    return 2;
}

static bool moves_data(const struct operation *operation)
{
    return operation->pattern != PATTERN_BARRIER && operation->pattern < PATTERN_LOOSE_BARRIER &&
           operation->members[0]->operation < COLLECTIVE_CREATE_HANDLE &&
           operation->members[0]->sequence <= SEQUENCE_NONBLOCKING;
}

static bool is_source(const struct operation *operation, uint32_t index)
{
    const struct contribution *member = operation->members[index];
    return !moves_data(operation) || (member->sends && (operation->pattern != PATTERN_ONE_TO_N || member->is_root));
}

static bool is_target(const struct operation *operation, uint32_t index)
{
    const struct contribution *member = operation->members[index];
    return !moves_data(operation) || (member->receives && (operation->pattern != PATTERN_N_TO_ONE || member->is_root));
}

static uint32_t later_of(const struct operation *operation, uint32_t a, uint32_t b)
{
    return a == NO_ID || operation->members[b]->begin > operation->members[a]->begin ? b : a;
}

/* Whether nobody left before everybody had come. */
static bool all_overlap(const struct operation *operation)
{
    uint64_t latest_begin = 0, earliest_end = NEVER;
    for (uint32_t i = 0; i < operation->count; i++) {
        latest_begin = maximum(latest_begin, operation->members[i]->begin);
        earliest_end = minimum(earliest_end, operation->members[i]->end);
    }
    return earliest_end >= latest_begin;
}

static void await_latest_source(struct operation *operation, struct flow flow, bool involves_all)
{
    uint32_t latest = NO_ID;
    for (uint32_t i = flow.from.first; i < flow.from.end; i++)
        if (involves_all || is_source(operation, i))
            latest = later_of(operation, latest, i);
    for (uint32_t i = flow.to.first; i < flow.to.end; i++)
        if (involves_all || is_target(operation, i) || i == latest)
            operation->awaited[i] = latest;
}

static void await_lower_ranks(struct operation *operation)
{
    for (uint32_t i = 0, latest = NO_ID; i < operation->count; i++) {
        if (is_source(operation, i))
            latest = later_of(operation, latest, i);
        if (is_target(operation, i))
            operation->awaited[i] = latest;
    }
}

static int compare_begins(const void *left, const void *right, void *context)
{
    const struct operation *operation = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return COMPARE(operation->members[a]->begin, operation->members[b]->begin) ?: COMPARE(b, a);
}

/* A member that left before another came did not wait for that one. */
static void await_latest_before_end(struct operation *operation, struct flow flow)
{
    uint32_t *sources = NULL;
    for (uint32_t i = flow.from.first; i < flow.from.end; i++)
        if (is_source(operation, i))
            arrput(sources, i);
    if (sources)
        qsort_r(sources, arrlenu(sources), sizeof *sources, compare_begins, operation);
    for (uint32_t i = flow.to.first; i < flow.to.end; i++) {
        size_t in_time =
            FIRST_WHERE(at, arrlenu(sources), operation->members[sources[at]]->begin > operation->members[i]->end);
        if (in_time > 0 && is_target(operation, i))
            operation->awaited[i] = sources[in_time - 1];
    }
    arrfree(sources);
}

static void await_neighbor(struct operation *operation, uint32_t member, uint32_t neighbor)
{
    if (is_source(operation, neighbor) && operation->members[neighbor]->begin <= operation->members[member]->end)
        operation->awaited[member] = later_of(operation, operation->awaited[member], neighbor);
}

/* MPI numbers the ranks of a grid with the last dimension running fastest. */
static void await_grid_neighbors(struct operation *operation)
{
    for (uint32_t i = 0; i < operation->count; i++) {
        uint32_t stride = 1;
        for (size_t d = arrlenu(operation->grid); d-- > 0 && is_target(operation, i);
             stride *= operation->grid[d].size) {
            struct grid_dimension dimension = operation->grid[d];
            uint32_t coordinate = i / stride % dimension.size, origin = i - coordinate * stride;
            if (coordinate > 0 || dimension.is_periodic)
                await_neighbor(operation, i, origin + (coordinate + dimension.size - 1) % dimension.size * stride);
            if (coordinate + 1 < dimension.size || dimension.is_periodic)
                await_neighbor(operation, i, origin + (coordinate + 1) % dimension.size * stride);
        }
    }
}

static bool moves_nothing(const struct operation *operation)
{
    for (uint32_t i = 0; i < operation->count; i++)
        if (is_source(operation, i) || is_target(operation, i))
            return false;
    return true;
}

void find_awaited(struct operation *operation)
{
    for (uint32_t i = 0; i < operation->count; i++)
        operation->awaited[i] = NO_ID;
    enum pattern pattern = operation->pattern;
    struct flow flows[2];
    size_t flow_count = list_flows(operation, flows);
    bool overlaps = all_overlap(operation), is_blocking = operation->members[0]->sequence != SEQUENCE_NONBLOCKING;
    if (moves_nothing(operation) || (pattern == PATTERN_LOOSE_BARRIER && !overlaps))
        return;
    bool is_symmetric = pattern != PATTERN_ONE_TO_N && pattern != PATTERN_N_TO_ONE && pattern != PATTERN_SCAN &&
                        pattern != PATTERN_NEIGHBORS;
    operation->is_meeting =
        is_symmetric && is_blocking && flow_count == 1 && (overlaps || pattern != PATTERN_IRREGULAR);
    for (const struct flow *flow = flows; flow < flows + flow_count; flow++) {
        if (pattern == PATTERN_SCAN)
            await_lower_ranks(operation);
        else if (pattern == PATTERN_NEIGHBORS && operation->grid)
            await_grid_neighbors(operation);
        else if ((pattern == PATTERN_NEIGHBORS || pattern == PATTERN_IRREGULAR) && !overlaps)
            await_latest_before_end(operation, *flow);
        else
            await_latest_source(operation, *flow, pattern == PATTERN_N_TO_N && overlaps && is_blocking);
    }
}

static struct moment begin_of(const struct contribution *member)
{
    return call_start(member->location, member->call, member->begin);
}

static struct moment end_of(const struct contribution *member)
{
    return call_end(member->completion.location, member->completion.call, member->end);
}

/* One hub between the sides saves ordering every pair. */
static void order_flow(struct worker *worker, struct timeline *coordinator, const struct operation *operation,
                       struct flow flow)
{
    uint64_t latest = 0;
    for (uint32_t i = flow.from.first; i < flow.from.end; i++)
        if (is_source(operation, i))
            latest = maximum(latest, operation->members[i]->begin);
    struct moment hub = make_hub(worker, coordinator, latest);
    __auto_type order = operation->pattern < PATTERN_SCAN ? require_order : keep_dependency;
    for (uint32_t i = flow.from.first; i < flow.from.end; i++)
        if (is_source(operation, i))
            order(worker, coordinator, begin_of(operation->members[i]), hub);
    for (uint32_t i = flow.to.first; i < flow.to.end; i++)
        if (is_target(operation, i))
            order(worker, coordinator, hub, end_of(operation->members[i]));
}

static void order_scan(struct worker *worker, struct timeline *coordinator, const struct operation *operation)
{
    struct moment hub = make_hub(worker, coordinator, 0);
    for (uint32_t i = 0; i < operation->count; i++) {
        if (is_source(operation, i)) {
            struct moment next = make_hub(worker, coordinator, maximum(hub.time, operation->members[i]->begin));
            require_order(worker, coordinator, hub, next);
            require_order(worker, coordinator, begin_of(operation->members[i]), next);
            hub = next;
        }
        if (is_target(operation, i))
            require_order(worker, coordinator, hub, end_of(operation->members[i]));
    }
}

void order_operation(struct worker *worker, struct timeline *coordinator, const struct operation *operation)
{
    struct flow flows[2];
    size_t flow_count = list_flows(operation, flows);
    bool meets_in_forecast = operation->is_meeting && worker->analysis->dependencies;
    if (operation->pattern == PATTERN_SCAN)
        order_scan(worker, coordinator, operation);
    for (size_t i = 0; i < flow_count && (operation->pattern < PATTERN_SCAN || meets_in_forecast); i++)
        order_flow(worker, coordinator, operation, flows[i]);
}
