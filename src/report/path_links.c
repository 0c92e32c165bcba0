#include "report/path_links.h"

#include "base/containers.h"
#include "base/printable.h"

/* By region; to be freed. A file spells names as printable text, and a trace need not. */
static uint32_t *number_regions(struct string_pool *names, const struct region *regions)
{
    uint32_t *numbers = allocate(arrlenu(regions), sizeof *numbers);
    for (size_t id = 0; id < arrlenu(regions); id++) {
        char *raw = format_text("%s %s", regions[id].name, regions[id].file), *name = printable_copy(raw);
        numbers[id] = string_pool_id(names, name);
        free(raw);
        free(name);
    }
    return numbers;
}

uint32_t *link_call_paths(const struct call_tree *tree, const struct region *regions, const struct profile *profile)
{
    struct string_pool names = {0};
    uint32_t *other_names = number_regions(&names, profile->definitions.regions);
    uint32_t *own_names = number_regions(&names, regions);
    struct call_tree by_name = {0};
    size_t root_count = 0;
    for_each (path, profile->tree.paths) {
        call_tree_add(&by_name, path->parent, other_names[path->region]);
        root_count += path->parent == NO_ID;
    }
    uint32_t *linked = allocate(arrlenu(tree->paths), sizeof *linked);
    for (size_t id = 0; id < arrlenu(tree->paths); id++) {
        struct call_path path = tree->paths[id];
        bool is_root = path.parent == NO_ID;
        uint32_t parent = is_root ? NO_ID : linked[path.parent];
        linked[id] = is_root || parent != NO_ID ? call_tree_find(&by_name, parent, own_names[path.region]) : NO_ID;
        if (is_root && linked[id] == NO_ID && root_count == 1)
            linked[id] = 0; /* tools name the program differently */
    }
    call_tree_free(&by_name);
    free(other_names);
    free(own_names);
    string_pool_free(&names);
    return linked;
}
