/* Finds what the adapter knows about a communicator, window or file, usually without a lock. */
#pragma once

#include "base/id_map.h"
#include "runtime/adapters/mpi/call.h"

/* The first member of each entry. Entries are reused but never freed, so a stale pointer to one may be read. */
struct handle_entry {
    _Atomic uintptr_t key;
    uint32_t index;
};

enum { HANDLE_CACHE_SIZE = 128 };

/* A zeroed table is empty. */
struct handle_table {
    _Atomic(struct handle_entry *) cache[HANDLE_CACHE_SIZE];
    struct spin_lock lock;
    struct id_map indices;
    struct handle_entry **entries, **unused; /* growable arrays */
};

ALWAYS_INLINE size_t handle_cache_index(uintptr_t key)
{
    return (uint32_t)key * 0x9e3779b1U / (UINT32_MAX / HANDLE_CACHE_SIZE + 1);
}

void *search_handle(struct handle_table *table, uintptr_t key);

/* NULL if it is not there. */
ALWAYS_INLINE void *find_handle(struct handle_table *table, uintptr_t key)
{
    struct handle_entry *entry = atomic_load_explicit(&table->cache[handle_cache_index(key)], memory_order_acquire);
    return likely(entry && atomic_load_explicit(&entry->key, memory_order_acquire) == key) ? entry
                                                                                           : search_handle(table, key);
}

/* Adds a copy of `entry`, which takes the place of any other with that key. */
void *add_handle(struct handle_table *table, uintptr_t key, const void *entry, size_t size);

/* By entry, not by key: once the library has freed a handle, another thread may get the same one. */
void remove_handle(struct handle_table *table, struct handle_entry *entry);
