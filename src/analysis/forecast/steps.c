#include "analysis/forecast/steps.h"

#include <math.h>

struct member {
    const struct timeline *timeline;
    uint32_t *visits; /* by its own call path; in the end 0 unless the calls there end steps */
};

/* The ticks of one member in one step. */
struct load {
    double changed, other, fair;
};

struct crew {
    const struct change *change;
    bool is_parallel;       /* the threads of teams, and not the first of each rank */
    struct member *members; /* growable array */
    size_t step_count;
    struct load *loads; /* by step and member */
};

static bool has_parallel_work(const struct change *change, const struct timeline *timeline)
{
    for (uint32_t path = 0; path < arrlenu(timeline->paths); path++)
        if (timeline->paths[path].is_parallel && is_changed(change, timeline, path))
            return true;
    return false;
}

static void add_member(struct crew *crew, const struct timeline *timeline)
{
    uint32_t *visits = allocate(arrlenu(timeline->paths), sizeof *visits);
    for (uint32_t call = 0; call < arrlenu(timeline->calls); call++)
        visits[call_path(timeline, call)] += timeline->paths[call_path(timeline, call)].global_id != NO_ID;
    arrput(crew->members, ((struct member){timeline, visits}));
}

static uint64_t key_of_visits(const struct member *member, uint32_t path)
{
    return pair_key(member->timeline->paths[path].global_id, member->visits[path]);
}

static void find_steps(struct crew *crew)
{
    struct id_map visitors = {0};
    for_each (member, crew->members)
        for (uint32_t path = 0; path < arrlenu(member->timeline->paths); path++)
            if (member->visits[path]) {
                uint32_t count = id_map_get(&visitors, key_of_visits(member, path));
                id_map_put(&visitors, key_of_visits(member, path), count == NO_ID ? 1 : count + 1);
            }
    for_each (member, crew->members) {
        size_t step_count = 1;
        for (uint32_t path = 0; path < arrlenu(member->timeline->paths); path++) {
            if (member->visits[path] && id_map_get(&visitors, key_of_visits(member, path)) != arrlenu(crew->members))
                member->visits[path] = 0;
            step_count += member->visits[path];
        }
        crew->step_count = maximum(crew->step_count, step_count);
    }
    id_map_free(&visitors);
}

/* The work between a call and the one before it. The call after the last stands for the end. */
static struct load load_before(const struct crew *crew, const struct timeline *timeline, uint32_t call)
{
    struct load load = {0};
    for (uint32_t i = call > 0 ? timeline->calls[call - 1].slice + 1 : 0; i < slice_of_call(timeline, call); i++) {
        const struct slice *slice = &timeline->slices[i];
        if (crew->is_parallel && !timeline->paths[slice->path].is_parallel)
            continue;
        if (is_changed(crew->change, timeline, slice->path))
            load.changed += (double)slice_ticks(timeline, slice);
        else if (crew->change->kind == CHANGE_LEVEL)
            load.other += (double)slice_ticks(timeline, slice);
    }
    return load;
}

static bool ends_step(const struct member *member, uint32_t call)
{
    return call == arrlenu(member->timeline->calls) || member->visits[call_path(member->timeline, call)] > 0;
}

static void measure_loads(const struct crew *crew, const struct member *member)
{
    size_t at = (size_t)(member - crew->members);
    for (uint32_t call = 0; call <= arrlenu(member->timeline->calls); call++) {
        struct load load = load_before(crew, member->timeline, call);
        crew->loads[at].changed += load.changed;
        crew->loads[at].other += load.other;
        at += ends_step(member, call) ? arrlenu(crew->members) : 0;
    }
}

/* The work fills up the other work to one level. Those above that get none, which lowers it for the rest. */
static void find_fair_parts(struct load *loads, size_t count)
{
    double work = 0, level = INFINITY;
    for (size_t i = 0; i < count; i++)
        work += loads[i].changed;
    for (bool has_fallen = work > 0; has_fallen;) {
        double sum = work, below = 0;
        for (size_t i = 0; i < count; i++)
            if (loads[i].other < level) {
                sum += loads[i].other;
                below++;
            }
        has_fallen = sum / below < level;
        level = fmin(level, sum / below);
    }
    for (size_t i = 0; i < count && work > 0; i++)
        loads[i].fair = fmax(0, level - loads[i].other);
}

static void change_loads(const struct crew *crew, const struct member *member, double *gains)
{
    const struct timeline *timeline = member->timeline;
    size_t at = (size_t)(member - crew->members);
    for (uint32_t call = 0; call <= arrlenu(timeline->calls); call++) {
        const struct load *load = &crew->loads[at];
        double *gain = &gains[call < arrlenu(timeline->calls) ? 2 * call : end_node(timeline)];
        if (load->changed > 0)
            *gain += load_before(crew, timeline, call).changed * (load->fair / load->changed - 1);
        else if (ends_step(member, call))
            *gain += load->fair;
        at += ends_step(member, call) ? arrlenu(crew->members) : 0;
    }
}

void share_by_steps(const struct analysis *analysis, const struct change *change, const struct timeline *first,
                    const struct timeline *end, double **gains)
{
    struct crew crew = {change, change->is_within_rank};
    for (const struct timeline *timeline = first; timeline < end; timeline++)
        crew.is_parallel |= has_parallel_work(change, timeline);
    for (const struct timeline *timeline = first; timeline < end; timeline++)
        if (is_thread(analysis, timeline->location) &&
            (crew.is_parallel ? timeline->is_in_team : is_leader(analysis, timeline->location)))
            add_member(&crew, timeline);
    find_steps(&crew);
    size_t count = arrlenu(crew.members);
    crew.loads = allocate(crew.step_count * count, sizeof *crew.loads);
    for_each (member, crew.members)
        measure_loads(&crew, member);
    for (size_t step = 0; step < crew.step_count; step++)
        find_fair_parts(crew.loads + step * count, count);
    for_each (member, crew.members) {
        change_loads(&crew, member, gains[member->timeline->location]);
        free(member->visits);
    }
    arrfree(crew.members);
    free(crew.loads);
}
