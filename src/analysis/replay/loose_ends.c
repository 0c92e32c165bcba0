/* Joins the two ends of requests that moved between the threads of a rank. */
#include "analysis/replay/state.h"
#include "base/sorting.h"

static int compare_ends(const void *left, const void *right)
{
    const struct loose_end *a = left, *b = right;
    return COMPARE(a->request, b->request) ?: COMPARE(a->time, b->time) ?: COMPARE(b->is_start, a->is_start) ?: COMPARE(a->location, b->location) ?: COMPARE(a->index, b->index);
}

static void tie_receive(struct operations *starter, uint32_t posted, struct operations *ender, uint32_t completed)
{
    struct transfer *post = &starter->transfers[RECEIVES][posted], *receive = &ender->transfers[RECEIVES][completed];
    if (receive->channel == NO_ID)
        return;
    struct channel channel = ender->channels[receive->channel];
    *post = (struct transfer){receive->time, (uint32_t)arrlenu(starter->channels), post->call, receive->completion};
    arrput(starter->channels, channel);
    receive->channel = NO_ID;
}

static void tie(const struct analysis *analysis, const struct loose_end *start, const struct loose_end *end)
{
    struct operations *starter = &timeline_of(analysis, start->location)->operations;
    struct operations *ender = &timeline_of(analysis, end->location)->operations;
    if (start->type == REQUEST_SEND) {
        struct transfer *send = &starter->transfers[SENDS][start->index];
        if (end->type == REQUEST_CANCELLED)
            send->channel = NO_ID;
        else
            send->completion = (struct completion){end->index, end->location, send->completion.is_empty};
    } else if (end->type == REQUEST_RECEIVE) {
        tie_receive(starter, start->index, ender, end->index);
        const struct details *details = timeline_of(analysis, end->location)->details;
        if (details)
            set_receive_size(timeline_of(analysis, start->location)->details, start->index,
                             details->receive_sizes[end->index]);
    } else if (end->type == REQUEST_COLLECTIVE) {
        struct collective *started = &starter->collectives[start->index], whole = ender->collectives[end->index];
        whole.begin = started->begin;
        whole.call = started->call;
        *started = whole;
        ender->collectives[end->index].sequence = SEQUENCE_UNKNOWN;
    }
}

void tie_loose_ends(struct worker *worker, struct loose_end *ends)
{
    size_t count = arrlenu(ends);
    sort_items(ends, count, sizeof *ends, compare_ends);
    for (const struct loose_end *start = ends; start < ends + count; start++) {
        if (!start->is_start)
            continue;
        const struct loose_end *end = start + 1;
        if (end < ends + count && !end->is_start && end->request == start->request &&
            (end->type == start->type || end->type == REQUEST_CANCELLED)) {
            tie(worker->analysis, start, end);
        } else if (start->type != REQUEST_SEND) {
            struct timeline *timeline = timeline_of(worker->analysis, start->location);
            timeline->blind_time = minimum(timeline->blind_time, start->time);
            worker->omissions[OMITTED_UNFINISHED_REQUEST]++;
        }
    }
}
