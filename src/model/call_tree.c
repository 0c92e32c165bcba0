#include "model/call_tree.h"

#include "base/containers.h"

uint32_t call_tree_add(struct call_tree *tree, uint32_t parent, uint32_t region)
{
    uint32_t id = (uint32_t)arrlenu(tree->paths);
    arrput(tree->paths, ((struct call_path){parent, region}));
    id_map_put(&tree->children, pair_key(parent, region), id);
    return id;
}

void call_tree_free(struct call_tree *tree)
{
    arrfree(tree->paths);
    id_map_free(&tree->children);
}
