#include "model/definitions.h"

#include <string.h>

#include "base/containers.h"

#define APPEND(array, item) (arrput(array, item), (uint32_t)arrlenu(array) - 1)

enum kind { REGION, SYSTEM_NODE, GROUP, COMMUNICATOR, FIRST_OBJECT, KIND_BITS = 3 };

static void pool_region_texts(struct definitions *definitions, struct region *region)
{
    region->name = string_pool_add(&definitions->strings, region->name);
    region->mangled_name = string_pool_add(&definitions->strings, region->mangled_name);
    region->file = string_pool_add(&definitions->strings, region->file);
    region->description = string_pool_add(&definitions->strings, region->description);
}

static void pool_node_texts(struct definitions *definitions, struct system_node *node)
{
    node->name = string_pool_add(&definitions->strings, node->name);
    node->class_name = string_pool_add(&definitions->strings, node->class_name);
}

uint32_t add_region(struct definitions *definitions, struct region region)
{
    pool_region_texts(definitions, &region);
    return APPEND(definitions->regions, region);
}

uint32_t add_system_node(struct definitions *definitions, struct system_node node)
{
    pool_node_texts(definitions, &node);
    return APPEND(definitions->system_nodes, node);
}

uint32_t add_process(struct definitions *definitions, struct process process)
{
    process.name = string_pool_add(&definitions->strings, process.name);
    return APPEND(definitions->processes, process);
}

uint32_t add_location(struct definitions *definitions, struct location location)
{
    location.name = string_pool_add(&definitions->strings, location.name);
    return APPEND(definitions->locations, location);
}

static uint64_t *copy_numbers(const uint64_t *numbers)
{
    uint64_t *copy = NULL;
    if (arrlenu(numbers))
        memcpy(arraddnptr(copy, arrlenu(numbers)), numbers, arrlenu(numbers) * sizeof *numbers);
    return copy;
}

uint32_t add_group(struct definitions *definitions, struct group group)
{
    const struct member_run *runs = group.runs;
    group.runs = NULL;
    for_each (run, runs)
        arrput(group.runs, *run);
    group.members = copy_numbers(group.members);
    return APPEND(definitions->groups, group);
}

uint32_t add_communicator(struct definitions *definitions, struct communicator communicator)
{
    communicator.name = string_pool_add(&definitions->strings, communicator.name);
    return APPEND(definitions->communicators, communicator);
}

static uint64_t hash_words(uint64_t hash, const uint64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        hash = (hash ^ words[i]) * 0x9e3779b97f4a7c15;
        hash ^= hash >> 29;
    }
    return hash;
}

#define HASH(...) hash_words(0, (uint64_t[]){__VA_ARGS__}, COUNT_OF(((uint64_t[]){__VA_ARGS__})))

#define SAME_ITEMS(a, b) (arrlenu(a) == arrlenu(b) && (arrlenu(a) == 0 || memcmp(a, b, arrlenu(a) * sizeof *(a)) == 0))

static bool equals(const struct definitions *definitions, enum kind kind, uint32_t id, const void *wanted)
{
    switch (kind) {
    case REGION: {
        const struct region *a = &definitions->regions[id], *b = wanted;
        return a->name == b->name && a->mangled_name == b->mangled_name && a->file == b->file &&
               a->begin_line == b->begin_line && a->paradigm == b->paradigm && a->role == b->role;
    }
    case SYSTEM_NODE: {
        const struct system_node *a = &definitions->system_nodes[id], *b = wanted;
        return a->name == b->name && a->class_name == b->class_name && a->parent == b->parent;
    }
    case GROUP: {
        const struct group *a = &definitions->groups[id], *b = wanted;
        return a->paradigm == b->paradigm && a->is_self == b->is_self && SAME_ITEMS(a->members, b->members) &&
               SAME_ITEMS(a->runs, b->runs);
    }
    case COMMUNICATOR: {
        const struct communicator *a = &definitions->communicators[id], *b = wanted;
        return a->group == b->group && a->remote_group == b->remote_group && a->parent == b->parent &&
               a->serial == b->serial;
    }
    default: {
        const struct shared_object *a = &definitions->objects[kind - FIRST_OBJECT][id], *b = wanted;
        return a->name == b->name && a->communicator == b->communicator && a->serial == b->serial;
    }
    }
}

