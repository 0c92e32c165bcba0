#include "format/otf2/condense.h"

#include "format/otf2/encoder.h"
#include "format/otf2/record_stream.h"

enum { MOST_PATHS = 32, NO_PATH = MOST_PATHS };

/* The call paths of a stretch form a tree, which is seen here from the first of them: a step from one to the next
 * enters a callee or leaves for the caller. */
struct walk {
    struct path {
        uint64_t ticks;
        uint32_t region; /* of the step that leads here */
        uint8_t record, before;
    } paths[MOST_PATHS];
    unsigned count;
};

static uint8_t opposite(uint8_t record)
{
    return record == RECORD_ENTER ? RECORD_LEAVE : RECORD_ENTER;
}

static unsigned take_step(struct walk *walk, unsigned from, uint8_t record, uint32_t region)
{
    if (from > 0 && walk->paths[from].record == opposite(record) && walk->paths[from].region == region)
        return walk->paths[from].before;
    for (unsigned to = from + 1; to < walk->count; to++)
        if (walk->paths[to].before == from && walk->paths[to].record == record && walk->paths[to].region == region)
            return to;
    if (walk->count == MOST_PATHS)
        return NO_PATH;
    walk->paths[walk->count] = (struct path){0, region, record, (uint8_t)from};
    return walk->count++;
}

static bool read_walk(const struct stretch *stretch, struct walk *walk)
{
    struct payload rest = {stretch->begin, stretch->end};
    uint64_t time = stretch->time_before;
    unsigned path = 0;
    while (rest.at < rest.end && path != NO_PATH) {
        uint8_t record = *rest.at++;
        if (record == RECORD_TIMESTAMP) {
            uint64_t later = take_field(&rest, 'T');
            walk->paths[path].ticks += later - time;
            time = later;
        } else if (record == RECORD_ENTER || record == RECORD_LEAVE) {
            path = take_step(walk, path, record, (uint32_t)take_field(&rest, 'c'));
        } else {
            return false;
        }
    }
    return path == 0;
}

static void write_step(struct stretch *stretch, uint8_t record, uint32_t region, uint64_t *time, uint64_t *unspent)
{
    if (*unspent)
        stretch->end = encode_timestamp(stretch->end, *time += *unspent);
    *unspent = 0;
    *stretch->end = record;
    stretch->end = encode_field(stretch->end + 1, 'c', region);
    stretch->event_count++;
}

/* Takes each step once and back, which the original has done at least as often; so this is never longer. */
static void write_walk(struct stretch *stretch, struct walk *walk)
{
    uint64_t time = stretch->time_before;
    *stretch = (struct stretch){stretch->begin, stretch->begin, time};
    for (unsigned path = 0, next = 1;;) {
        while (next < walk->count && walk->paths[next].before != path)
            next++;
        struct path *here = &walk->paths[path];
        if (next < walk->count) {
            write_step(stretch, walk->paths[next].record, walk->paths[next].region, &time, &here->ticks);
            path = next++;
        } else if (path > 0) {
            write_step(stretch, opposite(here->record), here->region, &time, &here->ticks);
            next = path + 1;
            path = here->before;
        } else {
            return;
        }
    }
}

bool condense_stretch(struct stretch *stretch, region_test *test, void *context)
{
    struct walk walk;
    walk.paths[0] = (struct path){0};
    walk.count = 1;
    if (!read_walk(stretch, &walk))
        return false;
    for (unsigned path = 1; path < walk.count; path++)
        if (!test(context, walk.paths[path].region))
            return false;
    write_walk(stretch, &walk);
    return true;
}
