#include "runtime/adapters/mpi/handles.h"

#include <string.h>

#include "base/containers.h"

#define NO_KEY UINTPTR_MAX

void *search_handle(struct handle_table *table, uintptr_t key)
{
    lock_table(&table->lock);
    uint32_t index = id_map_get(&table->indices, key);
    struct handle_entry *entry = index == NO_ID ? NULL : table->entries[index];
    if (entry)
        table->cache[handle_cache_index(key)] = entry;
    unlock_table(&table->lock);
    return entry;
}

void *add_handle(struct handle_table *table, uintptr_t key, const void *entry, size_t size)
{
    lock_table(&table->lock);
    uint32_t replaced = id_map_get(&table->indices, key);
    if (replaced != NO_ID)
        table->entries[replaced]->key = NO_KEY;
    struct handle_entry *added;
    if (arrlenu(table->unused)) {
        added = arrpop(table->unused);
    } else {
        added = allocate(1, size);
        added->index = (uint32_t)arrlenu(table->entries);
        arrput(table->entries, added);
    }
    memcpy(added + 1, (const struct handle_entry *)entry + 1, size - sizeof *added);
    added->key = key;
    id_map_put(&table->indices, key, added->index);
    unlock_table(&table->lock);
    return added;
}

void remove_handle(struct handle_table *table, struct handle_entry *entry)
{
    lock_table(&table->lock);
    if (entry->key != NO_KEY)
        id_map_remove(&table->indices, entry->key);
    entry->key = NO_KEY;
    arrput(table->unused, entry);
    unlock_table(&table->lock);
}
