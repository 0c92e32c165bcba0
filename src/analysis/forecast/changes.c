/* Work is compared slice by slice: the n-th on a call path with the n-th on the other locations, so that an imbalance
 * which moves between ranks is evened out too. Where their numbers differ, like fractions of them are compared. */
#include "analysis/forecast/changes.h"

#include <math.h>

#include "analysis/causes/claims.h"
#include "analysis/forecast/steps.h"
#include "analysis/parallel/pool.h"
#include "base/sorting.h"

/* Handing out less than this fraction of the work to those who have none of it is not worth the time. */
static const double negligible_fraction = 0.005;

/* The slices on one path that are compared with each other. */
struct bin {
    double sum, least;
    uint64_t end; /* of the one that ends last */
};

struct path_work {
    uint32_t path;
    uint32_t doers, sharers;          /* locations that do some, and those that could */
    uint32_t fewest, most;            /* slices on a doer */
    uint32_t device_ranks, last_rank; /* how many ranks do it on a stream, and the leader of the latest */
    double total, least_total;
    bool is_parallel, is_on_workers;
    struct bin *bins;
};

/* The locations among which work is compared. */
struct workforce {
    struct analysis *analysis;
    const struct change *change;
    double **gains;
    struct timeline *first, *end;
    struct id_map index_of_path;
    struct path_work *works;   /* growable array */
    struct portion **portions; /* by location from `first`, and its own call path */
};

struct portion {
    struct path_work *work;
    uint32_t count, seen;
    double total;
};

/* Walks over the slices of a timeline and knows the node that follows each. */
struct cursor {
    const struct timeline *timeline;
    uint32_t slice, next_call, node;
};

static inline bool advance_cursor(struct cursor *cursor)
{
    const struct timeline *timeline = cursor->timeline;
    if (++cursor->slice >= arrlenu(timeline->slices))
        return false;
    if (cursor->next_call == arrlenu(timeline->calls))
        cursor->node = end_node(timeline);
    else if (cursor->slice < timeline->calls[cursor->next_call].slice)
        cursor->node = 2 * cursor->next_call;
    else
        cursor->node = 2 * cursor->next_call++ + 1;
    return true;
}

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define for_each_slice(at, timeline) for (struct cursor at = {timeline, NO_ID}; advance_cursor(&at);)

/* The time in a call itself is no work that could be moved. */
static bool is_in_call(const struct cursor *cursor)
{
    return cursor->next_call > 0 && cursor->slice == cursor->timeline->calls[cursor->next_call - 1].slice;
}

static void scale_work(struct worker *worker, struct timeline *timeline, void *context)
{
    const struct workforce *force = context;
    double factor = force->change->kind == CHANGE_REMOVE ? 0 : 1.0 / (1 + idle_threads(worker->analysis, timeline));
    for_each_slice (at, timeline) {
        const struct slice *slice = &timeline->slices[at.slice];
        if (is_changed(force->change, timeline, slice->path))
            force->gains[timeline->location][at.node] += (factor - 1) * (double)slice_ticks(timeline, slice);
    }
}

static void count_work(struct workforce *force, const struct timeline *timeline)
{
    struct portion *portions = force->portions[timeline - force->first] =
        allocate(arrlenu(timeline->paths), sizeof *portions);
    for_each_slice (at, timeline) {
        const struct slice *slice = &timeline->slices[at.slice];
        if (is_in_call(&at))
            continue;
        portions[slice->path].count++;
        portions[slice->path].total += (double)slice_ticks(timeline, slice);
    }
    for (uint32_t path = 0; path < arrlenu(timeline->paths); path++) {
        if (portions[path].total == 0 || !is_changed(force->change, timeline, path)) {
            portions[path].count = 0;
            continue;
        }
        uint32_t id = timeline->paths[path].global_id, index = id_map_get(&force->index_of_path, id);
        if (index == NO_ID) {
            id_map_put(&force->index_of_path, id, index = (uint32_t)arrlenu(force->works));
            arrput(force->works, ((struct path_work){id, .fewest = UINT32_MAX, .least_total = INFINITY}));
        }
        struct path_work *work = &force->works[index];
        work->doers++;
        work->fewest = (uint32_t)minimum(work->fewest, portions[path].count);
        work->most = (uint32_t)maximum(work->most, portions[path].count);
        work->total += portions[path].total;
        work->least_total = fmin(work->least_total, portions[path].total);
        work->is_parallel |= timeline->paths[path].is_parallel;
        work->is_on_workers |= !is_leader(force->analysis, timeline->location);
        uint32_t rank = force->analysis->circles.leaders[timeline->location];
        work->device_ranks +=
            is_stream(force->analysis, timeline->location) && (!work->device_ranks || rank != work->last_rank);
        work->last_rank = rank;
    }
}

