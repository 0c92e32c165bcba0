/* Late senders, messages in the wrong order, probes and late receivers. */
#include <string.h>

#include "analysis/clock/ordering.h"
#include "analysis/details.h"
#include "analysis/parallel/pool.h"
#include "analysis/waits/envelopes.h"
#include "analysis/waits/waits.h"
#include "base/sorting.h"

enum { REMEMBERED_LATE_SENDERS = 100 };

struct message_mail {
    struct mail envelopes, postings;
};

/* Tells a sender of a receive that was posted after the send had started. */
struct posting {
    struct arrival arrival;
    uint32_t completing_call, is_empty;
};

/* A receive, as seen from the call that completes it. */
struct receipt {
    uint32_t call;
    uint32_t thread, index; /* of its transfer */
};

/* The latest late senders of a location that have not yet turned out to be in the wrong order. */
struct late_senders {
    struct late_sender {
        uint64_t send_time;
        uint32_t call, sender;
    } all[2 * REMEMBERED_LATE_SENDERS];
    size_t first, end;
    uint64_t latest_send; /* or later */
};

static void remember(struct late_senders *kept, struct late_sender late)
{
    if (kept->end - kept->first == REMEMBERED_LATE_SENDERS)
        kept->first++;
    if (kept->end == COUNT_OF(kept->all)) {
        memmove(kept->all, kept->all + kept->first, (kept->end - kept->first) * sizeof *kept->all);
        kept->end -= kept->first;
        kept->first = 0;
    }
    kept->all[kept->end++] = late;
    kept->latest_send = maximum(kept->latest_send, late.send_time);
}

static void find_wrong_order(struct timeline *timeline, struct late_senders *kept, uint64_t send_time, uint32_t sender)
{
    size_t end = kept->first;
    kept->latest_send = 0;
    for (size_t i = kept->first; i < kept->end; i++) {
        struct late_sender late = kept->all[i];
        if (late.send_time > send_time) {
            struct wait *wait = offered_wait(timeline, late.call);
            wait->part_metric = late.sender == sender ? METRIC_WRONG_ORDER_SAME : METRIC_WRONG_ORDER_DIFFERENT;
            wait->part = wait->duration;
        } else {
            kept->all[end++] = late;
            kept->latest_send = maximum(kept->latest_send, late.send_time);
        }
    }
    kept->end = end;
}

static struct arrival arrival_of_send(const struct envelope *envelope)
{
    return (struct arrival){envelope->enter, envelope->leave, envelope->location, envelope->call};
}

static const struct transfer *transfer_of(const struct timeline *leader, const struct receipt *receipt)
{
    return &leader[receipt->thread].operations.transfers[RECEIVES][receipt->index];
}

static int compare_receipts(const void *left, const void *right, void *leader)
{
    const struct receipt *a = left, *b = right;
    return COMPARE(transfer_of(leader, a)->time, transfer_of(leader, b)->time) ?: COMPARE(a->thread, b->thread) ?: COMPARE(a->index, b->index);
}

static void sort_by_completion(struct receipt *receipts, struct timeline *leader, size_t call_count)
{
    size_t count = arrlenu(receipts);
    sort_by_first_field(receipts, count, sizeof *receipts, call_count);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        bool is_sorted = true;
        for (; end < count && receipts[end].call == receipts[first].call; end++)
            is_sorted &= transfer_of(leader, &receipts[end - 1])->time <= transfer_of(leader, &receipts[end])->time;
        if (!is_sorted)
            qsort_r(receipts + first, end - first, sizeof *receipts, compare_receipts, leader);
    }
}

static void find_late_senders(struct worker *worker, struct timeline *leader, struct timeline *timeline,
                              struct receipt *receipts, const struct envelope ***envelopes)
{
    sort_by_completion(receipts, leader, arrlenu(timeline->calls));
    struct late_senders kept;
    kept.first = kept.end = kept.latest_send = 0;
    struct late_sender pending = {.call = NO_ID};
    for_each (receipt, receipts) {
        const struct envelope *envelope = envelopes[receipt->thread][receipt->index];
        uint32_t sender = worker->analysis->circles.leaders[envelope->location];
        if (pending.call != NO_ID && pending.call != receipt->call) {
            remember(&kept, pending);
            pending.call = NO_ID;
        }
        if (unlikely(envelope->time < kept.latest_send))
            find_wrong_order(timeline, &kept, envelope->time, sender);
        if (envelope->enter <= timeline->calls[receipt->call].enter)
            continue;
        struct wait *wait = offer_arrival(timeline, receipt->call, METRIC_LATE_SENDER, arrival_of_send(envelope));
        if (wait && wait->metric == METRIC_LATE_SENDER) {
            wait->is_empty_message = transfer_of(leader, receipt)->completion.is_empty;
            pending = (struct late_sender){envelope->time, receipt->call, sender};
        }
    }
}

static bool ends_with_probe(const struct analysis *analysis, const struct timeline *timeline, uint32_t call)
{
    enum region_kind kind = call_kind(timeline, call);
    const struct polling *polling = kind == KIND_POLL ? polling_of_call(timeline, call) : NULL;
    if (!polling || polling->end_poll == polling->first_poll)
        return kind == KIND_PROBE;
    uint32_t region = timeline->tree.paths[timeline->operations.polls[polling->end_poll - 1].path].region;
    return analysis->trace.definitions.regions[region].role == ROLE_POINT_TO_POINT;
}

