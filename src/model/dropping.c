#include "model/dropping.h"

#include "base/containers.h"
#include "base/memory.h"

uint32_t count_dropped_functions(const struct definitions *definitions)
{
    uint32_t count = 0;
    for_each (region, definitions->regions)
        count += region->is_dropped;
    return count;
}

void fold_dropped_paths(struct experiment *experiment, uint32_t *path_ids)
{
    const struct definitions *definitions = &experiment->profile.definitions;
    struct call_tree *tree = &experiment->profile.tree, folded = {0};
    for (uint32_t id = 0; id < arrlenu(tree->paths); id++)
        path_ids[id] = id;
    if (count_dropped_functions(definitions) == 0)
        return;
    for (uint32_t id = 0; id < arrlenu(tree->paths); id++) {
        struct call_path path = tree->paths[id];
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