static bool leads_streams(const struct workforce *force, const struct timeline *timeline)
{
    for (const struct timeline *other = timeline;
         other < force->end && force->analysis->circles.leaders[other->location] == timeline->location; other++)
        if (is_stream(force->analysis, other->location))
            return true;
    return false;
}

/* A rank that takes over a part of a kernel is taken to wait for it, so the time goes to its main thread. */
static bool could_do(const struct workforce *force, const struct timeline *timeline, const struct path_work *work)
{
    if (work->device_ranks)
        return leads_streams(force, timeline);
    return is_thread(force->analysis, timeline->location) &&
           (work->is_parallel ? timeline->is_in_team
                              : !work->is_on_workers && is_leader(force->analysis, timeline->location));
}

static void prepare_bins(struct workforce *force)
{
    uint32_t team_members = 0, leaders = 0, with_streams = 0;
    for (const struct timeline *timeline = force->first; timeline < force->end; timeline++) {
        team_members += could_do(force, timeline, &(struct path_work){.is_parallel = true});
        leaders += could_do(force, timeline, &(struct path_work){0});
        with_streams += leads_streams(force, timeline);
    }
    for_each (work, force->works) {
        work->sharers = (uint32_t)maximum(work->doers, work->is_parallel     ? team_members
                                                       : work->is_on_workers ? 0
                                                                             : leaders);
        if (work->device_ranks)
            work->sharers = work->doers + (uint32_t)excess(with_streams, work->device_ranks);
        work->bins = allocate(work->fewest, sizeof *work->bins);
        for (uint32_t i = 0; i < work->fewest; i++)
            work->bins[i].least = INFINITY;
    }
}

static uint32_t next_bin(struct portion *portion)
{
    uint32_t index = portion->seen++;
    if (portion->seen == portion->count)
        portion->seen = 0;
    return portion->count == portion->work->fewest
               ? index
               : (uint32_t)((uint64_t)index * portion->work->fewest / portion->count);
}

static void fill_bins(struct workforce *force, const struct timeline *timeline)
{
    struct portion *portions = force->portions[timeline - force->first];
    for (uint32_t path = 0; path < arrlenu(timeline->paths); path++)
        if (portions[path].count)
            portions[path].work = &force->works[id_map_get(&force->index_of_path, timeline->paths[path].global_id)];
    for_each_slice (at, timeline) {
        const struct slice *slice = &timeline->slices[at.slice];
        struct portion *portion = &portions[slice->path];
        if (!portion->work || is_in_call(&at))
            continue;
        struct bin *bin = &portion->work->bins[next_bin(portion)];
        double ticks = (double)slice_ticks(timeline, slice);
        bin->sum += ticks;
        bin->least = ticks < bin->least ? ticks : bin->least;
        bin->end =
            maximum(bin->end, at.node == end_node(timeline) ? timeline->end_time : timeline->calls[at.node / 2].enter);
    }
}

/* The number of a location's slices in the bins before this one. */
static uint64_t slices_before(const struct portion *portion, uint32_t bin)
{
    return ((uint64_t)bin * portion->count + portion->work->fewest - 1) / portion->work->fewest;
}

static double changed_ticks(enum change_kind kind, struct portion *portion, double ticks)
{
    const struct path_work *work = portion->work;
    uint32_t bin = next_bin(portion);
    if (kind == CHANGE_SHARE) {
        double fair = work->bins[bin].sum / work->sharers;
        return portion->count == work->fewest
                   ? fair
                   : fair / (double)(slices_before(portion, bin + 1) - slices_before(portion, bin));
    }
    if (work->doers < work->sharers || work->sharers == 1)
        return 0;
    return work->fewest == work->most ? work->bins[bin].least : ticks * work->least_total / portion->total;
}

