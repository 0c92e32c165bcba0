#include "runtime/core/polling.h"

#include "base/patterns.h"
#include "format/otf2/condense.h"

/* Polls are condensed in batches. A loop with several kinds of them may take longer to come round. */
enum { POLLS_PER_BATCH = 8, MOST_POLLS_PER_BATCH = 32, STRETCHES_PER_SECOND = 1000, KNOWN_REGIONS = 64 };

struct poll_run {
    const struct node *node; /* the poll at which the stretch begins */
    uint8_t *begin;
    uint64_t time_before, events_before, events_before_chunk;
    uint64_t longest_stretch;
    unsigned new_polls;
    struct known_region {
        uint32_t id; /* plus one */
        bool is_plain;
    } known[KNOWN_REGIONS];
};

/* Barriers and some other waits have no events but their Enter and Leave, and must stay as they are. */
static bool is_plain(const struct region *region)
{
    if (region->paradigm == PARADIGM_MPI)
        return MATCHES(region->name, "MPI_Test*", "MPI_I*probe", "MPI_Request_get_status", "MPI_Win_test",
                       "MPI_Parrived", "MPI_Wtime", "MPI_Comm_rank", "MPI_Comm_size");
    return region->paradigm == PARADIGM_COMPILER || region->paradigm == PARADIGM_SAMPLING ||
           region->paradigm == PARADIGM_USER;
}

static bool is_plain_region(void *context, uint32_t id)
{
    struct known_region *known = &((struct poll_run *)context)->known[id % KNOWN_REGIONS];
    for_each_linked (struct measured_region, region, &all_regions) {
        if (known->id == id + 1)
            break;
        if (region->link.id == id)
            *known = (struct known_region){id + 1, is_plain(&region->region)};
    }
    return known->id == id + 1 && known->is_plain;
}

static void begin_stretch(struct poll_run *run, const struct recorder *recorder)
{
    run->node = recorder->top->node;
    run->begin = recorder->trace.next;
    run->time_before = recorder->trace.last_time;
    run->events_before = recorder->trace.event_count;
    run->events_before_chunk = recorder->trace.events_before_chunk;
    run->new_polls = 0;
}

static bool condense(struct poll_run *run, struct trace_buffer *trace)
{
    struct stretch stretch = {run->begin, trace->next, run->time_before};
    if (!condense_stretch(&stretch, is_plain_region, run))
        return false;
    trace->next = stretch.end;
    trace->event_count = run->events_before + stretch.event_count;
    run->new_polls = 0;
    return true;
}

void condense_polls(struct recorder *recorder)
{
    struct trace_buffer *trace = &recorder->trace;
    struct poll_run *run = recorder->poll_run;
    if (unlikely(!run)) {
        if (!(run = recorder->poll_run = arena_allocate(&recorder->arena, sizeof *run)))
            return;
        run->longest_stretch = clock_ticks_per_second() / STRETCHES_PER_SECOND;
    }
    /* The program may take a rewind region's events back, and the stretch with them. */
    if (trace->is_broken || recorder->rewind_points)
        return;
    bool goes_on = run->node && run->events_before_chunk == trace->events_before_chunk &&
                   trace->last_time - run->time_before <= run->longest_stretch &&
                   ++run->new_polls <= MOST_POLLS_PER_BATCH;
    if (goes_on && run->new_polls >= POLLS_PER_BATCH && run->node == recorder->top->node)
        goes_on = condense(run, trace);
    if (!goes_on)
        begin_stretch(run, recorder);
}
