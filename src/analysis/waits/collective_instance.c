#include "analysis/waits/collective_instance.h"

#include "analysis/statistics.h"
#include "analysis/waits/collective_patterns.h"
#include "base/sorting.h"

struct form {
    enum pattern pattern;
    enum analysis_metric wait, completion;
};

static struct form form_of_communication(const struct contribution *member)
{
    if (member->is_among_neighbors)
        return (struct form){PATTERN_NEIGHBORS, METRIC_NEIGHBOR_WAIT, METRIC_NONE};
    if (member->is_restarted && member->operation >= COLLECTIVE_ALLGATHER && member->operation <= COLLECTIVE_ALLTOALL)
        return (struct form){PATTERN_IRREGULAR, METRIC_NONBLOCKING_WAIT, METRIC_NONE};
    switch (member->operation) {
    case COLLECTIVE_BARRIER:
        return (struct form){PATTERN_BARRIER, METRIC_BARRIER_WAIT, METRIC_BARRIER_COMPLETION};
    case COLLECTIVE_BCAST:
    case COLLECTIVE_SCATTER:
    case COLLECTIVE_SCATTERV:
        return (struct form){PATTERN_ONE_TO_N, METRIC_LATE_BROADCAST, METRIC_NONE};
    case COLLECTIVE_GATHER:
    case COLLECTIVE_GATHERV:
    case COLLECTIVE_REDUCE:
        return (struct form){PATTERN_N_TO_ONE, METRIC_EARLY_REDUCE, METRIC_NONE};
    case COLLECTIVE_SCAN:
    case COLLECTIVE_EXSCAN:
        return (struct form){PATTERN_SCAN, METRIC_EARLY_SCAN, METRIC_NONE};
    case COLLECTIVE_ALLGATHER:
    case COLLECTIVE_ALLGATHERV:
    case COLLECTIVE_ALLTOALL:
    case COLLECTIVE_ALLREDUCE:
    case COLLECTIVE_REDUCE_SCATTER:
    case COLLECTIVE_REDUCE_SCATTER_BLOCK:
        return (struct form){PATTERN_N_TO_N, METRIC_NXN_WAIT, METRIC_NXN_COMPLETION};
    default:
        return (struct form){PATTERN_IRREGULAR, METRIC_ALLTOALLV_WAIT, METRIC_NONE};
    }
}

static enum analysis_metric window_metric(enum collective_operation operation)
{
    if (operation == COLLECTIVE_BARRIER)
        return METRIC_RMA_FENCE_WAIT;
    bool frees = operation == COLLECTIVE_DESTROY_HANDLE || operation == COLLECTIVE_DEALLOCATE ||
                 operation == COLLECTIVE_DESTROY_HANDLE_AND_DEALLOCATE;
    return frees ? METRIC_RMA_FREE_WAIT : METRIC_RMA_CREATE_WAIT;
}

static struct form form_of(const struct contribution *member)
{
    switch (member->sequence) {
    case SEQUENCE_BLOCKING:
        return form_of_communication(member);
    case SEQUENCE_NONBLOCKING:
        return (struct form){form_of_communication(member).pattern, METRIC_NONBLOCKING_WAIT, METRIC_NONE};
    case SEQUENCE_WINDOW:
        return (struct form){PATTERN_LOOSE_BARRIER, window_metric(member->operation), METRIC_NONE};
    case SEQUENCE_INIT:
        return (struct form){PATTERN_WORLD, METRIC_NONE, METRIC_INIT_COMPLETION};
    case SEQUENCE_FINALIZE:
        return (struct form){PATTERN_WORLD, METRIC_FINALIZE_WAIT, METRIC_NONE};
    default:
        return (struct form){PATTERN_IRREGULAR, METRIC_COMM_CREATE_WAIT, METRIC_NONE};
    }
}

/* Whether the members may be in different operations, because one of them lacks an earlier record. */
static bool is_out_of_step(const struct operation *operation)
{
    const struct contribution **members = operation->members;
    uint32_t largest_total = 0, root_count = 0;
    bool follows_gap = false;
    for (uint32_t i = 0; i < operation->count; i++) {
        if (members[i]->operation != members[0]->operation || (i > 0 && members[i]->member == members[i - 1]->member))
            return true;
        largest_total = (uint32_t)maximum(largest_total, members[i]->total);
        follows_gap |= members[i]->follows_gap;
        root_count += members[i]->is_root;
    }
    for (uint32_t i = 0; i < operation->count; i++) {
        if (members[i]->total < largest_total && (follows_gap || !members[i]->may_lack_others))
            return true;
        uint32_t awaited = operation->awaited[i];
        if (follows_gap && operation->pattern <= PATTERN_SCAN && awaited != NO_ID &&
            members[awaited]->begin > members[i]->end)
            return true;
    }
    return root_count > 1 && (operation->pattern == PATTERN_ONE_TO_N || operation->pattern == PATTERN_N_TO_ONE);
}

