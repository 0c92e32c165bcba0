/* The text of cube_calltree. */
#include <string.h>
#include <sys/param.h>

#include "base/containers.h"
#include "report/export/text.h"
#include "report/listing/listing.h"

enum { VALUE_WIDTH = 16, LEVEL_WIDTH = 4, GAP = 4 };

/* By path; to be freed. */
static bool *choose_paths(struct slices *slices, const struct tree_listing *listing, double total)
{
    bool *is_shown = allocate(slices->values.path_count, sizeof *is_shown);
    for (uint32_t path = 0; path < slices->values.path_count; path++) {
        uint32_t parent = slices->profile->tree.paths[path].parent;
        is_shown[path] =
            !listing->has_threshold ||
            ((parent == NO_ID || is_shown[parent]) &&
             slices_path_total(slices, (struct slice){listing->metric, true}, path) / total >= listing->threshold);
    }
    return is_shown;
}

/* By path; to be freed. COM is user code on the way to MPI or OpenMP. */
static const char **classify_paths(const struct slices *slices)
{
    const char **classes = allocate(slices->values.path_count, sizeof *classes);
    for (uint32_t path = (uint32_t)slices->values.path_count; path-- > 0;) {
        enum paradigm paradigm = path_region(slices->profile, path)->paradigm;
        classes[path] = paradigm == PARADIGM_MPI ? "MPI:" : paradigm == PARADIGM_OPENMP ? "OMP:" : classes[path];
        uint32_t parent = slices->profile->tree.paths[path].parent;
        if (classes[path] && parent != NO_ID)
            classes[parent] = "COM:";
    }
    return classes;
}

static void put_path_value(struct slices *slices, const struct tree_listing *listing, uint32_t path, double total,
                           FILE *stream)
{
    double value = slices_path_total(slices, (struct slice){listing->metric, listing->with_callees}, path);
    double percent = total != 0 ? value / total * 100 : 0;
    int length = fprintf(stream, "%g", value);
    if (listing->with_shares)
        length += fprintf(stream, " (%.*g%%)", percent < 10 ? 4 : 5, percent);
    fprintf(stream, "%*s", VALUE_WIDTH * (1 + listing->with_shares) - length, "");
}

void list_call_tree(struct slices *slices, const struct tree_listing *listing, FILE *stream)
{
    double total = listing->metric == NO_ID ? 0 : slices_grand_total(slices, listing->metric);
    bool *is_shown = choose_paths(slices, listing, total);
    const char **classes = classify_paths(slices);
    size_t width = 0;
    for (uint32_t path = 0; path < slices->values.path_count; path++)
        if (is_shown[path])
            width = MAX(width, LEVEL_WIDTH * slices->depths[path] + strlen(path_region(slices->profile, path)->name));
    struct trail trail = {0};
    for (uint32_t path = 0; path < slices->values.path_count && !ferror(stream); path++) {
        if (!is_shown[path])
            continue;
        const char *name = path_region(slices->profile, path)->name;
        size_t depth = slices->depths[path];
        if (listing->metric != NO_ID)
            put_path_value(slices, listing, path, total, stream);
        for (size_t level = 1; level <= depth; level++)
            fputs_unlocked(level < depth ? "  | " : "  + ", stream);
        fprintf(stream, "%-*s", (int)(width + GAP - LEVEL_WIDTH * depth), name);
        if (listing->with_paths)
            fprintf(stream, "%s%s", listing->with_classes ? classes[path] ?: "USR:" : "",
                    trail_step(&trail, depth, "/", name));
        putc('\n', stream);
    }
    trail_free(&trail);
    free(classes);
    free(is_shown);
}
