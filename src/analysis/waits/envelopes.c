#include "analysis/waits/envelopes.h"

#include "analysis/waits/channels.h"

/* Comes before the envelopes of one channel. */
struct bundle {
    uint32_t communicator, tag;
    uint32_t count, count_before_gap;
    uint32_t may_lack_sends; /* at the end, or in a gap */
    uint32_t padding;
};

static bool can_wait_for_receiver(const struct analysis *analysis, struct completion completion)
{
    if (completion.call == NO_ID || !analysis->options->late_receivers)
        return false;
    enum region_kind kind = call_kind(timeline_of(analysis, completion.location), completion.call);
    return kind == KIND_BLOCKING_SEND || kind == KIND_WAIT || kind == KIND_POLL;
}

void post_envelopes(struct worker *worker, struct timeline *leader, void *mail)
{
    const struct analysis *analysis = worker->analysis;
    struct rank_channels sends;
    rank_channels_build(&sends, analysis, leader, SENDS);
    for (uint32_t id = 0; id < arrlenu(sends.channels); id++) {
        uint32_t count = sends.starts[id + 1] - sends.starts[id];
        if (count == 0)
            continue;
        struct channel channel = sends.channels[id];
        struct bundle *bundle = mail_post(mail, leader, channel.peer, sizeof *bundle + count * sizeof(struct envelope));
        *bundle =
            (struct bundle){channel.communicator, channel.tag, count, started_before(&sends, id, leader->gap_time),
                            leader->ends_early || leader->gap_time != NEVER};
        struct envelope *envelope = (struct envelope *)(bundle + 1);
        for (uint32_t i = sends.starts[id]; i < sends.starts[id + 1]; i++, envelope++) {
            const struct transfer *send = referenced_transfer(&sends, sends.references[i]);
            const struct timeline *thread = timeline_of(analysis, sends.references[i].location);
            const struct call *call = &thread->calls[send->call];
            *envelope =
                (struct envelope){send->time, call->enter, call->leave, thread->location, send->call, send->completion};
            if (!can_wait_for_receiver(analysis, send->completion))
                envelope->completion.call = NO_ID;
        }
    }
    rank_channels_free(&sends);
}

struct pairing {
    struct worker *worker;
    struct timeline *leader;
    struct rank_channels receives;
    const struct envelope ***envelopes;
    bool *has_bundle;
};

static bool keeps_causality(const struct pairing *pairing, uint32_t channel, const struct bundle *bundle,
                            uint32_t first)
{
    const struct transfer_reference *references = &pairing->receives.references[pairing->receives.starts[channel]];
    const struct envelope *envelopes = (const struct envelope *)(bundle + 1);
    for (uint32_t i = first; i < bundle->count; i++)
        if (referenced_transfer(&pairing->receives, references[i])->time < envelopes[i].time)
            return false;
    return true;
}

/* One missing record shifts all later pairs of a channel. So where the two counts differ, only those pairs are sure
 * that come before the first place where one can be missing. */
static uint32_t count_sure_pairs(const struct pairing *pairing, uint32_t channel, const struct bundle *bundle,
                                 uint32_t received)
{
    const struct timeline *leader = pairing->leader;
    if (received == 0 || (bundle->count < received && !bundle->may_lack_sends))
        return 0;
    uint32_t before_gaps =
        (uint32_t)minimum(bundle->count_before_gap, started_before(&pairing->receives, channel, leader->gap_time));
    if (bundle->count == received)
        return keeps_causality(pairing, channel, bundle, before_gaps) ? received : before_gaps;
    return (uint32_t)minimum(before_gaps, started_before(&pairing->receives, channel, leader->blind_time));
}

static void note_left_out(const struct pairing *pairing, struct channel channel, uint32_t sent, uint32_t received,
                          uint32_t paired)
{
    uint64_t *omissions = pairing->worker->omissions;
    omissions[OMITTED_UNMATCHED_SEND] += excess(sent, received);
    omissions[OMITTED_UNMATCHED_RECEIVE] += excess(received, sent);
    omissions[OMITTED_DOUBTFUL_MESSAGE] += minimum(sent, received) - paired;
    add_note(pairing->leader, "messages from rank %u with tag %u on communicator %u: %u sent, %u received, %u analysed",
             rank_of(pairing->worker->analysis, channel.peer), channel.tag, channel.communicator, sent, received,
             paired);
}

static void pair_bundle(struct pairing *pairing, uint32_t sender, const struct bundle *bundle)
{
    struct channel channel = {sender, bundle->communicator, bundle->tag};
    uint32_t id = rank_channels_find(&pairing->receives, channel), received = 0;
    if (id != NO_ID) {
        pairing->has_bundle[id] = true;
        received = pairing->receives.starts[id + 1] - pairing->receives.starts[id];
    }
    uint32_t paired = count_sure_pairs(pairing, id, bundle, received);
    for (uint32_t i = 0; i < paired; i++) {
        struct transfer_reference receive = pairing->receives.references[pairing->receives.starts[id] + i];
        pairing->envelopes[receive.location - pairing->leader->location][receive.index] =
            (const struct envelope *)(bundle + 1) + i;
    }
    if (paired < bundle->count || paired < received)
        note_left_out(pairing, channel, bundle->count, received, paired);
}

const struct envelope ***pair_envelopes(struct worker *worker, struct timeline *leader, const struct mail *mail)
{
    struct pairing pairing = {worker, leader};
    rank_channels_build(&pairing.receives, worker->analysis, leader, RECEIVES);
    size_t channel_count = arrlenu(pairing.receives.channels);
    pairing.has_bundle = allocate(channel_count, sizeof *pairing.has_bundle);
    for_each_thread (thread, worker->analysis, leader)
        arrput(pairing.envelopes,
               allocate(arrlenu(thread->operations.transfers[RECEIVES]), sizeof **pairing.envelopes));
    for_each (parcel, mail_inbox(mail, leader))
        for (const char *at = parcel->bytes; at < parcel->bytes + arrlen(parcel->bytes);) {
            const struct bundle *bundle = (const struct bundle *)at;
            pair_bundle(&pairing, parcel->from, bundle);
            at += sizeof *bundle + bundle->count * sizeof(struct envelope);
        }
    for (size_t id = 0; id < channel_count; id++) {
        uint32_t received = pairing.receives.starts[id + 1] - pairing.receives.starts[id];
        if (received > 0 && !pairing.has_bundle[id])
            note_left_out(&pairing, pairing.receives.channels[id], 0, received, 0);
    }
    free(pairing.has_bundle);
    rank_channels_free(&pairing.receives);
    return pairing.envelopes;
}
