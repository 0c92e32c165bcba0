/* A list that only grows and numbers its items from 0. It needs no lock, so signal handlers may add to it. */
#pragma once

#include <stdatomic.h>

#include "base/compiler.h"

struct link {
    struct link *older;
    uint32_t id;
};

struct chain {
    _Atomic(struct link *) newest;
};

/* Newest first. The type has its struct link in a field named `link`. */
#define for_each_linked(type, item, chain)                                                                 \
    for (type *item = linked_item(atomic_load(&(chain)->newest), offsetof(type, link)); item; /* NOLINT */ \
         item = linked_item(item->link.older, offsetof(type, link)))                          /* NOLINT */

static inline void *linked_item(struct link *link, size_t offset)
{
    return link ? (char *)link - offset : NULL;
}

/* For an item that must know its id before others see it: repeat both until the second succeeds. */
static inline uint32_t chain_propose(struct chain *chain, struct link *link)
{
    link->older = atomic_load(&chain->newest);
    return link->id = link->older ? link->older->id + 1 : 0;
}

static inline bool chain_try_to_add(struct chain *chain, struct link *link)
{
    return atomic_compare_exchange_weak(&chain->newest, &(struct link *){link->older}, link);
}

static inline void chain_add(struct chain *chain, struct link *link)
{
    do
        chain_propose(chain, link);
    while (!chain_try_to_add(chain, link));
}
