#include "transport/transport.h"

#include <string.h>

#include "base/memory.h"

uint32_t tree_parent(const struct transport *transport)
{
    return transport->rank ? transport->rank & (transport->rank - 1) : NO_ID;
}

uint32_t tree_child(const struct transport *transport, unsigned index)
{
    uint64_t distance = 1ULL << index, lowest_bit = transport->rank & -transport->rank;
    bool exists = (transport->rank == 0 || distance < lowest_bit) && transport->rank + distance < transport->size;
    return exists ? transport->rank + (uint32_t)distance : NO_ID;
}

unsigned tree_child_count(const struct transport *transport)
{
    unsigned count = 0;
    while (tree_child(transport, count) != NO_ID)
        count++;
    return count;
}

static char *append(char *bytes, size_t size, const void *more, size_t more_size)
{
    bytes = reallocate(bytes, size + more_size);
    if (more_size)
        memcpy(bytes + size, more, more_size);
    return bytes;
}

void *transport_broadcast(const struct transport *transport, const void *bytes, size_t *size)
{
    void *copy = transport->rank ? transport->receive(tree_parent(transport), size) : append(NULL, 0, bytes, *size);
    /* The largest subtree first, since it takes longest. */
    for (unsigned i = tree_child_count(transport); i-- > 0;)
        transport->send(tree_child(transport, i), copy, *size);
    return copy;
}

void *transport_gather(const struct transport *transport, const void *bytes, size_t *size)
{
    char *all = append(NULL, 0, bytes, *size);
    for (unsigned i = 0; tree_child(transport, i) != NO_ID; i++) {
        size_t part_size;
        void *part = transport->receive(tree_child(transport, i), &part_size);
        all = append(all, *size, part, part_size);
        *size += part_size;
        free(part);
    }
    if (transport->rank)
        transport->send(tree_parent(transport), all, *size);
    return all;
}
