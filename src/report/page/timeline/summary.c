/* Sums a lane up in bins, from the calls and slices that the analysis holds. It reads no events. */
#include <string.h>

#include "base/sorting.h"
#include "report/page/timeline/chart.h"

/* The share of an activity that fills its bin. */
enum { WHOLE_BIN = 100 };

/* A stretch lasts from one call or mark to the next. Within it, only the call's own time has a known place. */
struct stretch {
    struct span span;
    uint32_t first_slice, end_slice;
    uint32_t call; /* NO_ID after a mark */
    const struct wait *wait;
};

/* The next of each. */
struct cursor {
    size_t call, mark, wait;
};

/* Each call path has one sum of its computation and one of all else. */
struct tally {
    const struct timeline *timeline;
    uint8_t *activities; /* by the timeline's call path */
    double *ticks;
    uint32_t *used;
    size_t used_count;
    struct span bin;
    double by_activity[ACTIVITY_COUNT], by_metric[LAST_WAIT_METRIC + 1];
};

ALWAYS_INLINE bool is_mark_next(const struct timeline *timeline, const struct cursor *cursor)
{
    const struct mark *marks = timeline->details->marks;
    return cursor->mark < arrlenu(marks) &&
           marks[cursor->mark].slice <= slice_of_call(timeline, (uint32_t)cursor->call);
}

/* False after the last. */
ALWAYS_INLINE bool take_stretch(const struct timeline *timeline, struct cursor *cursor, struct stretch *stretch)
{
    const struct mark *marks = timeline->details->marks;
    if (is_mark_next(timeline, cursor)) {
        const struct mark *mark = &marks[cursor->mark++];
        *stretch = (struct stretch){{mark->time}, mark->slice, .call = NO_ID};
    } else if (cursor->call < arrlenu(timeline->calls)) {
        const struct call *call = &timeline->calls[cursor->call];
        *stretch = (struct stretch){{call->enter}, call->slice, .call = (uint32_t)cursor->call++};
        if (cursor->wait < arrlenu(timeline->waits) && timeline->waits[cursor->wait].call == stretch->call)
            stretch->wait = &timeline->waits[cursor->wait++];
    } else {
        return false;
    }
    if (is_mark_next(timeline, cursor)) {
        stretch->span.to = marks[cursor->mark].time;
        stretch->end_slice = marks[cursor->mark].slice;
    } else {
        bool is_last = cursor->call == arrlenu(timeline->calls);
        stretch->span.to = is_last ? timeline->end_time : timeline->calls[cursor->call].enter;
        stretch->end_slice = slice_of_call(timeline, (uint32_t)cursor->call);
    }
    return true;
}

/* At the last mark before the time. */
static struct cursor cursor_before(const struct timeline *timeline, uint64_t time)
{
    const struct mark *marks = timeline->details->marks;
    size_t next = FIRST_WHERE(i, arrlenu(marks), marks[i].time >= time);
    if (next <= 1)
        return (struct cursor){0};
    size_t call = FIRST_WHERE(i, arrlenu(timeline->calls), timeline->calls[i].slice >= marks[next - 1].slice);
    return (struct cursor){call, next - 1, FIRST_WHERE(i, arrlenu(timeline->waits), timeline->waits[i].call >= call)};
}

static uint64_t overlap(struct span a, struct span b)
{
    return excess(minimum(a.to, b.to), maximum(a.from, b.from));
}

ALWAYS_INLINE double fraction_in_bin(const struct tally *tally, struct span span)
{
    if (likely(span.from >= tally->bin.from && span.to < tally->bin.to))
        return 1;
    return (double)overlap(span, tally->bin) / (double)maximum(span_length(span), 1);
}

ALWAYS_INLINE void add_ticks(struct tally *tally, uint32_t path, enum activity activity, double ticks)
{
    uint32_t sum = 2 * path + (activity != ACTIVITY_COMPUTATION);
    if (unlikely(tally->ticks[sum] == 0) && ticks > 0)
        tally->used[tally->used_count++] = sum;
    tally->ticks[sum] += ticks;
    tally->by_activity[activity] += ticks;
}