static void change_own_work(struct workforce *force, const struct timeline *timeline)
{
    struct portion *portions = force->portions[timeline - force->first];
    for_each_slice (at, timeline) {
        const struct slice *slice = &timeline->slices[at.slice];
        double ticks = (double)slice_ticks(timeline, slice);
        if (portions[slice->path].work && !is_in_call(&at))
            force->gains[timeline->location][at.node] +=
                changed_ticks(force->change->kind, &portions[slice->path], ticks) - ticks;
    }
}

/* A location takes its part of the work of others before the call that it was in, or came to next, when they ended. */
static void take_part(struct workforce *force, const struct timeline *timeline, const struct path_work *work)
{
    size_t call_count = arrlenu(timeline->calls), step = 1 + work->fewest / (call_count + 1);
    for (size_t end = 0; end < work->fewest;) {
        double ticks = 0;
        for (size_t last = minimum(end + step, work->fewest); end < last; end++)
            ticks += work->bins[end].sum / work->sharers;
        size_t call = FIRST_WHERE(i, call_count, timeline->calls[i].leave >= work->bins[end - 1].end);
        force->gains[timeline->location][call < call_count ? 2 * call : end_node(timeline)] += ticks;
    }
}

static void mark_own_work(const struct workforce *force, const struct timeline *timeline, bool *is_done)
{
    const struct portion *portions = force->portions[timeline - force->first];
    for (size_t path = 0; path < arrlenu(timeline->paths); path++)
        if (portions[path].work)
            is_done[portions[path].work - force->works] = true;
}

static void hand_out_work(struct workforce *force)
{
    double total = 0;
    for_each (work, force->works)
        total += work->total;
    bool *is_done = allocate(arrlenu(force->works), sizeof *is_done);
    for (const struct timeline *timeline = force->first; timeline < force->end; timeline++) {
        mark_own_work(force, timeline, is_done);
        for_each_thread (other, force->analysis, timeline_of(force->analysis, timeline->location))
            if (is_stream(force->analysis, other->location))
                mark_own_work(force, other, is_done);
        for_each (work, force->works) {
            if (!is_done[work - force->works] && work->total >= negligible_fraction * total &&
                could_do(force, timeline, work))
                take_part(force, timeline, work);
            is_done[work - force->works] = false;
        }
    }
    free(is_done);
}

static void even_out(struct workforce force)
{
    if (force.change->kind == CHANGE_SHARE_BY_STEP || force.change->kind == CHANGE_LEVEL) {
        share_by_steps(force.analysis, force.change, force.first, force.end, force.gains);
        return;
    }
    force.portions = allocate((size_t)(force.end - force.first), sizeof(struct portion *));
    for (const struct timeline *timeline = force.first; timeline < force.end; timeline++)
        count_work(&force, timeline);
    prepare_bins(&force);
    for (const struct timeline *timeline = force.first; timeline < force.end; timeline++)
        fill_bins(&force, timeline);
    for (const struct timeline *timeline = force.first; timeline < force.end; timeline++)
        change_own_work(&force, timeline);
    if (force.change->kind == CHANGE_SHARE)
        hand_out_work(&force);
    for (ptrdiff_t i = 0; i < force.end - force.first; i++)
        free(force.portions[i]);
    free(force.portions);
    for_each (work, force.works)
        free(work->bins);
    arrfree(force.works);
    id_map_free(&force.index_of_path);
}

static void even_out_rank(struct worker *worker, struct timeline *leader, void *context)
{
    struct workforce force = *(const struct workforce *)context;
    force.first = leader;
    for_each_thread (thread, worker->analysis, leader)
        force.end = thread + 1;
    even_out(force);
}

void apply_change(struct analysis *analysis, const struct change *change, double **gains)
{
    struct workforce force = {analysis, change, gains, analysis->timelines, analysis->timelines + analysis->count};
    if (change->kind == CHANGE_PARALLELISE || change->kind == CHANGE_REMOVE)
        run_per_location(analysis, scale_work, &force);
    else if (change->kind != CHANGE_NO_WAITING && change->is_within_rank)
        run_per_rank(analysis, even_out_rank, &force);
    else if (change->kind != CHANGE_NO_WAITING)
        even_out(force);
}
