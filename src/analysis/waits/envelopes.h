/* Matches messages: each sender posts envelopes, and each receiver pairs them with its receives. */
#pragma once

#include "analysis/parallel/mail.h"

struct envelope {
    uint64_t time;         /* of the send event */
    uint64_t enter, leave; /* of the call that has it */
    uint32_t location, call;
    struct completion completion; /* its call is NO_ID unless that can wait for the receiver */
};

/* A task for each rank. The context is the mail. */
void post_envelopes(struct worker *worker, struct timeline *leader, void *mail);

/* The envelope of each receive of each of the rank's threads, as a growable array of arrays that are to be freed. It
 * is NULL for a receive that has no send, or no sure one. */
const struct envelope ***pair_envelopes(struct worker *worker, struct timeline *leader, const struct mail *mail);
