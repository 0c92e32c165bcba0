/* The sends or the receives of all threads of one rank, by channel, in the order in which MPI matches them. */
#pragma once

#include "analysis/context.h"

struct transfer_reference {
    uint32_t location, index;
};

struct rank_channels {
    const struct analysis *analysis;
    enum direction direction;
    struct channel *channels; /* growable array */
    uint32_t *starts;         /* of each channel's references, and their end */
    struct transfer_reference *references;
    struct id_map links, ids;
};

void rank_channels_build(struct rank_channels *channels, const struct analysis *analysis, struct timeline *leader,
                         enum direction direction);
void rank_channels_free(struct rank_channels *channels);

/* NO_ID if the rank has not used it. */
uint32_t rank_channels_find(const struct rank_channels *channels, struct channel channel);

/* How many of a channel's transfers were started before `time`. */
uint32_t started_before(const struct rank_channels *channels, uint32_t channel, uint64_t time);

static inline struct transfer *referenced_transfer(const struct rank_channels *channels,
                                                   struct transfer_reference reference)
{
    return &timeline_of(channels->analysis, reference.location)
                ->operations.transfers[channels->direction][reference.index];
}
