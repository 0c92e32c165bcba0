#include <glob.h>
#include <string.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/files.h"
#include "format/cube/reader.h"
#include "format/cube/writer.h"
#include "model/tree_order.h"
#include "support.h"

static union value planted_value(uint32_t metric, uint32_t path, uint32_t location)
{
    return (union value){.count = path % 3 == metric ? 0 : (uint64_t)metric << 40 | (uint64_t)path << 8 | location};
}

static bool fetch_planted(void *context, uint32_t metric, const uint32_t *paths, size_t count, union value *rows,
                          struct error *error)
{
    (void)error;
    const struct profile *profile = context;
    for (size_t i = 0; i < count; i++)
        for (uint32_t location = 0; location < arrlenu(profile->definitions.locations); location++)
            *rows++ = planted_value(metric, paths[i], location);
    return true;
}

/* Ranks alternate between two nodes. A path's parent is one of the `reach` paths before it. */
static struct profile random_profile(uint64_t seed, uint32_t path_count, uint32_t reach, uint32_t rank_count)
{
    struct profile profile = {0};
    struct definitions *definitions = &profile.definitions;
    add_system_node(definitions, (struct system_node){"Linux", "machine", NO_ID});
    add_system_node(definitions, (struct system_node){"a", "node", 0});
    add_system_node(definitions, (struct system_node){"b", "node", 0});
    for (uint32_t rank = 0; rank < rank_count; rank++) {
        add_process(definitions, (struct process){"rank", PROCESS_HOST, rank, 1 + rank % 2});
        add_location(definitions, (struct location){"thread", LOCATION_THREAD, rank});
    }
    add_region(definitions,
               (struct region){"f<a&b>\"'\xc3\xa9\xff\x1b\n", .paradigm = PARADIGM_MPI, .role = ROLE_BARRIER});
    add_region(definitions, (struct region){"g", "_Z1g", "g.c", .begin_line = 7, .argument_count = 2});
    for (uint32_t path = 0; path < path_count; path++) {
        uint64_t distance = 1 + random_below(&seed, reach);
        call_tree_add(&profile.tree, distance > path ? NO_ID : path - distance, random_below(&seed, 2));
    }
    profile_add_metric(&profile, (struct metric){"visits", .type = VALUE_UINT64, .parent = NO_ID});
    profile_add_metric(&profile, (struct metric){"time", .includes_callees = true, .parent = NO_ID});
    profile_add_metric(&profile, (struct metric){"part", .type = VALUE_INT64, .parent = 0});
    return profile;
}

static struct cube *write_and_open(const char *path, struct profile *profile, struct row_source values)
{
    struct error error;
    assert_succeeds(cube_write(path, profile, values, &error), error);
    struct cube *cube = cube_open(path, &error);
    assert_succeeds(cube, error);
    return cube;
}

static void assert_same_contents(const struct profile *profile, struct row_source values, struct cube *cube)
{
    const struct profile *copy = cube_profile(cube);
    size_t length = arrlenu(profile->definitions.locations);
    assert_int_equal(arrlenu(copy->tree.paths), arrlenu(profile->tree.paths));
    assert_int_equal(arrlenu(copy->parameters), arrlenu(profile->parameters));
    assert_int_equal(arrlenu(copy->definitions.locations), length);
    uint32_t *order = depth_first_order(FOREST_OF(profile->tree.paths));
    union value *rows = allocate(2 * length, sizeof *rows);
    for (uint32_t metric = 0; metric < arrlenu(profile->metrics); metric++) {
        uint32_t copied_metric = profile_find_metric(copy, profile->metrics[metric].unique_name);
        for (uint32_t path = 0; path < arrlenu(copy->tree.paths); path++) {
            struct call_path found = copy->tree.paths[path], expected = profile->tree.paths[order[path]];
            assert_int_equal(found.region, expected.region);
            assert_int_equal(found.parent == NO_ID ? NO_ID : order[found.parent], expected.parent);
            struct error error;
            memset(rows, 0, 2 * length * sizeof *rows);
            assert_succeeds(values.fetch(values.context, metric, &order[path], 1, rows, &error), error);
            assert_succeeds(cube_values(cube).fetch(cube, copied_metric, &path, 1, rows + length, &error), error);
            assert_memory_equal(rows, rows + length, length * sizeof *rows);
        }
    }
    free(rows);
    free(order);
}

static void inclusive_rows_are_not_breadth_first(void **state)
{
    (void)state;
    struct call_tree tree = {0};
    static const uint32_t parents[] = {NO_ID, 0, 0, 1, 2, 3}; /* a(b(d(f)), c(e)) */
    for (size_t i = 0; i < COUNT_OF(parents); i++)
        call_tree_add(&tree, parents[i], 0);
    uint32_t *exclusive = depth_first_order(FOREST_OF(tree.paths)),
             *inclusive = siblings_first_order(FOREST_OF(tree.paths));
    assert_memory_equal(exclusive, ((uint32_t[]){0, 1, 3, 5, 2, 4}), sizeof parents);
    assert_memory_equal(inclusive, ((uint32_t[]){0, 1, 2, 3, 5, 4}), sizeof parents);
    free(exclusive);
    free(inclusive);
    call_tree_free(&tree);
}

