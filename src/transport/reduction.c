#include "transport/reduction.h"

#include <stdlib.h>
#include <string.h>

void transport_combine(const struct transport *transport, void *bytes, size_t size, combine_function *combine)
{
    if (transport->size == 1 || size == 0)
        return;
    for (unsigned i = 0; tree_child(transport, i) != NO_ID; i++) {
        void *other = transport->receive(tree_child(transport, i), &size);
        combine(bytes, other, size);
        free(other);
    }
    if (transport->rank)
        transport->send(tree_parent(transport), bytes, size);
    void *result = transport_broadcast(transport, bytes, &size);
    memcpy(bytes, result, size);
    free(result);
}

static void add_numbers(void *own, const void *other, size_t size)
{
    for (size_t i = 0; i < size / sizeof(uint64_t); i++)
        ((uint64_t *)own)[i] += ((const uint64_t *)other)[i];
}

static void keep_larger(void *own, const void *other, size_t size)
{
    if (*(const uint64_t *)other > *(uint64_t *)own)
        memcpy(own, other, size);
}

void transport_sum(const struct transport *transport, uint64_t *numbers, size_t count)
{
    transport_combine(transport, numbers, count * sizeof *numbers, add_numbers);
}

uint64_t transport_total(const struct transport *transport, uint64_t number)
{
    transport_sum(transport, &number, 1);
    return number;
}

uint64_t transport_maximum(const struct transport *transport, uint64_t number)
{
    transport_combine(transport, &number, sizeof number, keep_larger);
    return number;
}

void unite_bits(void *own, const void *other, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)own)[i] |= ((const uint8_t *)other)[i];
}

bool transport_any(const struct transport *transport, bool own)
{
    transport_combine(transport, &own, sizeof own, unite_bits);
    return own;
}

void transport_barrier(const struct transport *transport)
{
    transport_any(transport, false);
}
