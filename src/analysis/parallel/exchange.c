#include "analysis/parallel/exchange.h"

#include <string.h>

#include "base/containers.h"
#include "base/sorting.h"

void *exchange_add(struct exchange *exchange, uint32_t rank, size_t size)
{
    uint32_t at = id_map_get(&exchange->by_rank, rank);
    if (at == NO_ID) {
        at = (uint32_t)arrlenu(exchange->outgoing);
        id_map_put(&exchange->by_rank, rank, at);
        arrput(exchange->outgoing, ((struct outgoing){rank, NULL}));
    }
    return arraddnptr(exchange->outgoing[at].bytes, size);
}

static void free_incoming(struct exchange *exchange)
{
    for_each (shipment, exchange->incoming)
        free(shipment->bytes);
    arrfree(exchange->incoming);
}

static void free_outgoing(struct exchange *exchange)
{
    for_each (outgoing, exchange->outgoing)
        arrfree(outgoing->bytes);
    arrfree(exchange->outgoing);
    id_map_free(&exchange->by_rank);
}

static void take_shipment(void *context, struct shipment shipment)
{
    arrput(((struct exchange *)context)->incoming, shipment);
}

static int compare_shipments(const void *left, const void *right)
{
    return COMPARE(((const struct shipment *)left)->rank, ((const struct shipment *)right)->rank);
}

void exchange_run(struct exchange *exchange)
{
    free_incoming(exchange);
    struct shipment *remote = NULL;
    for_each (outgoing, exchange->outgoing) {
        struct shipment shipment = {outgoing->rank, outgoing->bytes, arrlenu(outgoing->bytes)};
        if (shipment.rank == exchange->transport->rank) {
            shipment.bytes = memcpy(reallocate(NULL, shipment.size), shipment.bytes, shipment.size);
            take_shipment(exchange, shipment);
        } else {
            arrput(remote, shipment);
        }
    }
    if (exchange->transport->size > 1)
        exchange->transport->exchange(remote, arrlenu(remote), take_shipment, exchange);
    sort_items(exchange->incoming, arrlenu(exchange->incoming), sizeof *exchange->incoming, compare_shipments);
    arrfree(remote);
    free_outgoing(exchange);
}

void exchange_free(struct exchange *exchange)
{
    free_incoming(exchange);
    free_outgoing(exchange);
}
