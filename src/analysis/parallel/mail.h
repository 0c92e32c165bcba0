/* Bulk messages between locations. Whichever threads and processes hold them, a location gets the same parcels in the
 * same order, and that is why results do not depend on how the work is spread. */
#pragma once

#include "analysis/context.h"

/* All that one location has posted to another, in order. */
struct parcel {
    uint32_t from, to;
    char *bytes; /* growable array */
};

struct mailbox {
    struct parcel *outgoing, *incoming; /* growable arrays */
    struct id_map by_destination;
    size_t latest; /* of the outgoing parcels */
};

struct mail {
    struct analysis *analysis;
    struct mailbox *boxes; /* by local location */
};

struct mail mail_open(struct analysis *analysis);
void mail_close(struct mail *mail);

struct parcel *mail_find_parcel(struct mailbox *box, uint32_t from, uint32_t to);

/* Room for `size` bytes, a multiple of 4, valid until `from` posts again. Only one thread may post for a location. */
static inline void *mail_post(struct mail *mail, const struct timeline *from, uint32_t to, size_t size)
{
    struct mailbox *box = &mail->boxes[from->location - mail->analysis->first];
    struct parcel *parcel = box->outgoing && box->outgoing[box->latest].to == to
                                ? &box->outgoing[box->latest]
                                : mail_find_parcel(box, from->location, to);
    return arraddnptr(parcel->bytes, size);
}

#define POST(mail, from, to, letter) (*(__typeof__(letter) *)mail_post(mail, from, to, sizeof(letter)) = (letter))

/* Collective. Drops what was delivered before, and delivers what has been posted since. */
void mail_deliver(struct mail *mail);

/* A growable array, in order of sender. */
static inline struct parcel *mail_inbox(const struct mail *mail, const struct timeline *timeline)
{
    return mail->boxes[timeline->location - mail->analysis->first].incoming;
}

/* Frees a location's delivered parcels early. */
void mail_discard(struct mail *mail, const struct timeline *timeline);

/* Declares `letter` as a pointer to each `type` in a parcel in turn. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define for_each_letter(type, letter, parcel)                \
    for (const type *letter = (const type *)(parcel)->bytes; \
         (const char *)letter < (parcel)->bytes + arrlen((parcel)->bytes); letter++)
// NOLINTEND(bugprone-macro-parentheses)