static uint64_t wait_of(const struct operation *operation, uint32_t index)
{
    const struct contribution *member = operation->members[index];
    uint32_t awaited = operation->awaited[index];
    return awaited == NO_ID ? 0 : excess(minimum(operation->members[awaited]->begin, member->end), member->begin);
}

/* What is left of a member's call once the latest has come and the earliest has gone. */
static uint64_t remainder_of(const struct contribution *member, uint64_t latest_begin, uint64_t earliest_end)
{
    return excess(member->end, maximum(earliest_end, minimum(latest_begin, member->end)));
}

/* Among those who meet, or among those who wait for a root. NEVER where members synchronise in pairs. */
static uint64_t common_earliest_end(const struct operation *operation)
{
    uint64_t end = NEVER;
    for (uint32_t i = 0; i < operation->count; i++)
        if (operation->is_meeting ? operation->awaited[i] != NO_ID
                                  : operation->pattern == PATTERN_ONE_TO_N && wait_of(operation, i))
            end = minimum(end, operation->members[i]->end);
    return end;
}

static struct verdict make_verdict(const struct operation *operation, struct form form, uint32_t index,
                                   uint64_t earliest_end)
{
    const struct contribution *member = operation->members[index],
                              *causer = operation->members[operation->awaited[index]];
    if (earliest_end == NEVER)
        earliest_end = minimum(member->end, causer->end);
    struct wait wait = {member->completion.call,
                        causer->location,
                        causer->call,
                        form.wait,
                        METRIC_NONE,
                        .is_in_meeting = operation->is_meeting,
                        .is_shared = true,
                        .is_cut_short = causer->begin >= member->end,
                        .duration = form.wait == METRIC_NONE ? 0 : wait_of(operation, index),
                        .remainder = remainder_of(member, causer->begin, earliest_end),
                        .causer_remainder = remainder_of(causer, causer->begin, earliest_end)};
    if (form.wait == METRIC_NONBLOCKING_WAIT && wait.duration)
        wait.duration = causer->begin;
    return (struct verdict){wait, NO_ID, form.completion};
}

static void post_verdicts(struct worker *worker, struct timeline *coordinator, const struct operation *operation,
                          struct form form, uint32_t circle, struct mail *verdicts)
{
    uint64_t earliest_end = common_earliest_end(operation);
    struct shared_instance waiting = NO_SHARED_INSTANCE, completing = NO_SHARED_INSTANCE;
    for (uint32_t i = 0; i < operation->count; i++) {
        const struct contribution *member = operation->members[i];
        if (operation->awaited[i] == NO_ID)
            continue;
        struct verdict verdict = make_verdict(operation, form, i, earliest_end);
        verdict.circle = operation->is_meeting ? circle : NO_ID;
        if (verdict.wait.duration || operation->is_meeting)
            POST(verdicts, coordinator, member->completion.location, verdict);
        struct instance part = {verdict.wait.duration, member->begin, member->end, member->path, member->location};
        add_to_shared_instance(&waiting, part);
        part.duration = verdict.wait.remainder;
        add_to_shared_instance(&completing, part);
    }
    if (form.wait != METRIC_NONBLOCKING_WAIT)
        statistics_add_instance(worker, form.wait, waiting.whole);
    if (operation->is_meeting)
        statistics_add_instance(worker, form.completion, completing.whole);
}

/* Who is missing does not matter to those who wait for a root that is there. */
static bool can_do_without_others(const struct operation *operation)
{
    for (uint32_t i = 0; i < operation->count && operation->pattern == PATTERN_ONE_TO_N; i++)
        if (operation->members[i]->is_root)
            return true;
    return false;
}

void judge_collective(struct worker *worker, struct timeline *coordinator, const struct contribution **members,
                      uint32_t count, struct mail *verdicts)
{
    const struct analysis *analysis = worker->analysis;
    uint32_t circle_id = circle_of_sequence(analysis, members[0]->sequence, members[0]->scope);
    const struct circle *circle = &analysis->circles.all[circle_id];
    struct form form = form_of(members[0]);
    struct operation operation = {form.pattern, members, count,
                                  (uint32_t)FIRST_WHERE(i, count, members[i]->member >= circle->first_group_size)};
    if (count != arrlenu(circle->members)) {
        worker->omissions[OMITTED_INCOMPLETE_COLLECTIVE]++;
        if (!can_do_without_others(&operation))
            return;
    }
    if (form.pattern == PATTERN_NEIGHBORS)
        operation.grid = analysis->trace.grids[members[0]->scope];
    operation.awaited = reallocate(NULL, count * sizeof *operation.awaited);
    find_awaited(&operation);
    if (is_out_of_step(&operation)) {
        worker->omissions[OMITTED_DOUBTFUL_COLLECTIVE]++;
    } else {
        order_operation(worker, coordinator, &operation);
        if (!analysis->orderings)
            post_verdicts(worker, coordinator, &operation, form, circle_id, verdicts);
    }
    free(operation.awaited);
}