static void trees_of_any_shape_survive(void **state)
{
    (void)state;
    static const uint32_t shapes[][3] = {{1, 1, 1}, {300, 5, 3}, {300, 200, 1}, {100000, 1, 1}, {600, 9, 2000}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        struct profile profile = random_profile(i + 1, shapes[i][0], shapes[i][1], shapes[i][2]);
        struct row_source values = {fetch_planted, &profile};
        struct cube *cube = write_and_open(scratch_path("shape.cubex"), &profile, values);
        assert_same_contents(&profile, values, cube);
        const struct definitions *read = &cube_profile(cube)->definitions;
        assert_string_equal(read->regions[0].name, "f<a&b>\"'\xc3\xa9\\xff\\x1b\\x0a");
        assert_int_equal(read->regions[0].role, ROLE_BARRIER);
        assert_int_equal(read->regions[1].argument_count, 2);
        assert_string_equal(read->system_nodes[2].name, "b");
        for (uint32_t location = 0; location < shapes[i][2]; location++)
            assert_int_equal(read->processes[read->locations[location].process].rank, location);
        cube_close(cube);
        profile_free(&profile);
    }
}

static void real_files_survive(void **state)
{
    (void)state;
    glob_t files;
    assert_int_equal(glob(shared_path("public/cubex/*/*.cubex"), 0, NULL, &files), 0);
    assert_int_equal(glob(shared_path("conformance/*/*.cubex"), GLOB_APPEND, NULL, &files), 0);
    assert_int_equal(glob(shared_path("conformance/*/expected/*.cubex"), GLOB_APPEND, NULL, &files), 0);
    for (char **path = files.gl_pathv; *path; path++) {
        struct error error;
        struct cube *original = cube_open(*path, &error);
        assert_succeeds(original, error);
        struct cube *copy = write_and_open(scratch_path("copy.cubex"), cube_profile(original), cube_values(original));
        assert_same_contents(cube_profile(original), cube_values(original), copy);
        cube_close(copy);
        cube_close(original);
    }
    globfree(&files);
}

static void damage_is_reported_or_harmless(void **state)
{
    (void)state;
    const char *path = scratch_path("damaged.cubex");
    struct profile profile = random_profile(1, 20, 4, 2);
    cube_close(write_and_open(path, &profile, (struct row_source){fetch_planted, &profile}));
    profile_free(&profile);
    struct error error;
    size_t size, rejected = 0;
    char *intact = read_file(path, SIZE_MAX, &size, &error);
    /* Nothing reads the recipe, which comes first. */
    size_t start = (size_t)((char *)memmem(intact, size, "0.data", strlen("0.data")) - intact);
    uint64_t seed = 5;
    for (int round = 0; round < 2000; round++) {
        bool is_cut = round % 10 == 0;
        size_t at = start + random_below(&seed, size - start - 1536);
        FILE *stream = fopen(path, "wb");
        fwrite(intact, 1, is_cut ? at : size, stream);
        fseek(stream, (long)at, SEEK_SET);
        fputc(round % 2 ? '0' + (int)random_below(&seed, 10) : (int)random_below(&seed, 256), stream);
        fclose(stream);
        struct cube *cube = cube_open(path, &error);
        assert_true(cube ? !is_cut : strstr(error.message, path) != NULL);
        rejected += !cube;
        if (cube)
            cube_close(write_and_open(scratch_path("rewritten.cubex"), cube_profile(cube), cube_values(cube)));
        cube_close(cube);
    }
    assert_true(rejected > 400);
    free(intact);
}

static bool has_first_row_only(void *context, uint32_t metric, uint32_t path)
{
    (void)context, (void)metric;
    return path == 0;
}

static void members_that_might_exceed_8_gib_get_pax_headers(void **state)
{
    (void)state;
    const char *path = scratch_path("pax.cubex");
    struct profile profile = random_profile(1, 110000, 100000, 10000);
    struct cube *cube =
        write_and_open(path, &profile, (struct row_source){fetch_planted, &profile, has_first_row_only});
    struct error error;
    union value *row = allocate(10000, sizeof *row);
    uint32_t time = profile_find_metric(cube_profile(cube), "time");
    assert_succeeds(cube_values(cube).fetch(cube, time, &(uint32_t){0}, 1, row, &error), error);
    assert_int_equal(row[9999].count, planted_value(1, 0, 9999).count);
    struct mapped_file file;
    assert_succeeds(map_file(path, &file, &error), error);
    assert_non_null(memmem(file.bytes, file.size, " size=00000000000000080010\n", 27));
    unmap_file(&file);
    free(row);
    cube_close(cube);
    profile_free(&profile);
}

static bool fetch_failing(void *context, uint32_t metric, const uint32_t *paths, size_t count, union value *rows,
                          struct error *error)
{
    return metric == 1 ? failure(error, "planted") : fetch_planted(context, metric, paths, count, rows, error);
}

static void a_failed_fetch_leaves_no_file(void **state)
{
    (void)state;
    struct profile profile = random_profile(1, 20, 4, 2);
    struct error error;
    assert_false(
        cube_write(scratch_path("failed.cubex"), &profile, (struct row_source){fetch_failing, &profile}, &error));
    assert_string_equal(error.message, "planted");
    assert_int_equal(access(scratch_path("failed.cubex"), F_OK), -1);
    profile_free(&profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(inclusive_rows_are_not_breadth_first),
        cmocka_unit_test(trees_of_any_shape_survive),
        cmocka_unit_test(real_files_survive),
        cmocka_unit_test(damage_is_reported_or_harmless),
        cmocka_unit_test(members_that_might_exceed_8_gib_get_pax_headers),
        cmocka_unit_test(a_failed_fetch_leaves_no_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
