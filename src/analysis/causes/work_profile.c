#include "analysis/causes/work_profile.h"

#include <string.h>

#include "analysis/causes/stand_ins.h"

/* Checkpoints are this many slices apart for each call path, so they take a quarter of the slices' memory. */
enum { SLICES_PER_PATH = 4 };

RETURNS_MEMORY static uint64_t *make_checkpoints(const struct timeline *timeline, size_t path_count, size_t stride)
{
    size_t count = arrlenu(timeline->slices) / stride + 1;
    uint64_t *all = allocate(count * path_count, sizeof *all);
    for (size_t at = 1; at < count; at++) {
        uint64_t *ticks = memcpy(all + at * path_count, all + (at - 1) * path_count, path_count * sizeof *ticks);
        for (const struct slice *slice = &timeline->slices[(at - 1) * stride]; slice < &timeline->slices[at * stride];
             slice++)
            ticks[slice->path] += slice_ticks(timeline, slice);
    }
    return all;
}

ALWAYS_INLINE void add_work(struct work_profile *profile, uint32_t path, uint64_t ticks)
{
    profile->paths[profile->count] = path;
    profile->count += profile->ticks[path] == 0 && ticks > 0;
    profile->ticks[path] += (int64_t)ticks;
}

static void add_slices(struct work_profile *profile, const struct timeline *timeline, uint32_t first, uint32_t end)
{
    for (const struct slice *slice = &timeline->slices[first]; slice < &timeline->slices[end]; slice++)
        add_work(profile, slice->path, slice_ticks(timeline, slice));
}

static void add_long_range(struct work_profile *profile, const struct timeline *timeline,
                           struct checkpoints *checkpoints, size_t path_count, uint32_t first, uint32_t end)
{
    if (!checkpoints->ticks) {
        checkpoints->stride = SLICES_PER_PATH * (uint32_t)path_count;
        checkpoints->ticks = make_checkpoints(timeline, path_count, checkpoints->stride);
    }
    uint32_t from = (first + checkpoints->stride - 1) / checkpoints->stride, to = end / checkpoints->stride;
    add_slices(profile, timeline, first, from * checkpoints->stride);
    for (uint32_t path = 0; path < path_count; path++)
        add_work(profile, path,
                 checkpoints->ticks[to * path_count + path] - checkpoints->ticks[from * path_count + path]);
    add_slices(profile, timeline, to * checkpoints->stride, end);
}

ALWAYS_INLINE void add_range(struct work_profile *profile, const struct timeline *timeline,
                             struct checkpoints *checkpoints, size_t path_count, uint32_t first, uint32_t end)
{
    if (likely(excess(end, first) < 3 * SLICES_PER_PATH * path_count)) {
        add_slices(profile, timeline, first, end);
        return;
    }
    add_long_range(profile, timeline, checkpoints, path_count, first, end);
}

static void clear_profile(struct work_profile *profile, size_t path_count)
{
    for (size_t i = 0; i < profile->count; i++)
        profile->ticks[profile->paths[i]] = 0;
    profile->count = 0;
    if (path_count > profile->capacity) {
        profile->paths = reallocate(profile->paths, (path_count + 1) * sizeof *profile->paths);
        profile->ticks = memset(reallocate(profile->ticks, path_count * sizeof *profile->ticks), 0,
                                path_count * sizeof *profile->ticks);
        profile->capacity = path_count;
    }
}

static uint32_t slice_after(const struct timeline *timeline, uint32_t call)
{
    const struct polling *polling = call_kind(timeline, call) == KIND_POLL ? polling_of_call(timeline, call) : NULL;
    return polling ? polling->end_slice : timeline->calls[call].slice + 1;
}

void measure_work(struct work_profile *profile, const struct timeline *timeline, struct checkpoints *checkpoints,
                  const struct interval *interval, uint32_t end_call)
{
    size_t path_count = maximum(arrlenu(timeline->paths), 1);
    clear_profile(profile, path_count);
    uint32_t opening = interval->opening_call;
    if (opening == end_call)
        return;
    uint32_t first = opening == NO_ID ? 0 : slice_after(timeline, opening), end = timeline->calls[end_call].slice;
    add_range(profile, timeline, checkpoints, path_count, first, end);
    struct stand_ins *stand_ins = timeline->stand_ins;
    if (unlikely(stand_ins) && stand_ins->work.slices)
        add_range(profile, &stand_ins->work, &stand_ins->checkpoints, path_count,
                  stand_ins->first_slice[opening == NO_ID ? 0 : opening + 1], stand_ins->first_slice[end_call]);
    if (opening == NO_ID)
        return;
    uint32_t path = call_path(timeline, opening);
    if (interval->opening_ticks >= 0)
        add_work(profile, path, (uint64_t)interval->opening_ticks);
    else
        profile->ticks[path] = (int64_t)excess((uint64_t)profile->ticks[path], (uint64_t)-interval->opening_ticks);
}

void work_profile_free(struct work_profile *profile)
{
    free(profile->paths);
    free(profile->ticks);
}
