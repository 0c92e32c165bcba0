#include "runtime/core/lines.h"

#include <execinfo.h>

#include "base/containers.h"
#include "runtime/core/process.h"
#include "runtime/core/program/modules.h"
#include "runtime/core/shelter.h"
#include "runtime/core/unwinding.h"

enum { BUCKET_BITS = 10, SEARCHED_CALLERS = 16 };

struct chain all_line_shares;

/* Under lock_process. */
static struct string_pool files;
static struct id_map place_indices;
static struct path_line **places;

const struct path_line *place_of_line(const char *file, int32_t line)
{
    if (!file || line <= 0)
        return NULL;
    uint64_t key = pair_key(string_pool_id(&files, file), (uint32_t)line);
    uint32_t index = id_map_get(&place_indices, key);
    if (index != NO_ID)
        return places[index];
    struct path_line *place = allocate(1, sizeof *place);
    *place = (struct path_line){string_pool_add(&files, file), line};
    id_map_put(&place_indices, key, (uint32_t)arrlenu(places));
    arrput(places, place);
    return place;
}

void add_time_to_line(struct recorder *recorder, const struct node *node, const struct path_line *place, uint64_t time)
{
    if (unlikely(!recorder->line_shares) &&
        !(recorder->line_shares = arena_allocate(&recorder->arena, sizeof(struct line_share *) << BUCKET_BITS)))
        return;
    struct line_share **bucket =
        &recorder->line_shares[((uintptr_t)node * 31 + (uintptr_t)place) * 0x9e3779b97f4a7c15 >> (64 - BUCKET_BITS)];
    struct line_share *share = *bucket;
    while (share && (share->node != node || share->place != place))
        share = share->next_in_bucket;
    if (!share && (share = arena_allocate(&recorder->arena, sizeof *share))) {
        *share = (struct line_share){node, place, .next_in_bucket = *bucket};
        *bucket = share;
        chain_add(&all_line_shares, &share->link);
    }
    if (share)
        share->time += time;
}

/* Fortran's bindings, or another library, may lie between the program and the call. 0 if it is not found. */
static uintptr_t site_in_program(uintptr_t site)
{
    if (is_instrumented_code(site))
        return site;
    void *callers[SEARCHED_CALLERS];
    int count = backtrace(callers, SEARCHED_CALLERS);
    bool is_beyond_site = false;
    for (int i = 0; i < count; i++) {
        if (is_beyond_site && is_instrumented_code((uintptr_t)callers[i]))
            return (uintptr_t)callers[i];
        is_beyond_site |= (uintptr_t)callers[i] == site;
    }
    return 0;
}

struct line_lookup {
    const struct module *module;
    uintptr_t site;
    const struct path_line *place;
};

static void look_line_up(void *argument)
{
    struct line_lookup *lookup = argument;
    struct source_line line;
    if (binary_find_line(lookup->module->binary, lookup->site - 1 - lookup->module->bias, &line))
        lookup->place = place_of_line(line.file, line.line);
}

void sample_line_of_call(struct recorder *recorder, const struct node *node, uintptr_t site, uint64_t earlier_time)
{
    if (is_unwinding(recorder) || !(site = site_in_program(site)))
        return;
    struct line_lookup lookup = {lock_module_at(site), site};
    if (lookup.module && lookup.module->binary)
        call_on_large_stack(look_line_up, &lookup);
    unlock_process();
    uint64_t samples = node->time / TICKS_PER_LINE_SAMPLE - earlier_time / TICKS_PER_LINE_SAMPLE;
    if (lookup.place)
        add_time_to_line(recorder, node, lookup.place, samples * TICKS_PER_LINE_SAMPLE);
}
