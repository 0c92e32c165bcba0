#include "report/call_outline.h"

#include <string.h>
#include <sys/param.h>

#include "base/containers.h"

static void measure_subtrees(struct call_outline *outline, const struct call_path *paths)
{
    uint32_t *row_counts = allocate(arrlenu(paths), sizeof *row_counts);
    for (uint32_t path = (uint32_t)arrlenu(paths); path-- > 0;) {
        outline->subtree_ends[path] = MAX(outline->subtree_ends[path], path + 1);
        outline->is_kept[path] = row_counts[path] >= PATHS_PER_KEPT_ROW;
        uint32_t parent = paths[path].parent;
        if (parent == NO_ID)
            continue;
        outline->subtree_ends[parent] = MAX(outline->subtree_ends[parent], outline->subtree_ends[path]);
        row_counts[parent] += 1 + (outline->is_kept[path] ? 0 : row_counts[path]);
    }
    free(row_counts);
}

static void number_paths(struct call_outline *outline, const uint32_t *in_file, size_t count)
{
    size_t placed = 0;
    memset(outline->paths_by_number, 0xff, count * sizeof(uint32_t));
    for (; placed < arrlenu(in_file) && in_file[placed] < count && outline->paths_by_number[in_file[placed]] == NO_ID;
         placed++)
        outline->paths_by_number[in_file[placed]] = (uint32_t)placed;
    for (uint32_t path = 0; path < count; path++) {
        outline->numbers[path] = placed == count ? in_file[path] : path;
        outline->paths_by_number[outline->numbers[path]] = path;
    }
}

struct call_outline outline_calls(const struct profile *profile)
{
    const struct call_path *paths = profile->tree.paths;
    size_t count = arrlenu(paths);
    struct call_outline outline = {.subtree_ends = allocate(count, sizeof(uint32_t)),
                                   .depths = allocate(count, sizeof(uint32_t)),
                                   .is_kept = allocate(count, sizeof(bool)),
                                   .numbers = allocate(count, sizeof(uint32_t)),
                                   .paths_by_number = allocate(count, sizeof(uint32_t))};
    for (uint32_t path = 0; path < count; path++)
        outline.depths[path] = paths[path].parent == NO_ID ? 0 : outline.depths[paths[path].parent] + 1;
    measure_subtrees(&outline, paths);
    number_paths(&outline, profile->path_numbers, count);
    return outline;
}

void call_outline_free(struct call_outline *outline)
{
    free(outline->subtree_ends);
    free(outline->depths);
    free(outline->is_kept);
    free(outline->numbers);
    free(outline->paths_by_number);
}
