/* The text of cube_calltree. */
#include <string.h>
#include <sys/param.h>

#include "base/containers.h"
#include "report/export/text.h"
#include "report/listing/listing.h"

enum { VALUE_WIDTH = 16, LEVEL_WIDTH = 4, GAP = 4 };

/* Given `is_shown`, a metric that is stored without callees has those that are not shown in their caller. */
static double number_of(struct arithmetic *arithmetic, struct view view, uint32_t path, const bool *is_shown)
{
    struct encoding encoding = cube_encoding(arithmetic->cube, view.metric);
    void *total = allocate(1, encoding.stride);
    view.is_total = true;
    arithmetic_path(arithmetic, view, path, total);
    if (is_shown && !view.with_callees && !arithmetic->profile->metrics[view.metric].includes_callees)
        for_each_callee (callee, &arithmetic->outline, path)
            if (!is_shown[callee])
                arithmetic_add_hidden(arithmetic, view.metric, callee, total);
    double number = form_number(encoding, total);
    free(total);
    return number;
}

static double grand_total(struct arithmetic *arithmetic, uint32_t metric)
{
    struct encoding encoding = cube_encoding(arithmetic->cube, metric);
    void *total = allocate(1, encoding.stride), *of_root = allocate(1, encoding.stride);
    form_clear(encoding, total, 1);
    for (uint32_t root = 0; root < arithmetic->values.path_count; root = arithmetic->outline.subtree_ends[root]) {
        arithmetic_path(arithmetic, (struct view){metric, .with_callees = true, .is_total = true}, root, of_root);
        form_add(encoding, total, 1, of_root, 1);
    }
    double number = form_number(encoding, total);
    free(of_root);
    free(total);
    return number;
}

/* By path; to be freed. */
static bool *choose_paths(struct arithmetic *arithmetic, const struct tree_listing *listing, double total)
{
    bool *is_shown = allocate(arithmetic->values.path_count, sizeof *is_shown);
    for (uint32_t path = 0; path < arithmetic->values.path_count; path++) {
        uint32_t parent = arithmetic->profile->tree.paths[path].parent;
        is_shown[path] =
            !listing->has_threshold ||
            ((parent == NO_ID || is_shown[parent]) &&
             number_of(arithmetic, (struct view){listing->metric, true}, path, NULL) / total >= listing->threshold);
    }
    return is_shown;
}

/* By path; to be freed. COM is user code on the way to MPI or OpenMP. */
static const char **classify_paths(const struct arithmetic *arithmetic)
{
    const char **classes = allocate(arithmetic->values.path_count, sizeof *classes);
    for (uint32_t path = (uint32_t)arithmetic->values.path_count; path-- > 0;) {
        enum paradigm paradigm = path_region(arithmetic->profile, path)->paradigm;
        classes[path] = paradigm == PARADIGM_MPI ? "MPI:" : paradigm == PARADIGM_OPENMP ? "OMP:" : classes[path];
        uint32_t parent = arithmetic->profile->tree.paths[path].parent;
        if (classes[path] && parent != NO_ID)
            classes[parent] = "COM:";
    }
    return classes;
}

static void put_path_value(const struct tree_listing *listing, double value, double total, FILE *stream)
{
    double percent = total != 0 ? value / total * 100 : 0;
    int length = fprintf(stream, "%g", value);
    if (listing->with_shares)
        length += fprintf(stream, " (%.*g%%)", percent < 10 ? 4 : 5, percent);
    fprintf(stream, "%*s", VALUE_WIDTH * (1 + listing->with_shares) - length, "");
}

void list_call_tree(struct arithmetic *arithmetic, const struct tree_listing *listing, FILE *stream)
{
    double total = listing->metric == NO_ID ? 0 : grand_total(arithmetic, listing->metric);
    bool *is_shown = choose_paths(arithmetic, listing, total);
    const char **classes = classify_paths(arithmetic);
    size_t width = 0;
    for (uint32_t path = 0; path < arithmetic->values.path_count; path++)
        if (is_shown[path])
            width = MAX(width, LEVEL_WIDTH * arithmetic->outline.depths[path] +
                                   strlen(path_region(arithmetic->profile, path)->name));
    struct trail trail = {0};
    for (uint32_t path = 0; path < arithmetic->values.path_count && !ferror(stream); path++) {
        if (!is_shown[path])
            continue;
        const char *name = path_region(arithmetic->profile, path)->name;
        size_t depth = arithmetic->outline.depths[path];
        if (listing->metric != NO_ID)
            put_path_value(listing,
                           number_of(arithmetic, (struct view){listing->metric, listing->with_callees}, path, is_shown),
                           total, stream);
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
