#include "analysis/waits/channels.h"

#include "base/sorting.h"

uint32_t rank_channels_find(const struct rank_channels *channels, struct channel channel)
{
    uint32_t link = id_map_get(&channels->links, pair_key(channel.peer, channel.communicator));
    return link == NO_ID ? NO_ID : id_map_get(&channels->ids, pair_key(link, channel.tag));
}

static uint32_t find_or_add(struct rank_channels *channels, struct channel channel)
{
    uint32_t id = rank_channels_find(channels, channel);
    if (id != NO_ID)
        return id;
    id = (uint32_t)arrlenu(channels->channels);
    arrput(channels->channels, channel);
    uint64_t link_key = pair_key(channel.peer, channel.communicator);
    if (id_map_get(&channels->links, link_key) == NO_ID)
        id_map_put(&channels->links, link_key, id);
    id_map_put(&channels->ids, pair_key(id_map_get(&channels->links, link_key), channel.tag), id);
    return id;
}

static uint64_t start_time(const struct rank_channels *channels, struct transfer_reference reference)
{
    return timeline_of(channels->analysis, reference.location)
        ->calls[referenced_transfer(channels, reference)->call]
        .enter;
}

static int compare_starts(const void *left, const void *right, void *channels)
{
    const struct transfer_reference *a = left, *b = right;
    return COMPARE(start_time(channels, *a), start_time(channels, *b)) ?: COMPARE(a->location, b->location) ?: COMPARE(a->index, b->index);
}

/* MPI does not order the operations of different threads; the trace's best guess is their time. */
static void merge_threads(struct rank_channels *channels)
{
    for (size_t channel = 0; channel < arrlenu(channels->channels); channel++) {
        struct transfer_reference *first = &channels->references[channels->starts[channel]];
        size_t count = channels->starts[channel + 1] - channels->starts[channel];
        if (count > 0 && first->location != first[count - 1].location)
            qsort_r(first, count, sizeof *first, compare_starts, channels);
    }
}

/* The rank's id for each channel of each thread in turn, to be freed. */
static uint32_t *number_channels(struct rank_channels *channels, struct timeline *leader)
{
    size_t count = 0;
    for_each_thread (thread, channels->analysis, leader)
        count += arrlenu(thread->operations.channels);
    uint32_t *ids = allocate(count, sizeof *ids), *next = ids;
    for_each_thread (thread, channels->analysis, leader)
        for_each (channel, thread->operations.channels)
            *next++ = find_or_add(channels, *channel);
    return ids;
}

void rank_channels_build(struct rank_channels *channels, const struct analysis *analysis, struct timeline *leader,
                         enum direction direction)
{
    *channels = (struct rank_channels){analysis, direction};
    uint32_t *ids = number_channels(channels, leader);

    /* Filling a bucket moves its start to the next one's, so the counts are kept one place further up. */
    size_t count = arrlenu(channels->channels);
    uint32_t *places = channels->starts = allocate(count + 2, sizeof *places);
    size_t first = 0;
    for_each_thread (thread, analysis, leader) {
        for_each (transfer, thread->operations.transfers[direction])
            if (transfer->channel != NO_ID)
                places[ids[first + transfer->channel] + 2]++;
        first += arrlenu(thread->operations.channels);
    }
    accumulate_counts(places + 1, count);
    channels->references = reallocate(NULL, places[count + 1] * sizeof *channels->references);
    first = 0;
    for_each_thread (thread, analysis, leader) {
        const struct transfer *transfers = thread->operations.transfers[direction];
        for (uint32_t i = 0; i < arrlenu(transfers); i++)
            if (transfers[i].channel != NO_ID)
                channels->references[places[ids[first + transfers[i].channel] + 1]++] =
                    (struct transfer_reference){thread->location, i};
        first += arrlenu(thread->operations.channels);
    }
    free(ids);
    merge_threads(channels);
}

uint32_t started_before(const struct rank_channels *channels, uint32_t channel, uint64_t time)
{
    const struct transfer_reference *first = &channels->references[channels->starts[channel]];
    uint32_t count = channels->starts[channel + 1] - channels->starts[channel];
    return time == NEVER ? count : (uint32_t)FIRST_WHERE(i, count, start_time(channels, first[i]) >= time);
}

void rank_channels_free(struct rank_channels *channels)
{
    arrfree(channels->channels);
    free(channels->starts);
    free(channels->references);
    id_map_free(&channels->links);
    id_map_free(&channels->ids);
}
