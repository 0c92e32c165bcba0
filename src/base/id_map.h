/* A map from 64-bit keys to ids for inner loops: unlike stb_ds's, its lookup is inline and writes nothing, so threads
 * may share a map that no longer changes. A zeroed map is empty. */
#pragma once

#include "base/compiler.h"

struct id_map {
    struct id_map_slot {
        uint64_t key;
        uint32_t id; /* NO_ID in a free slot */
    } * slots;
    size_t mask, count;
};

static inline uint64_t pair_key(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

static inline size_t id_map_home(const struct id_map *map, uint64_t key)
{
    uint64_t mixed = (key ^ key >> 32) * 0x9e3779b97f4a7c15;
    return (mixed ^ mixed >> 32) & map->mask;
}

static inline struct id_map_slot *id_map_probe(const struct id_map *map, uint64_t key)
{
    size_t at = id_map_home(map, key);
    while (map->slots[at].id != NO_ID && map->slots[at].key != key)
        at = (at + 1) & map->mask;
    return &map->slots[at];
}

/* NO_ID when the key is absent. */
static inline uint32_t id_map_get(const struct id_map *map, uint64_t key)
{
    return map->slots ? id_map_probe(map, key)->id : NO_ID;
}

void id_map_put(struct id_map *map, uint64_t key, uint32_t id);

/* For a map that numbers its keys from 0 in the order in which they come. */
static inline uint32_t id_map_number(struct id_map *map, uint64_t key)
{
    uint32_t number = id_map_get(map, key);
    if (number == NO_ID)
        id_map_put(map, key, number = (uint32_t)map->count);
    return number;
}

/* Returns the id that the key had, or NO_ID. */
uint32_t id_map_remove(struct id_map *map, uint64_t key);

void id_map_free(struct id_map *map);