/* Returns the id of the equal definition, or NO_ID after noting that it is about to get `new_id`. */
static uint32_t find_or_reserve(struct definitions *definitions, enum kind kind, uint64_t hash, const void *wanted,
                                size_t new_id)
{
    /* The low bits of a key hold the kind; a collision moves on to the next key of that kind. */
    for (uint64_t key = hash << KIND_BITS | kind;; key += 1 << KIND_BITS) {
        uint32_t id = id_map_get(&definitions->by_content, key);
        if (id == NO_ID)
            id_map_put(&definitions->by_content, key, (uint32_t)new_id);
        if (id == NO_ID || equals(definitions, kind, id, wanted))
            return id;
    }
}

uint32_t intern_region(struct definitions *definitions, struct region region)
{
    pool_region_texts(definitions, &region);
    uint64_t hash = HASH((uintptr_t)region.name, (uintptr_t)region.mangled_name, (uintptr_t)region.file,
                         (uint32_t)region.begin_line);
    uint32_t id = find_or_reserve(definitions, REGION, hash, &region, arrlenu(definitions->regions));
    return id != NO_ID ? id : APPEND(definitions->regions, region);
}

uint32_t intern_system_node(struct definitions *definitions, struct system_node node)
{
    pool_node_texts(definitions, &node);
    uint64_t hash = HASH((uintptr_t)node.name, node.parent);
    uint32_t id = find_or_reserve(definitions, SYSTEM_NODE, hash, &node, arrlenu(definitions->system_nodes));
    return id != NO_ID ? id : APPEND(definitions->system_nodes, node);
}

uint32_t intern_group(struct definitions *definitions, struct group group)
{
    uint64_t hash = hash_words(HASH(group.paradigm, arrlenu(group.members)), group.members, arrlenu(group.members));
    for_each (run, group.runs)
        hash = HASH(hash, run->first, run->step, run->count);
    uint32_t id = find_or_reserve(definitions, GROUP, hash, &group, arrlenu(definitions->groups));
    return id != NO_ID ? id : add_group(definitions, group);
}

uint32_t intern_communicator(struct definitions *definitions, struct communicator communicator)
{
    uint64_t hash = HASH(communicator.group, communicator.remote_group, communicator.parent, communicator.serial);
    uint32_t id = find_or_reserve(definitions, COMMUNICATOR, hash, &communicator, arrlenu(definitions->communicators));
    if (id == NO_ID)
        return add_communicator(definitions, communicator);
    if (!*definitions->communicators[id].name)
        definitions->communicators[id].name = string_pool_add(&definitions->strings, communicator.name);
    return id;
}

uint32_t intern_object(struct definitions *definitions, enum object_kind kind, struct shared_object object)
{
    object.name = string_pool_add(&definitions->strings, object.name);
    uint64_t hash = HASH((uintptr_t)object.name, object.communicator, object.serial);
    uint32_t id = find_or_reserve(definitions, FIRST_OBJECT + kind, hash, &object, arrlenu(definitions->objects[kind]));
    if (id != NO_ID)
        return id;
    object.shape = copy_numbers(object.shape);
    return APPEND(definitions->objects[kind], object);
}

uint64_t member_count_of(const struct group *group)
{
    uint64_t size = arrlenu(group->members);
    for_each (run, group->runs)
        size += run->count;
    return size;
}

void expand_groups(struct definitions *definitions)
{
    for_each (group, definitions->groups) {
        for_each (run, group->runs)
            for (uint64_t i = 0; i < run->count; i++)
                arrput(group->members, run->first + i * run->step);
        arrfree(group->runs);
    }
}

void definitions_free(struct definitions *definitions)
{
    for (int kind = 0; kind < OBJECT_KIND_COUNT; kind++) {
        for_each (object, definitions->objects[kind])
            arrfree(object->shape);
        arrfree(definitions->objects[kind]);
    }
    for_each (group, definitions->groups) {
        arrfree(group->members);
        arrfree(group->runs);
    }
    string_pool_free(&definitions->strings);
    arrfree(definitions->regions);
    arrfree(definitions->system_nodes);
    arrfree(definitions->processes);
    arrfree(definitions->locations);
    arrfree(definitions->groups);
    arrfree(definitions->communicators);
    id_map_free(&definitions->by_content);
}