ALWAYS_INLINE void add_slices(struct tally *tally, uint32_t first, uint32_t end, double fraction)
{
    const struct timeline *timeline = tally->timeline;
    for (const struct slice *slice = &timeline->slices[first]; slice < &timeline->slices[end] && fraction > 0; slice++)
        add_ticks(tally, slice->path, tally->activities[slice->path],
                  (double)(int64_t)slice_ticks(timeline, slice) * fraction);
}

/* A call's wait comes first, then its own time, then the rest of the stretch. */
ALWAYS_INLINE void add_call(struct tally *tally, const struct stretch *stretch)
{
    const struct timeline *timeline = tally->timeline;
    const struct slice *own = &timeline->slices[stretch->first_slice];
    if (unlikely(timeline->paths[own->path].kind == KIND_DEVICE_IDLE)) {
        /* A stream's gaps stay empty. */
        struct span command = {timeline->calls[stretch->call].leave, stretch->span.to};
        add_slices(tally, stretch->first_slice + 1, stretch->end_slice, fraction_in_bin(tally, command));
        return;
    }
    struct span waiting = {stretch->span.from, stretch->span.from};
    uint64_t waited = 0;
    if (stretch->wait && is_waiting(stretch->wait)) {
        waiting = span_of_wait(timeline, stretch->wait);
        waited = stretch->wait->duration;
        double ticks = (double)(int64_t)waited * fraction_in_bin(tally, waiting);
        add_ticks(tally, own->path, ACTIVITY_WAITING, ticks);
        tally->by_metric[stretch->wait->metric] += ticks;
    }
    struct span rest = {waiting.to, stretch->span.to};
    if (unlikely(timeline->paths[own->path].kind == KIND_POLL)) {
        /* Polls and work alternate, also while the wait lasts. */
        double early = (double)(span_length(waiting) - waited), late = (double)span_length(rest);
        double ticks = early * fraction_in_bin(tally, waiting) + late * fraction_in_bin(tally, rest);
        add_slices(tally, stretch->first_slice, stretch->end_slice, ticks > 0 ? ticks / (early + late) : 0);
        return;
    }
    struct span span = {rest.from, rest.from + slice_ticks(timeline, own)};
    add_ticks(tally, own->path, manages_team(timeline, stretch->call) ? ACTIVITY_THREADS : tally->activities[own->path],
              (double)(int64_t)span_length(span) * fraction_in_bin(tally, span));
    add_slices(tally, stretch->first_slice + 1, stretch->end_slice,
               fraction_in_bin(tally, (struct span){span.to, rest.to}));
}

/* `end` counts the spans that do not end before the bin, and moves on. */
static uint64_t critical_ticks(const struct span *critical, size_t *end, struct span bin)
{
    uint64_t ticks = 0;
    while (*end > 0 && critical[*end - 1].to <= bin.to)
        ticks += overlap(critical[--*end], bin);
    return ticks + (*end > 0 ? overlap(critical[*end - 1], bin) : 0);
}

/* A set of bits for the activities and the critical path, then the share of each that is in the set. Rounding the
 * running sum keeps a full bin full. Returns the set. */
static unsigned write_shares(struct byte_writer *writer, const struct tally *tally, uint64_t critical)
{
    uint8_t bytes[1 + ACTIVITY_COUNT + 1] = {0}, *next = bytes + 1;
    double scale = WHOLE_BIN / (double)span_length(tally->bin), sum = 0;
    for (unsigned i = 0, given = 0; i <= ACTIVITY_COUNT; i++) {
        if (i == ACTIVITY_COUNT)
            sum = given = 0;
        sum += i < ACTIVITY_COUNT ? tally->by_activity[i] : (double)critical;
        unsigned due = (unsigned)minimum((uint64_t)(sum * scale + 0.5), WHOLE_BIN);
        if (due > given) {
            bytes[0] |= 1 << i;
            *next++ = (uint8_t)(due - given);
        }
        given = due;
    }
    put_bytes(writer, bytes, (size_t)(next - bytes));
    return bytes[0];
}

