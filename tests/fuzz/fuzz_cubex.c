/* A .cubex file: the archive, its anchor, all values, and what scorep-score, square and cube_* make of them. An input
 * of several parts is an anchor and then the index and data of each metric, which lets their sizes change without
 * breaking the archive. */
#include "base/containers.h"
#include "format/cube/layout.h"
#include "format/cube/reader.h"
#include "format/cube/tar.h"
#include "report/algebra/algebra.h"
#include "report/diagnosis/diagnosis.h"
#include "report/hierarchy/hierarchy.h"
#include "report/hierarchy/sanity.h"
#include "report/listing/listing.h"
#include "report/score/score_table.h"
#include "support.h"

enum { LISTED_COUNT = 4 };

static const char PATH[] = "input.cubex", SUMMARY_PATH[] = "summary.cubex";

static void put_archive(struct mapped_file parts)
{
    struct tar_writer tar = {fopen(PATH, "wb")};
    REQUIRE(tar.stream);
    for (unsigned i = 0; parts.size; i++) {
        struct mapped_file part = take_part(&parts);
        char *name = i ? format_text("%u.%s", (i - 1) / 2, i % 2 ? "index" : "data") : copy_text(ANCHOR_MEMBER);
        tar_begin_member(&tar, part.size);
        fwrite(part.bytes, 1, part.size, tar.stream);
        REQUIRE(tar_end_member(&tar, name));
        free(name);
    }
    tar_finish(&tar);
    REQUIRE(fclose(tar.stream) == 0);
}

/* In depth-first order, a path's parent is the path before it or one of that one's ancestors. */
static bool follows_in_order(const struct call_path *paths, uint32_t path)
{
    uint32_t ancestor = path - 1;
    while (ancestor != NO_ID && ancestor != paths[path].parent)
        ancestor = paths[ancestor].parent;
    return ancestor == paths[path].parent;
}

/* What the tools rely on without checking. */
static void check_references(const struct profile *profile)
{
    const struct definitions *definitions = &profile->definitions;
    for_each (metric, profile->metrics)
        REQUIRE(metric->parent == NO_ID || metric->parent < metric - profile->metrics);
    for_each (path, profile->tree.paths) {
        REQUIRE(follows_in_order(profile->tree.paths, (uint32_t)(path - profile->tree.paths)));
        REQUIRE(path->region < arrlenu(definitions->regions));
        touch_text(definitions->regions[path->region].name);
    }
    for_each (node, definitions->system_nodes)
        REQUIRE(node->parent == NO_ID || node->parent < node - definitions->system_nodes);
    for_each (process, definitions->processes)
        REQUIRE(process->system_node < arrlenu(definitions->system_nodes));
    for_each (location, definitions->locations)
        REQUIRE(location->process < arrlenu(definitions->processes));
    for_each (parameter, profile->parameters)
        REQUIRE(parameter->path < arrlenu(profile->tree.paths));
    for_each (topology, profile->topologies)
        for_each (point, topology->points)
            REQUIRE(point->location < arrlenu(definitions->locations));
}

static void read_values(struct cube *cube)
{
    const struct profile *profile = cube_profile(cube);
    struct row_source source = cube_values(cube);
    union value *row = allocate(arrlenu(profile->definitions.locations), sizeof *row);
    struct error error;
    for (uint32_t metric = 0; metric < arrlenu(profile->metrics); metric++)
        for (uint32_t path = 0; path < arrlenu(profile->tree.paths); path++)
            if (!source.fetch(source.context, metric, &path, 1, row, &error))
                require_mention(&error, PATH);
    free(row);
}

static void print_score(struct cube *cube)
{
    struct score score = {0};
    struct error error;
    if (score_compute(&score, cube_profile(cube), cube_values(cube), NULL, 0, &error))
        score_print(&score, (struct score_style){.lists_regions = true}, discarding_stream());
    score_free(&score);
}

static void print_findings(struct cube *cube)
{
    struct error error;
    struct cube *summary = NULL;
    if (!is_post_processed(cube_profile(cube))) {
        if (!hierarchy_write(cube, SUMMARY_PATH, true, &error))
            return;
        cube = summary = cube_open(SUMMARY_PATH, &error);
        REQUIRE(summary);
    }
    sanity_check(cube, SANITY_FULL, &error);
    struct report report = {PATH, cube};
    if (report_link(&report, &error) && diagnose(&report, &error))
        print_diagnosis(report.diagnosis, discarding_stream());
    report.cube = NULL;
    report_free(&report);
    cube_close(summary);
}

static void print_listings(struct cube *cube)
{
    struct arithmetic arithmetic;
    arithmetic_init(&arithmetic, cube);
    struct dump_listing dump = {.with_callees = true, .without_submetrics = true};
    for (uint32_t id = 0; id < arrlenu(arithmetic.profile->metrics) && id < LISTED_COUNT; id++)
        if (!arithmetic.profile->metrics[id].is_opaque)
            arrput(dump.metrics, id);
    for (uint32_t path = 0; path < arithmetic.values.path_count && path < LISTED_COUNT; path++)
        arrput(dump.paths, path);
    arrput(dump.locations, 0);
    for (unsigned form = 0; form < 4 && dump.metrics; form++) {
        dump.is_aggregated = form & 1;
        dump.is_flat = form & 2;
        list_values(&arithmetic, &dump, discarding_stream());
    }
    list_distributions(&arithmetic, &(struct stat_listing){dump.metrics, dump.paths}, discarding_stream());
    list_structure(&arithmetic, discarding_stream());
    arrfree(dump.metrics);
    arrfree(dump.paths);
    arrfree(dump.locations);
    arithmetic_free(&arithmetic);
}

/* The size of the input picks one of Cube's operations. */
static void write_result(struct cube *cube, size_t size)
{
    struct algebra algebra = {size % (OPERATION_CUT + 1)};
    const struct profile *profile = cube_profile(cube);
    arrput(algebra.inputs, cube);
    if (algebra.operation != OPERATION_CUT)
        arrput(algebra.inputs, cube);
    else if (profile->tree.paths)
        algebra.root = path_region(profile, 0)->name;
    algebra_write(&algebra, SUMMARY_PATH, &(struct error){0});
    arrfree(algebra.inputs);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct mapped_file input = {bytes, size}, rest = input;
    enter_empty_folder();
    if (take_part(&rest).size == size)
        put_file(PATH, input);
    else
        put_archive(input);
    struct error error;
    struct cube *cube = cube_open(PATH, &error);
    if (cube) {
        check_references(cube_profile(cube));
        read_values(cube);
        print_score(cube);
        print_findings(cube);
        print_listings(cube);
        write_result(cube, size);
    } else {
        require_mention(&error, PATH);
    }
    cube_close(cube);
    return 0;
}
