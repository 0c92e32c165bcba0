#include "report/report.h"

#include <string.h>

#include "analysis/context.h"
#include "base/printable.h"
#include "report/region_names.h"

static bool mark_focus(struct report *report, struct error *error)
{
    const struct profile *profile = cube_profile(report->cube);
    size_t count = arrlenu(profile->tree.paths);
    bool *is_named = allocate(arrlenu(profile->definitions.regions), sizeof *is_named), is_found = !report->focus;
    for (size_t id = 0; id < arrlenu(profile->definitions.regions); id++)
        is_named[id] = !report->focus || region_is_called(&profile->definitions.regions[id], report->focus);
    report->is_in_focus = allocate(count, sizeof *report->is_in_focus);
    for (size_t id = 0; id < count; id++) {
        struct call_path path = profile->tree.paths[id];
        report->is_in_focus[id] = is_named[path.region] || (path.parent != NO_ID && report->is_in_focus[path.parent]);
        is_found |= report->is_in_focus[id];
    }
    free(is_named);
    return is_found || failure(error, "--focus %s: the run visits no region of that name; scorep-score -r lists them",
                               report->focus);
}

/* Equal names get equal numbers. */
struct name_number {
    char *key;
    uint32_t value;
};

/* By region; to be freed. Two regions of one name are told apart by their files. */
static uint32_t *number_regions(struct name_number **numbers, const struct region *regions)
{
    uint32_t *result = allocate(arrlenu(regions), sizeof *result);
    for (size_t id = 0; id < arrlenu(regions); id++) {
        char *raw = format_text("%s %s", regions[id].name, regions[id].file), *name = printable_copy(raw);
        if (shgeti(*numbers, name) < 0) {
            uint32_t next = (uint32_t)shlenu(*numbers);
            shput(*numbers, name, next);
        }
        result[id] = shget(*numbers, name);
        free(raw);
        free(name);
    }
    return result;
}

/* By path of `tree`: the same path in the profile, or NO_ID; to be freed. The profile may stem from another tool or an
 * earlier analysis, so its ids say nothing. */
static uint32_t *link_call_paths(const struct call_tree *tree, const struct region *regions,
                                 const struct profile *profile)
{
    const struct call_path *paths = tree->paths, *others = profile->tree.paths;
    struct name_number *numbers = NULL;
    sh_new_arena(numbers);
    uint32_t *other_regions = number_regions(&numbers, profile->definitions.regions),
             *own_regions = number_regions(&numbers, regions);
    struct id_map children = {0};
    size_t root_count = 0;
    for (uint32_t id = 0; id < arrlenu(others); id++) {
        id_map_put(&children, pair_key(others[id].parent, other_regions[others[id].region]), id);
        root_count += others[id].parent == NO_ID;
    }
    uint32_t *linked = allocate(arrlenu(paths), sizeof *linked);
    for (size_t id = 0; id < arrlenu(paths); id++) {
        bool is_root = paths[id].parent == NO_ID;
        uint32_t parent = is_root ? NO_ID : linked[paths[id].parent];
        linked[id] =
            is_root || parent != NO_ID ? id_map_get(&children, pair_key(parent, own_regions[paths[id].region])) : NO_ID;
        if (is_root && linked[id] == NO_ID && root_count == 1)
            linked[id] = 0; /* tools name the program differently */
    }
    id_map_free(&children);
    free(other_regions);
    free(own_regions);
    shfree(numbers);
    return linked;
}

/* A trace has no lines for its call paths, but the profile beside it may. */
static void borrow_lines(struct profile *profile, const struct profile *summary)
{
    uint32_t *linked = link_call_paths(&profile->tree, profile->definitions.regions, summary);
    for (uint32_t id = 0; id < arrlenu(profile->tree.paths); id++)
        if (profile_path_line(summary, linked[id]).line > 0)
            profile_set_path_line(profile, id, profile_path_line(summary, linked[id]));
    free(linked);
}

static uint64_t place_of(const struct definitions *definitions, const struct location *location)
{
    return pair_key(definitions->processes[location->process].rank, location->index_in_process);
}

static void link_locations(struct report *report)
{
    const struct definitions *in_cube = &cube_profile(report->cube)->definitions,
                             *own = &report->analysis->trace.definitions;
    struct id_map by_place = {0};
    for (uint32_t id = 0; id < arrlenu(in_cube->locations); id++)
        id_map_put(&by_place, place_of(in_cube, &in_cube->locations[id]), id);
    report->cube_locations = allocate(arrlenu(own->locations), sizeof *report->cube_locations);
    for (size_t id = 0; id < arrlenu(own->locations); id++)
        report->cube_locations[id] = id_map_get(&by_place, place_of(own, &own->locations[id]));
    id_map_free(&by_place);
}

bool report_link(struct report *report, struct error *error)
{
    if (report->summary && cube_profile(report->summary)->path_lines)
        borrow_lines(cube_profile(report->cube), cube_profile(report->summary));
    if (report->analysis) {
        report->cube_paths = link_call_paths(&report->analysis->tree, report->analysis->trace.definitions.regions,
                                             cube_profile(report->cube));
        link_locations(report);
    }
    return mark_focus(report, error);
}

void report_free(struct report *report)
{
    json_decref(report->diagnosis);
    arrfree(report->episodes);
    free(report->cube_locations);
    free(report->cube_paths);
    free(report->is_in_focus);
    analysis_free(report->analysis);
    cube_close(report->summary);
    cube_close(report->cube);
}
