#include "analysis/parallel/mail.h"

#include <string.h>

#include "analysis/parallel/exchange.h"
#include "analysis/parallel/pool.h"

struct parcel_header {
    uint32_t from, to;
    uint64_t size;
};

struct mail mail_open(struct analysis *analysis)
{
    return (struct mail){analysis, allocate(analysis->count, sizeof(struct mailbox))};
}

static void free_parcels(struct parcel **parcels)
{
    for_each (parcel, *parcels)
        arrfree(parcel->bytes);
    arrfree(*parcels);
}

void mail_discard(struct mail *mail, const struct timeline *timeline)
{
    free_parcels(&mail->boxes[timeline->location - mail->analysis->first].incoming);
}

void mail_close(struct mail *mail)
{
    for (struct mailbox *box = mail->boxes; box < mail->boxes + mail->analysis->count; box++) {
        free_parcels(&box->outgoing);
        free_parcels(&box->incoming);
        id_map_free(&box->by_destination);
    }
    free(mail->boxes);
}

/* Most locations have few partners, and a map for each would take more memory than their mail. */
enum { PARCELS_WITHOUT_MAP = 8 };

struct parcel *mail_find_parcel(struct mailbox *box, uint32_t from, uint32_t to)
{
    size_t count = arrlenu(box->outgoing), at = 0;
    while (at < minimum(count, PARCELS_WITHOUT_MAP) && box->outgoing[at].to != to)
        at++;
    if (at == PARCELS_WITHOUT_MAP)
        at = minimum(id_map_get(&box->by_destination, to), count);
    if (at == count) {
        arrput(box->outgoing, ((struct parcel){from, to, NULL}));
        if (at >= PARCELS_WITHOUT_MAP)
            id_map_put(&box->by_destination, to, (uint32_t)at);
    }
    box->latest = at;
    return &box->outgoing[at];
}

static void put_in_inbox(struct mail *mail, struct parcel parcel)
{
    arrput(mail->boxes[parcel.to - mail->analysis->first].incoming, parcel);
}

static void pack_remote_parcels(struct mail *mail, struct exchange *exchange)
{
    for (struct mailbox *box = mail->boxes; box < mail->boxes + mail->analysis->count; box++)
        for_each (parcel, box->outgoing) {
            if (is_local(mail->analysis, parcel->to))
                continue;
            struct parcel_header header = {parcel->from, parcel->to, arrlenu(parcel->bytes)};
            char *at = exchange_add(exchange, owner_of(mail->analysis, parcel->to), sizeof header + header.size);
            memcpy(mempcpy(at, &header, sizeof header), parcel->bytes, header.size);
            arrfree(parcel->bytes);
        }
}

static void unpack(struct mail *mail, struct shipment *shipment)
{
    for (const char *at = shipment->bytes, *end = at + shipment->size; at < end;) {
        struct parcel_header header;
        memcpy(&header, at, sizeof header);
        struct parcel parcel = {header.from, header.to, NULL};
        memcpy(arraddnptr(parcel.bytes, header.size), at + sizeof header, header.size);
        put_in_inbox(mail, parcel);
        at += sizeof header + header.size;
    }
    free(shipment->bytes);
    shipment->bytes = NULL;
}

void mail_deliver(struct mail *mail)
{
    struct analysis *analysis = mail->analysis;
    for_each_timeline (timeline, analysis)
        mail_discard(mail, timeline);
    struct exchange exchange = {analysis->transport};
    pack_remote_parcels(mail, &exchange);
    exchange_run(&exchange);

    for_each (shipment, exchange.incoming)
        if (shipment->rank < analysis->transport->rank)
            unpack(mail, shipment);
    for (struct mailbox *box = mail->boxes; box < mail->boxes + analysis->count; box++) {
        for_each (parcel, box->outgoing)
            if (is_local(analysis, parcel->to))
                put_in_inbox(mail, *parcel);
        arrfree(box->outgoing);
        id_map_free(&box->by_destination);
    }
    for_each (shipment, exchange.incoming)
        if (shipment->rank > analysis->transport->rank)
            unpack(mail, shipment);
    exchange_free(&exchange);
}
