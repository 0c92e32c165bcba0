#include "base/string_pool.h"

#include "base/containers.h"

uint32_t string_pool_id(struct string_pool *pool, const char *text)
{
    if (!pool->entries)
        sh_new_arena(pool->entries);
    pool->entries = stbds_hmput_key(pool->entries, sizeof *pool->entries, (void *)(text ? text : ""),
                                    sizeof pool->entries->key, STBDS_HM_STRING);
    return (uint32_t)stbds_temp(pool->entries - 1);
}

const char *string_pool_add(struct string_pool *pool, const char *text)
{
    uint32_t id = string_pool_id(pool, text);
    return pool->entries[id].key;
}

uint32_t string_pool_count(const struct string_pool *pool)
{
    return (uint32_t)shlenu(pool->entries);
}

void string_pool_free(struct string_pool *pool)
{
    shfree(pool->entries);
}
