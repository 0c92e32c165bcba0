#include "base/id_map.h"

#include <string.h>

#include "base/memory.h"

enum { FIRST_CAPACITY = 16 };

static void grow(struct id_map *map)
{
    struct id_map old = *map;
    size_t capacity = old.slots ? 2 * (old.mask + 1) : FIRST_CAPACITY;
    map->slots = reallocate(NULL, capacity * sizeof *map->slots);
    map->mask = capacity - 1;
    memset(map->slots, 0xff, capacity * sizeof *map->slots);
    for (size_t i = 0; old.slots && i <= old.mask; i++)
        if (old.slots[i].id != NO_ID)
            *id_map_probe(map, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

void id_map_put(struct id_map *map, uint64_t key, uint32_t id)
{
    if (!map->slots || 2 * map->count > map->mask)
        grow(map);
    struct id_map_slot *slot = id_map_probe(map, key);
    map->count += slot->id == NO_ID;
    *slot = (struct id_map_slot){key, id};
}

uint32_t id_map_remove(struct id_map *map, uint64_t key)
{
    if (!map->slots)
        return NO_ID;
    size_t hole = (size_t)(id_map_probe(map, key) - map->slots);
    uint32_t id = map->slots[hole].id;
    if (id == NO_ID)
        return NO_ID;

    /* Later entries of the run move into the hole unless that would put them before their home. */
    for (size_t at = (hole + 1) & map->mask; map->slots[at].id != NO_ID; at = (at + 1) & map->mask) {
        size_t distance_from_home = (at - id_map_home(map, map->slots[at].key)) & map->mask;
        if (distance_from_home >= ((at - hole) & map->mask)) {
            map->slots[hole] = map->slots[at];
            hole = at;
        }
    }
    map->slots[hole].id = NO_ID;
    map->count--;
    return id;
}

void id_map_free(struct id_map *map)
{
    free(map->slots);
    *map = (struct id_map){0};
}
