#include "model/dropping.h"

#include <string.h>

#include "base/containers.h"
#include "base/memory.h"

uint32_t count_dropped_functions(const struct definitions *definitions)
{
    uint32_t count = 0;
    for_each (region, definitions->regions)
        count += region->is_dropped;
    return count;
}

static uint32_t find_pthread_region(const struct definitions *definitions, const char *name)
{
    for_each (region, definitions->regions)
        if (strcmp(region->name, name) == 0 && region->file && strcmp(region->file, "PTHREAD") == 0)
            return (uint32_t)(region - definitions->regions);
    return NO_ID;
}

/* The region that the contended calls of pthread_mutex_lock join, or NO_ID if they stay apart. */
static uint32_t find_kept_lock(const struct definitions *definitions)
{
    uint32_t lock = find_pthread_region(definitions, "pthread_mutex_lock");
    return lock != NO_ID && !definitions->regions[lock].is_dropped ? lock : NO_ID;
}

void settle_library_calls(struct definitions *definitions, uint32_t *region_ids)
{
    uint32_t contended = find_pthread_region(definitions, CONTENDED_LOCK_REGION), lock = find_kept_lock(definitions);
    if (contended != NO_ID && lock != NO_ID)
        region_ids[contended] = region_ids[lock];
    /* A trace can mark only functions as dropped. */
    for_each (region, definitions->regions)
        if (region->is_dropped)
            region->paradigm = PARADIGM_COMPILER;
}

void fold_dropped_paths(struct experiment *experiment, uint32_t *path_ids)
{
    const struct definitions *definitions = &experiment->profile.definitions;
    struct call_tree *tree = &experiment->profile.tree, folded = {0};
    for (uint32_t id = 0; id < arrlenu(tree->paths); id++)
        path_ids[id] = id;
    uint32_t contended = find_pthread_region(definitions, CONTENDED_LOCK_REGION), lock = find_kept_lock(definitions);
    if (count_dropped_functions(definitions) == 0 && contended == NO_ID)
        return;
    for (uint32_t id = 0; id < arrlenu(tree->paths); id++) {
        struct call_path path = tree->paths[id];
        if (path.region == contended && lock != NO_ID)
            path.region = lock;
        uint32_t parent = path.parent == NO_ID ? NO_ID : path_ids[path.parent] & ~FOLDED_PATH;
        bool is_dropped =
            parent != NO_ID && definitions->regions[variant_of(experiment, path.region).region].is_dropped;
        path_ids[id] = is_dropped ? parent | FOLDED_PATH : call_tree_child(&folded, parent, path.region);
    }
    call_tree_free(tree);
    *tree = folded;
}

void fold_dropped_paths_and_values(struct experiment *experiment)
{
    uint32_t *path_ids = allocate(arrlenu(experiment->profile.tree.paths), sizeof *path_ids);
    fold_dropped_paths(experiment, path_ids);
    size_t kept = 0;
    for_each (share, experiment->values) {
        share->path = path_ids[share->path];
        if (!(share->path & FOLDED_PATH))
            experiment->values[kept++] = *share;
    }
    arrsetlen(experiment->values, kept);
    arrfree(experiment->custom_values);
    free(path_ids);
}