/* The shares, then the largest call path of computation, that of all else, and the largest kind of waiting, as far as
 * the bin has these. Leaves the tally empty. */
static void write_bin(struct byte_writer *writer, struct tally *tally, uint64_t critical)
{
    unsigned present = write_shares(writer, tally, critical);
    uint32_t paths[2] = {NO_ID, NO_ID};
    double largest[2] = {0};
    while (tally->used_count > 0) {
        uint32_t sum = tally->used[--tally->used_count];
        if (tally->ticks[sum] > largest[sum % 2]) {
            largest[sum % 2] = tally->ticks[sum];
            paths[sum % 2] = sum / 2;
        }
        tally->ticks[sum] = 0;
    }
    if (present & 1 << ACTIVITY_COMPUTATION)
        put_number(writer, shown_path(tally->timeline, paths[0]));
    if (present & ((1 << ACTIVITY_COUNT) - 1) & ~(1U << ACTIVITY_COMPUTATION))
        put_number(writer, shown_path(tally->timeline, paths[1]));
    if (tally->by_activity[ACTIVITY_WAITING] > 0) {
        size_t metric = 0;
        for (size_t i = 1; i < COUNT_OF(tally->by_metric); i++)
            metric = tally->by_metric[i] > tally->by_metric[metric] ? i : metric;
        if (present & 1 << ACTIVITY_WAITING)
            put_number(writer, metric);
        memset(tally->by_metric, 0, sizeof tally->by_metric);
    }
    memset(tally->by_activity, 0, sizeof tally->by_activity);
}

static void write_band(struct byte_writer *writer, struct tally *tally, struct band band)
{
    const struct timeline *timeline = tally->timeline;
    const struct span *critical = timeline->details->critical;
    size_t critical_end = FIRST_WHERE(i, arrlenu(critical), critical[i].to <= band.from);
    struct cursor cursor = cursor_before(timeline, band.from);
    struct stretch stretch;
    bool has_stretch = take_stretch(timeline, &cursor, &stretch);
    for (uint64_t bin = 0; bin < band.count; bin++) {
        tally->bin = (struct span){band.from + bin * band.width, band.from + (bin + 1) * band.width};
        /* A mark without slices may be later than the call after it: a worker's time begins before its events. */
        while (has_stretch && (stretch.span.from < tally->bin.to || stretch.first_slice == stretch.end_slice)) {
            if (stretch.call != NO_ID)
                add_call(tally, &stretch);
            else
                add_slices(tally, stretch.first_slice, stretch.end_slice, fraction_in_bin(tally, stretch.span));
            if (stretch.span.to > tally->bin.to && stretch.first_slice < stretch.end_slice)
                break;
            has_stretch = take_stretch(timeline, &cursor, &stretch);
        }
        write_bin(writer, tally, critical_ticks(critical, &critical_end, tally->bin));
    }
}

void write_summary(struct byte_writer *writer, const struct chart *chart, const struct timeline *timeline)
{
    size_t path_count = arrlenu(timeline->paths);
    struct tally tally = {timeline, allocate(path_count, sizeof *tally.activities),
                          allocate(2 * path_count, sizeof *tally.ticks), allocate(2 * path_count, sizeof *tally.used)};
    for (size_t path = 0; path < path_count; path++)
        if (timeline->paths[path].global_id != NO_ID)
            tally.activities[path] = chart->activities[timeline->paths[path].global_id];
    const struct band *bands = chart->lanes[timeline->location].bands;
    put_number(writer, arrlenu(bands));
    for_each (band, bands) {
        PUT_NUMBERS(writer, chart_time(chart, band->from), band->width, band->count);
        write_band(writer, &tally, *band);
    }
    free(tally.activities);
    free(tally.ticks);
    free(tally.used);
}
