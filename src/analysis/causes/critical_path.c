#include <math.h>

#include "analysis/causes/causes.h"
#include "analysis/causes/impact.h"
#include "analysis/causes/path_entries.h"
#include "analysis/details.h"
#include "transport/reduction.h"

struct ending {
    struct candidate {
        uint64_t time;
        struct position position; /* the location is NO_ID if there is none */
    } last_finalize, last_event;
    uint64_t last_unfinalized; /* the latest event of a rank that never finalizes */
};

static void keep_later(struct candidate *own, struct candidate other)
{
    if (other.position.location != NO_ID && (own->position.location == NO_ID || other.time > own->time))
        *own = other;
}

static void combine_endings(void *own_ending, const void *other_ending, size_t size)
{
    (void)size;
    struct ending *own = own_ending;
    const struct ending *other = other_ending;
    keep_later(&own->last_finalize, other->last_finalize);
    keep_later(&own->last_event, other->last_event);
    own->last_unfinalized = maximum(own->last_unfinalized, other->last_unfinalized);
}

/* A run ends when its last rank finalizes. If it did not get that far, or has no MPI, it ends with its last event. */
static struct position find_end(const struct analysis *analysis)
{
    struct ending ending = {.last_finalize.position.location = NO_ID, .last_event.position.location = NO_ID};
    for_each_timeline (timeline, analysis) {
        uint32_t location = timeline->location, finalize = timeline->finalize_call;
        if (finalize != NO_ID)
            keep_later(&ending.last_finalize,
                       (struct candidate){timeline->calls[finalize].enter, {location, finalize}});
        if (is_thread(analysis, location) && timeline->event_count > 0)
            keep_later(&ending.last_event,
                       (struct candidate){timeline->end_time, {location, (uint32_t)arrlenu(timeline->calls)}});
        if (timeline->init_call != NO_ID && finalize == NO_ID)
            ending.last_unfinalized = maximum(ending.last_unfinalized, timeline->end_time);
    }
    transport_combine(analysis->transport, &ending, sizeof ending, combine_endings);
    bool is_finalized =
        ending.last_finalize.position.location != NO_ID && ending.last_finalize.time >= ending.last_unfinalized;
    return is_finalized ? ending.last_finalize.position : ending.last_event.position;
}

static void add_slices(const struct timeline *timeline, double *ticks, uint32_t first, uint32_t end)
{
    for (const struct slice *slice = &timeline->slices[first]; slice < &timeline->slices[end]; slice++)
        ticks[slice->path] += (double)(int64_t)slice_ticks(timeline, slice);
}

/* What the program did between polls before the causer came is not on the path. Returns the slice after the call. */
static uint32_t add_end_of_polling(const struct timeline *timeline, double *ticks, const struct wait *wait)
{
    uint32_t first = timeline->calls[wait->call].slice, end = polling_of_call(timeline, wait->call)->end_slice;
    uint64_t total = 0, before = 0;
    for (uint32_t i = first; i < end; i++)
        total += slice_ticks(timeline, &timeline->slices[i]);
    double share = total ? (double)excess(total, wait->part - wait->duration) / (double)total : 0, given = 0;
    for (uint32_t i = first; i < end; i++) {
        before += slice_ticks(timeline, &timeline->slices[i]);
        double due = rint(share * (double)before);
        ticks[timeline->slices[i].path] += due - given;
        given = due;
    }
    return end;
}

/* The path is on a location from the end of `wait`, or else from its start, until it enters a call. */
static void keep_span(const struct timeline *timeline, const struct wait *wait, uint32_t call)
{
    struct span span = {timeline->details->marks ? timeline->details->marks[0].time : 0,
                        call < arrlenu(timeline->calls) ? timeline->calls[call].enter : timeline->end_time};
    if (wait)
        span.from = span_of_wait(timeline, wait).to;
    else if (timeline->init_call <= call)
        span.from = timeline->calls[timeline->init_call].enter;
    const struct span *later = timeline->details->critical;
    if (span.from < span.to && (!later || span.to <= arrlast(later).from))
        arrput(timeline->details->critical, span);
}

/* Follows the path until it ends or leaves this process. Wrong clocks can lead it in a circle, which ends it too. */
static void follow_path(const struct analysis *analysis, struct position position)
{
    while (is_local(analysis, position.location)) {
        struct timeline *timeline = timeline_of(analysis, position.location);
        double *ticks = find_row(timeline, METRIC_CRITICAL_PATH);
        if (!ticks)
            ticks = make_row(timeline, METRIC_CRITICAL_PATH, (uint32_t)arrlenu(timeline->paths) - 1);
        uint32_t index = wait_to_follow(timeline, position.call), end = slice_of_call(timeline, position.call);
        struct wait *wait = index == NO_ID ? NULL : &timeline->waits[index];
        if (timeline->details)
            keep_span(timeline, wait, position.call);
        if (!wait) {
            add_slices(timeline, ticks,
                       timeline->init_call <= position.call ? slice_of_call(timeline, timeline->init_call) : 0, end);
            return;
        }
        bool is_polling = wait->metric == METRIC_POLLING_WAIT;
        add_slices(timeline, ticks,
                   is_polling ? add_end_of_polling(timeline, ticks, wait) : timeline->calls[wait->call].slice, end);
        if (wait->is_on_critical_path)
            return;
        wait->is_on_critical_path = true;
        position = (struct position){wait->causer, wait->causer_call};
    }
}

void find_critical_path(struct analysis *analysis)
{
    struct position *entries = find_path_entries(analysis, find_end(analysis));
    for_each (entry, entries)
        follow_path(analysis, *entry);
    arrfree(entries);
    find_performance_impact(analysis);
}
