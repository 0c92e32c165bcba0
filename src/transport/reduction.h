/* Collective operations whose result all ranks get. */
#pragma once

#include "transport/transport.h"

/* Folds `other`, which comes from higher ranks, into `own`. Both have `size` bytes. */
typedef void combine_function(void *own, const void *other, size_t size);

/* Replaces `bytes`, whose size is the same on all ranks, with the combination of everyone's. */
void transport_combine(const struct transport *transport, void *bytes, size_t size, combine_function *combine);

void transport_sum(const struct transport *transport, uint64_t *numbers, size_t count);
uint64_t transport_total(const struct transport *transport, uint64_t number);
uint64_t transport_maximum(const struct transport *transport, uint64_t number);

/* A combine_function for sets of bits. */
void unite_bits(void *own, const void *other, size_t size);

/* Whether it is true on any rank. */
bool transport_any(const struct transport *transport, bool own);

void transport_barrier(const struct transport *transport);