/* A plain probe leaves no event. A blocking one is taken to wait for the messages that are sent while it lasts and
 * received later, and a polling one for that of the receive that directly follows it. */
static void find_probe_wait(const struct analysis *analysis, struct timeline *timeline, uint32_t posting_call,
                            const struct envelope *envelope)
{
    uint32_t probe = posting_call;
    if (unlikely(timeline->has_blocking_probe)) {
        uint32_t call = (uint32_t)FIRST_WHERE(i, posting_call, timeline->calls[i].leave > envelope->enter);
        if (call + 1 < posting_call && call_kind(timeline, call) == KIND_PROBE)
            offer_arrival(timeline, call, METRIC_PROBE_WAIT, arrival_of_send(envelope));
    }
    if (likely(!ends_with_probe(analysis, timeline, probe)) &&
        (probe == 0 || likely(!ends_with_probe(analysis, timeline, --probe))))
        return;
    if (envelope->enter < timeline->calls[probe].leave)
        offer_arrival(timeline, probe, METRIC_PROBE_WAIT, arrival_of_send(envelope));
}

static void tell_sender(struct mail *postings, const struct timeline *timeline, uint32_t posting_call,
                        const struct envelope *envelope)
{
    uint64_t posted = timeline->calls[posting_call].enter;
    bool is_blocking =
        envelope->completion.call == envelope->call && envelope->completion.location == envelope->location;
    if (envelope->completion.call == NO_ID || posted <= envelope->enter || (is_blocking && posted >= envelope->leave))
        return;
    struct posting posting = {arrival_of(timeline, posting_call), envelope->completion.call,
                              envelope->completion.is_empty};
    POST(postings, timeline, envelope->completion.location, posting);
}

static void keep_message(const struct analysis *analysis, const struct timeline *poster, uint32_t index,
                         const struct envelope *envelope)
{
    const struct transfer *receive = &poster->operations.transfers[RECEIVES][index];
    struct message message = {envelope->time, receive->time, poster->details->receive_sizes[index], envelope->location,
                              poster->operations.channels[receive->channel].tag};
    arrput(timeline_of(analysis, receive->completion.location)->details->received, message);
}

static void receive_messages(struct worker *worker, struct timeline *leader, void *context)
{
    struct message_mail *mail = context;
    const struct envelope ***envelopes = pair_envelopes(worker, leader, &mail->envelopes);
    size_t thread_count = arrlenu(envelopes);
    struct receipt **receipts = allocate(thread_count, sizeof *receipts);
    for (uint32_t thread = 0; thread < thread_count; thread++) {
        struct timeline *timeline = &leader[thread];
        for (uint32_t i = 0; i < arrlenu(timeline->operations.transfers[RECEIVES]); i++) {
            const struct transfer *receive = &timeline->operations.transfers[RECEIVES][i];
            const struct envelope *envelope = envelopes[thread][i];
            if (!envelope)
                continue;
            require_order(worker, leader, call_start(envelope->location, envelope->call, envelope->time),
                          call_end(receive->completion.location, receive->completion.call, receive->time));
            if (worker->analysis->orderings)
                continue;
            arrput(receipts[receive->completion.location - leader->location],
                   ((struct receipt){receive->completion.call, thread, i}));
            find_probe_wait(worker->analysis, timeline, receive->call, envelope);
            tell_sender(&mail->postings, timeline, receive->call, envelope);
            if (unlikely(timeline->details))
                keep_message(worker->analysis, timeline, i, envelope);
        }
    }
    for (size_t thread = 0; thread < thread_count; thread++) {
        find_late_senders(worker, leader, &leader[thread], receipts[thread], envelopes);
        arrfree(receipts[thread]);
    }
    for_each (array, envelopes)
        free(*array);
    arrfree(envelopes);
    free(receipts);
    mail_discard(&mail->envelopes, leader);
}

static void find_late_receivers(struct worker *worker, struct timeline *timeline, void *postings)
{
    (void)worker;
    for_each (parcel, mail_inbox(postings, timeline))
        for_each_letter (struct posting, posting, parcel) {
            if (posting->arrival.time >= timeline->calls[posting->completing_call].leave)
                continue;
            struct wait *wait =
                offer_arrival(timeline, posting->completing_call, METRIC_LATE_RECEIVER, posting->arrival);
            if (wait) {
                wait->is_empty_message = posting->is_empty;
                wait->remainder = 0;
            }
        }
    mail_discard(postings, timeline);
}

void match_messages(struct analysis *analysis)
{
    struct message_mail mail = {mail_open(analysis), mail_open(analysis)};
    run_per_rank(analysis, post_envelopes, &mail.envelopes);
    mail_deliver(&mail.envelopes);
    run_per_rank(analysis, receive_messages, &mail);
    mail_deliver(&mail.postings);
    run_per_location(analysis, find_late_receivers, &mail.postings);
    mail_close(&mail.envelopes);
    mail_close(&mail.postings);
}
