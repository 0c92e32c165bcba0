#include "report/page/outline.h"

#include <math.h>

#include "base/containers.h"
#include "base/sorting.h"

/* Totals take up to 12 bytes for each stored row, and the browser adds them up at every click. */
enum { MOST_PATHS = 120000, MOST_ROWS = 600000 };

enum fate { DROPPED, MERGED, KEPT };

struct candidate {
    double seconds; /* with callees */
    uint32_t path;
};

/* A caller comes before its callees. */
static int compare_candidates(const void *first, const void *second)
{
    const struct candidate *a = first, *b = second;
    return a->seconds != b->seconds ? COMPARE(b->seconds, a->seconds) : COMPARE(a->path, b->path);
}

static size_t count_rows(const struct values *values, uint32_t path)
{
    size_t count = 0;
    for (uint32_t metric = 0; metric < arrlenu(values->profile->metrics); metric++)
        count += values_has_row(values, metric, path);
    return count;
}

/* Takes paths in this order, or else in that of their ids, while there is room. False if some are left. */
static bool keep_while_room(const struct values *values, const struct candidate *order, uint8_t *fates)
{
    size_t path_count = 0, row_count = 0;
    for (uint32_t i = 0; i < values->path_count; i++) {
        uint32_t path = order ? order[i].path : i;
        if (fates[path] == DROPPED)
            continue;
        row_count += count_rows(values, path);
        if (++path_count > MOST_PATHS || row_count > MOST_ROWS)
            return false;
        fates[path] = KEPT;
    }
    return true;
}

static void keep_largest(struct values *values, const bool *is_named, uint8_t *fates)
{
    uint32_t time = profile_find_metric(values->profile, "time");
    struct candidate *candidates = allocate(values->path_count, sizeof *candidates);
    double *row = allocate(values->location_count, sizeof *row);
    for (uint32_t path = (uint32_t)values->path_count; path-- > 0;) {
        candidates[path].path = path;
        if (fates[path] == DROPPED)
            continue;
        fates[path] = MERGED;
        values_get_row(values, time, path, row);
        bool is_needed = is_named[path] || is_task_root(values->profile, path);
        candidates[path].seconds += is_needed ? INFINITY : fmax(sum_of(row, values->location_count), 0);
        uint32_t caller = values->profile->tree.paths[path].parent;
        if (caller != NO_ID)
            candidates[caller].seconds += candidates[path].seconds;
    }
    qsort(candidates, values->path_count, sizeof *candidates, compare_candidates);
    keep_while_room(values, candidates, fates);
    free(candidates);
    free(row);
}

/* By path, and to be freed. */
static uint8_t *decide_fates(struct values *values, const bool *is_in_focus, const bool *is_named)
{
    uint8_t *fates = allocate(values->path_count, sizeof *fates);
    for (size_t path = values->path_count; path-- > 0;) {
        uint32_t caller = values->profile->tree.paths[path].parent;
        if (is_in_focus[path])
            fates[path] = MERGED;
        if (fates[path] == MERGED && caller != NO_ID)
            fates[caller] = MERGED;
    }
    if (!keep_while_room(values, NULL, fates))
        keep_largest(values, is_named, fates);
    return fates;
}

static uint32_t add_node(struct outline *outline, uint32_t parent, uint32_t path, bool is_named)
{
    arrput(outline->nodes, ((struct outline_node){parent, path, .first_member = NO_ID, .is_named = is_named}));
    return (uint32_t)arrlenu(outline->nodes) - 1;
}

static void add_member(struct outline *outline, struct outline_node *node, uint32_t path)
{
    outline->next_member[path] = node->first_member;
    node->first_member = path;
    node->member_count++;
}

struct outline outline_create(struct values *values, const bool *is_in_focus, const bool *is_named)
{
    const struct call_path *paths = values->profile->tree.paths;
    uint8_t *fates = decide_fates(values, is_in_focus, is_named);
    bool *has_merged_callees = allocate(values->path_count, sizeof(bool));
    for (uint32_t path = 0; path < values->path_count; path++)
        if (fates[path] == MERGED && paths[path].parent != NO_ID)
            has_merged_callees[paths[path].parent] = true;

    /* The node for a path's merged callees follows its own. */
    struct outline outline = {.next_member = allocate(values->path_count, sizeof(uint32_t))};
    uint32_t *nodes = allocate(values->path_count, sizeof *nodes), merged_roots = NO_ID;
    for (uint32_t path = 0; path < values->path_count; path++) {
        uint32_t caller = paths[path].parent;
        if (fates[path] == KEPT) {
            bool is_root = caller == NO_ID || is_task_root(values->profile, path);
            nodes[path] = add_node(&outline, is_root ? NO_ID : nodes[caller], path, is_named[path]);
            if (has_merged_callees[path])
                add_node(&outline, nodes[path], NO_ID, false);
        } else if (fates[path] == MERGED) {
            if (caller == NO_ID && merged_roots == NO_ID)
                merged_roots = add_node(&outline, NO_ID, NO_ID, false);
            nodes[path] = caller == NO_ID ? merged_roots : nodes[caller] + (fates[caller] == KEPT);
            outline.merged_count++;
        }
        if (is_in_focus[path] && outline.nodes)
            add_member(&outline, &outline.nodes[nodes[path]], path);
    }
    free(nodes);
    free(has_merged_callees);
    free(fates);
    return outline;
}

void outline_free(struct outline *outline)
{
    arrfree(outline->nodes);
    free(outline->next_member);
}
