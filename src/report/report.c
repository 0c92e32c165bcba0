#include "report/report.h"

#include "analysis/context.h"
#include "model/call_lines.h"
#include "report/path_links.h"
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
    restore_lines_from_attributes(cube_profile(report->summary ?: report->cube));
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
