/* A byte exchange between the processes of a job, and collective operations on top of it. A transport of one process
 * needs no functions. Messages between two processes arrive in order. */
#pragma once

#include "base/compiler.h"

/* Bytes for another process, or from one. */
struct shipment {
    uint32_t rank;
    void *bytes;
    size_t size;
};

struct transport {
    uint32_t rank, size;
    void (*send)(uint32_t to, const void *bytes, size_t size);
    /* The result is to be freed. A long wait yields the processor. */
    void *(*receive)(uint32_t from, size_t *size);
    /* Collective, and for the analyser only. Sends at most one shipment to each other process, and hands those that
     * arrive to `take`, which frees their bytes. */
    void (*exchange)(const struct shipment *shipments, size_t count, void (*take)(void *context, struct shipment),
                     void *context);
};

#define SINGLE_PROCESS ((struct transport){.rank = 0, .size = 1})

/* The collectives run on a binomial tree below rank 0. The ranks of a subtree are contiguous, and follow its root in
 * the order of its children. Both return NO_ID when there is none. */
uint32_t tree_parent(const struct transport *transport);
uint32_t tree_child(const struct transport *transport, unsigned index);
unsigned tree_child_count(const struct transport *transport);

/* Returns a copy of rank 0's bytes, to be freed; `size` goes in on rank 0 and comes out elsewhere. */
void *transport_broadcast(const struct transport *transport, const void *bytes, size_t *size);

/* Returns the bytes of all ranks in this one's subtree back to back, to be freed; `size` goes in and comes out. */
void *transport_gather(const struct transport *transport, const void *bytes, size_t *size);
