/* One step in which each process of the analyser sends bytes to any of the others, or to itself. */
#pragma once

#include "base/id_map.h"
#include "transport/transport.h"

/* Set `transport`, and zero the rest. */
struct exchange {
    const struct transport *transport;
    struct outgoing {
        uint32_t rank;
        char *bytes; /* growable array */
    } * outgoing;
    struct id_map by_rank;
    struct shipment *incoming; /* growable array, in order of rank */
};

/* Room for `size` more bytes, valid until the next call. */
void *exchange_add(struct exchange *exchange, uint32_t rank, size_t size);

#define SHIP(exchange, rank, item) (*(__typeof__(item) *)exchange_add(exchange, rank, sizeof(item)) = (item))

/* Collective. Replaces what came in before. */
void exchange_run(struct exchange *exchange);
void exchange_free(struct exchange *exchange);

/* Declares `item` as a pointer to each `type` in a shipment in turn. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define for_each_shipped(type, item, shipment) \
    for (const type *item = (shipment)->bytes; \
         item < (const type *)(shipment)->bytes + (shipment)->size / sizeof(type); item++)
// NOLINTEND(bugprone-macro-parentheses)
