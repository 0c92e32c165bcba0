#include "report/page/trees.h"

#include <string.h>

#include "base/containers.h"
#include "report/page/dimensions.h"
#include "report/page/distributions.h"
#include "report/page/sites.h"

struct data_set {
    const char *prefix;  /* of its blocks */
    const char *subject; /* starts a note on it */
    struct cube *cube;
    const bool *is_in_focus, *is_named;
    size_t budget;
};

/* Releases `bytes`, a growable array. */
static size_t add_part(struct document *document, const char *prefix, const char *part, uint8_t *bytes)
{
    char *name = format_text("%s/%s", prefix, part);
    size_t size = document_add_bytes(document, name, bytes, arrlenu(bytes));
    free(name);
    arrfree(bytes);
    return size;
}

/* Columns of 32 bits by node: how far back its parent is (0 for a root), how much its path's id exceeds the last one
 * (0 for a merged node), its region, and its number of paths. Differences compress well. */
static uint8_t *encode_outline(const struct outline *outline, const uint32_t *region_of_node)
{
    size_t count = arrlenu(outline->nodes);
    uint32_t *columns = allocate(4 * count, sizeof *columns), last_path = NO_ID;
    for (uint32_t i = 0; i < count; i++) {
        const struct outline_node *node = &outline->nodes[i];
        columns[i] = node->parent == NO_ID ? 0 : i - node->parent;
        if (node->path != NO_ID) {
            columns[count + i] = node->path - last_path;
            last_path = node->path;
        }
        columns[2 * count + i] = region_of_node[i];
        columns[3 * count + i] = node->member_count;
    }
    uint8_t *bytes = NULL;
    append_bytes(&bytes, columns, 4 * count * sizeof *columns);
    free(columns);
    return bytes;
}

/* The totals of all cells, metric by metric. Then, in 32 bits, how far the node of each lies before the last one's. */
static uint8_t *encode_totals(struct cell **totals, uint32_t node_count)
{
    uint8_t *bytes = NULL;
    for_each (cells, totals)
        for_each (cell, *cells)
            append_bytes(&bytes, &cell->summary.total, sizeof(double));
    for_each (cells, totals)
        for_each (cell, *cells)
            append_bytes(&bytes, &(uint32_t){(cell == *cells ? node_count : cell[-1].node) - cell->node},
                         sizeof(uint32_t));
    return bytes;
}

/* Returns their size. */
static size_t add_exact_parts(struct document *document, const struct data_set *set, const struct outline *outline,
                              struct cell **totals)
{
    const struct profile *profile = cube_profile(set->cube);
    uint32_t *region_of_node = allocate(arrlenu(outline->nodes), sizeof *region_of_node);
    size_t size = document_add_json(document, set->prefix,
                                    json_pack("{s:o, s:o, s:o}", "metrics", describe_metrics(profile, totals),
                                              "program", describe_program(profile, outline, region_of_node), "system",
                                              describe_system(profile)));
    size += add_part(document, set->prefix, "outline", encode_outline(outline, region_of_node));
    size += add_part(document, set->prefix, "totals", encode_totals(totals, (uint32_t)arrlenu(outline->nodes)));
    free(region_of_node);
    return size;
}

static void note_losses(struct document *document, const struct data_set *set, const struct outline *outline,
                        struct losses losses)
{
    if (outline->merged_count)
        document_note_omission(document, "trees",
                               "%s, the %zu call paths with the least time are shown as one entry below each caller.",
                               set->subject, outline->merged_count);
    if (losses.rounded_count)
        document_note_omission(document, "trees",
                               "%s, %zu of %zu pairs of metric and call path have their values by location rounded "
                               "(marked ≈), to 0.2%% of their range or better. Totals are exact.",
                               set->subject, losses.rounded_count, losses.row_count);
    if (losses.left_out_count)
        document_note_omission(document, "trees",
                               "%s, the %zu smallest pairs of metric and call path have only a total.", set->subject,
                               losses.left_out_count);
}

static bool add_data_set(struct document *document, const struct data_set *set, struct error *error)
{
    struct values values;
    values_init(&values, cube_profile(set->cube), cube_values(set->cube));
    struct outline outline = outline_create(&values, set->is_in_focus, set->is_named);
    struct own_values own;
    own_values_init(&own, &values, &outline);
    struct cell **totals = find_totals(&own);

    size_t used = add_exact_parts(document, set, &outline, totals), least = set->budget / 8;
    size_t rest = used + least < set->budget ? set->budget - used : least;
    note_losses(document, set, &outline, add_distributions(document, set->prefix, &own, totals, rest));

    bool succeeded = values_succeeded(&values, error);
    free_totals(totals);
    own_values_free(&own);
    outline_free(&outline);
    values_free(&values);
    return succeeded;
}

static size_t count_paths(struct cube *cube)
{
    return arrlenu(cube_profile(cube)->tree.paths);
}

static bool add_main_set(struct document *document, const struct report *report, size_t budget, struct error *error)
{
    bool *is_named = allocate(count_paths(report->cube), sizeof(bool));
    json_t **sites = sites_of_findings(report->diagnosis);
    append_sites(&sites, json_object_get(report->diagnosis, "hot_spots"));
    for_each (site, sites) {
        json_t *path = json_object_get(*site, "path");
        if (json_is_integer(path) && (size_t)json_integer_value(path) < count_paths(report->cube))
            is_named[json_integer_value(path)] = true;
    }
    struct data_set set = {"main", "In the trees", report->cube, report->is_in_focus, is_named, budget};
    bool succeeded = add_data_set(document, &set, error);
    arrfree(sites);
    free(is_named);
    return succeeded;
}

static bool add_summary_set(struct document *document, struct cube *cube, size_t budget, struct error *error)
{
    size_t count = count_paths(cube);
    bool *all = memset(allocate(count, sizeof(bool)), true, count), *none = allocate(count, sizeof(bool));
    struct data_set set = {"summary", "In the run-time profile", cube, all, none, budget};
    bool succeeded = add_data_set(document, &set, error);
    free(all);
    free(none);
    return succeeded;
}

/* The profile that was written beside a trace has metrics of its own, and comes along if it is small. */
bool add_trees(struct document *document, const struct report *report, struct error *error)
{
    enum { SUMMARY_BUDGET = TREES_BUDGET / 8, MOST_SUMMARY_PATHS = 10000, MOST_SUMMARY_VALUES = 1000000 };
    if (!report->summary || report->focus)
        return add_main_set(document, report, TREES_BUDGET, error);
    size_t path_count = count_paths(report->summary),
           location_count = arrlenu(cube_profile(report->summary)->definitions.locations);
    if (path_count <= MOST_SUMMARY_PATHS && path_count * location_count <= MOST_SUMMARY_VALUES)
        return add_main_set(document, report, TREES_BUDGET - SUMMARY_BUDGET, error) &&
               add_summary_set(document, report->summary, SUMMARY_BUDGET, error);
    document_note_omission(document, "trees",
                           "The run-time profile is left out; profile.cubex can be given a report of its own.");
    return add_main_set(document, report, TREES_BUDGET, error);
}
