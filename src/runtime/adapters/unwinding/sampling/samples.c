#include "runtime/adapters/unwinding/sampling/samples.h"

#include <string.h>

#include "runtime/adapters/unwinding/naming.h"
#include "runtime/core/measurement.h"

uint64_t sampling_period, shortest_sampled_gap;

struct unwinding *create_unwinding(void)
{
    struct unwinding *unwinding = pages_allocate(sizeof *unwinding);
    if (unwinding)
        unwinding->sampled_path.entries = unwinding->sampled_entries;
    return unwinding;
}

static bool try_to_lock(struct unwinding *unwinding)
{
    return !atomic_exchange_explicit(&unwinding->lock.is_held, true, memory_order_acquire);
}

void add_sample(struct unwinding *unwinding, const struct walk *walk, uint64_t time, uint64_t span)
{
    if (!try_to_lock(unwinding))
        return;
    uint32_t count = unwinding->sample_count;
    struct sample *last = count ? &unwinding->samples[count - 1] : NULL;
    uint32_t used = last ? last->first_step + last->step_count : 0;
    size_t size = walk->count * sizeof *walk->steps;
    if (last && last->step_count == walk->count &&
        memcmp(&unwinding->sampled_steps[last->first_step], walk->steps, size) == 0) {
        last->time = time;
        last->span += span;
    } else if (count < MOST_SAMPLES && walk->count <= MOST_SAMPLED_STEPS - used) {
        memcpy(&unwinding->sampled_steps[used], walk->steps, size);
        unwinding->samples[count] = (struct sample){time, span, used, walk->count, walk->is_cut};
        unwinding->sample_count = count + 1;
    }
    spin_unlock(&unwinding->lock);
}

void discard_samples(struct unwinding *unwinding)
{
    spin_lock(&unwinding->lock);
    unwinding->sample_count = 0;
    spin_unlock(&unwinding->lock);
}

/* A thread that waits for a core gets no sample, so one stands for all the time since the one before. */
static uint64_t weigh_samples(struct unwinding *unwinding, uint64_t begin, uint64_t end)
{
    uint64_t total = 0, earlier = begin;
    struct sample *last = NULL;
    for (struct sample *sample = unwinding->samples; sample < unwinding->samples + unwinding->sample_count; sample++) {
        if (sample->time <= begin || sample->time > end) {
            sample->span = 0;
            continue;
        }
        if (sample->time > earlier + sample->span)
            sample->span = sample->time - earlier;
        total += sample->span;
        earlier = sample->time;
        last = sample;
    }
    uint64_t rest = last && end > earlier + sampling_period ? end - earlier - sampling_period : 0;
    if (last)
        last->span += rest;
    return total + rest;
}

static void spend_on_path(struct recorder *recorder, const struct footing *footing, const struct path *path,
                          uint64_t begin, uint64_t end)
{
    move_to_path(recorder, footing, path, begin);
    if (end > recorder->last_event_at)
        recorder->last_event_at = end;
    if (path->place && end > begin)
        add_time_to_line(recorder, recorder->top->node, path->place, end - begin);
}

/* With the lock held. Returns false if none was in the gap; otherwise `sampled_path` is the last one's. */
static bool record_samples(struct recorder *recorder, const struct footing *footing, uint64_t end, bool may_name)
{
    struct unwinding *unwinding = recorder->unwinding;
    uint64_t begin = recorder->last_event_at, total = weigh_samples(unwinding, begin, end), done = 0, time = begin;
    for (struct sample *sample = unwinding->samples; sample < unwinding->samples + unwinding->sample_count; sample++) {
        if (sample->span == 0 || total == 0)
            continue;
        done += sample->span;
        uint64_t next = begin + (uint64_t)((unsigned __int128)(end - begin) * done / total);
        make_path(&unwinding->sampled_path, &unwinding->sampled_steps[sample->first_step], sample->step_count,
                  sample->is_cut, footing->limit, may_name);
        spend_on_path(recorder, footing, &unwinding->sampled_path, time, next);
        time = next;
    }
    unwinding->sample_count = 0;
    return total > 0;
}

/* Either of two places, so that two kinds of gap rarely keep pushing each other out. */
static struct remembered_gap *place_for_gap(struct unwinding *unwinding, uint64_t key)
{
    struct remembered_gap *first = &unwinding->gaps[(key >> 32) % REMEMBERED_GAPS];
    return first->key == key || !first->key ? first : &unwinding->gaps[(key >> 48) % REMEMBERED_GAPS];
}

/* A long gap may have done something rare, so its sample stands only for those that might well have had one. */
static void remember(struct recorder *recorder, uint64_t key, const struct path *path, uint64_t length)
{
    struct remembered_gap *gap = place_for_gap(recorder->unwinding, key);
    uint64_t shortest = length < 2 * sampling_period ? shortest_sampled_gap : sampling_period / 4;
    if (length < shortest || (gap->key == key && gap->shortest < shortest))
        return;
    if (path->count > gap->capacity) {
        struct path_entry *entries = arena_allocate(&recorder->arena, 2 * sizeof *entries * path->count);
        if (!entries)
            return;
        gap->path.entries = entries;
        gap->capacity = 2 * path->count;
    }
    gap->key = key;
    gap->shortest = shortest;
    gap->path.count = path->count;
    gap->path.place = path->place;
    if (path->count)
        memcpy(gap->path.entries, path->entries, path->count * sizeof *path->entries);
}

void record_gap(struct recorder *recorder, const struct footing *footing, uint64_t key, uint64_t end)
{
    struct unwinding *unwinding = recorder->unwinding;
    const struct remembered_gap *gap = place_for_gap(unwinding, key);
    bool has_samples = atomic_load_explicit(&unwinding->sample_count, memory_order_relaxed) > 0;
    if (!has_samples && gap->key != key)
        return;
    end = end ? end : recorder_now(recorder);
    uint64_t begin = recorder->last_event_at, length = end > begin ? end - begin : 0;
    if (has_samples) {
        spin_lock(&unwinding->lock);
        /* A checkpoint ends the regions of other threads with lock_process held. */
        bool may_name = may_name_sites() && (recorder == current_recorder || measurement_is_over());
        has_samples = record_samples(recorder, footing, end, may_name);
        spin_unlock(&unwinding->lock);
    }
    if (has_samples)
        remember(recorder, key, &unwinding->sampled_path, length);
    else if (gap->key == key && length >= gap->shortest)
        spend_on_path(recorder, footing, &gap->path, begin, end);
}

void record_samples_so_far(struct recorder *recorder)
{
    struct unwinding *unwinding = recorder->unwinding;
    if (!unwinding || !runs_program_code(base_frame(recorder)) || !try_to_lock(unwinding))
        return;
    uint32_t count = unwinding->sample_count;
    const struct sample *last = count ? &unwinding->samples[count - 1] : NULL;
    bool is_ready = last != NULL;
    for (uint32_t i = 0; is_ready && i < last->first_step + last->step_count; i++)
        is_ready = is_named(unwinding->sampled_steps[i].site);
    if (is_ready) {
        struct footing footing = find_footing(recorder);
        record_samples(recorder, &footing, last->time, false);
        unwinding->context = 0;
    }
    spin_unlock(&unwinding->lock);
}
