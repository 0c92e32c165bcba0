/* Ends a large job with the runtime's own code, on simulated processes: `test_scale [RANKS RANK_FUNCTIONS]`. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "base/containers.h"
#include "format/cube/reader.h"
#include "format/otf2/trace.h"
#include "format/piece/writer.h"
#include "simulation/job.h"
#include "support.h"
#include "transport/clock_sync.h"
#include "transport/run_files.h"

enum { RANKS_PER_HOST = 24, THREADS = 2, ROW_LENGTH = 100, COMMON_FUNCTIONS = 20, DENSE_METRICS = 4, MIB = 1 << 20 };

/* Each rank calls the common functions, and one of the others. */
static uint32_t rank_count = 2000, rank_functions = 1000;

static struct run_files files;
static uint32_t failures;
static struct clock_offset *offsets;
static bool is_round_robin;

static uint32_t host_count(void)
{
    return (rank_count + RANKS_PER_HOST - 1) / RANKS_PER_HOST;
}

static uint32_t host_of(uint32_t rank)
{
    return is_round_robin ? rank % host_count() : rank / RANKS_PER_HOST;
}

static uint64_t levels(uint32_t count)
{
    return (uint64_t)ceil(log2(count));
}

/* Returns the greatest of each cost. */
static struct costs run_job(const char *title, void (*process)(const struct transport *))
{
    struct costs *costs = simulate_job(rank_count, process), most = {0};
    assert_non_null(costs);
    for (const struct costs *own = costs; own < costs + rank_count; own++)
        most = (struct costs){MAX(most.steps, own->steps), MAX(most.nanoseconds, own->nanoseconds),
                              MAX(most.bytes_sent, own->bytes_sent), MAX(most.bytes_received, own->bytes_received),
                              MAX(most.peak_heap, own->peak_heap)};
    print_message("%s, %u ranks: %lu steps, %.4f s; at most %.2f MiB sent, %.2f MiB received and %.2f MiB of heap; "
                  "%ld KiB of heap in rank 1\n",
                  title, rank_count, most.steps, (double)most.nanoseconds / 1e9, (double)most.bytes_sent / MIB,
                  (double)most.bytes_received / MIB, (double)most.peak_heap / MIB, costs[1].peak_heap >> 10);
    /* Half of the ranks are leaves like this one. */
    assert_in_range(costs[1].peak_heap, 1, (128 << 10) + 32 * host_count());
    assert_int_equal(failures, 0);
    free(costs);
    return most;
}

/* The hosts were started at different times, and their counters run at 2 to 3 GHz. */
static uint64_t ticks_per_microsecond(uint32_t host)
{
    return 2000 + host * 37 % 1000;
}

static uint64_t origin_of(uint32_t host)
{
    return random_next(&(uint64_t){host}) >> 14;
}

static uint64_t read_host_clock(void)
{
    uint32_t host = host_of(simulated_rank());
    return origin_of(host) + network_time() * ticks_per_microsecond(host) / 1000;
}

static void compare_clocks(const struct transport *transport)
{
    uint32_t host = host_of(transport->rank);
    struct process_clock clock = {origin_of(host), ticks_per_microsecond(host) * 1000000, read_host_clock};
    offsets[transport->rank] = measure_clock_offset(transport, &clock);
}

static double microseconds_on(uint32_t host, uint64_t ticks)
{
    return (double)(int64_t)(ticks - origin_of(host)) / (double)ticks_per_microsecond(host);
}

static void check_offsets(void)
{
    double worst = 0;
    for (uint32_t rank = 0; rank < rank_count; rank++) {
        uint32_t host = host_of(rank);
        struct clock_offset own = offsets[rank];
        assert_memory_equal(&own, &offsets[is_round_robin ? host : host * RANKS_PER_HOST], sizeof own);
        worst =
            fmax(worst, fabs(microseconds_on(0, own.time + (uint64_t)own.offset) - microseconds_on(host, own.time)));
    }
    print_message("The worst offset is wrong by %.2f us\n", worst);
    assert_int_equal(offsets[0].offset, 0);
    /* Each level may be wrong by half the difference between the two ways. */
    assert_true(worst * 1000 <= (double)levels(host_count()) * LATENCY_NS / 2);
}

static void clocks_are_compared_in_logarithmic_depth(void **state)
{
    (void)state;
    offsets = allocate(rank_count, sizeof *offsets);
    for (int placement = 0; placement < 2; placement++) {
        is_round_robin = !placement;
        struct costs most = run_job(is_round_robin ? "Clocks, round robin" : "Clocks, in blocks", compare_clocks);
        assert_in_range(most.steps, 1, 8 * levels(rank_count) + 48 * levels(host_count()));
        check_offsets();
    }
    free(offsets);
}

static void put_system(struct byte_writer *piece, uint32_t rank)
{
    char host[32], name[32];
    snprintf(host, sizeof host, "node%05u", host_of(rank));
    snprintf(name, sizeof name, "MPI Rank %u", rank);
    piece_put_system_node(piece, &(struct system_node){"cluster", "machine", NO_ID});
    piece_put_system_node(piece, &(struct system_node){host, "node", 0});
    piece_put_process(piece, &(struct process){name, PROCESS_HOST, rank, 1});
    for (uint32_t thread = 0; thread < THREADS; thread++)
        piece_put_location(piece, &(struct location){"Thread", LOCATION_THREAD, 0, thread, pair_key(thread, rank)});
}

static uint32_t define_communicator(struct definitions *definitions, enum paradigm paradigm, struct member_run members,
                                    uint64_t serial)
{
    struct group group = {paradigm};
    arrput(group.runs, members);
    uint32_t id = intern_group(definitions, group);
    arrfree(group.runs);
    return intern_communicator(definitions, (struct communicator){"", id, NO_ID, serial ? 0 : NO_ID, serial});
}

/* The world as a grid, the rank's row and column in it, and its team of threads. */
static void put_communicators(struct byte_writer *piece, uint32_t rank)
{
    struct definitions definitions = {0};
    uint32_t row_count = rank_count / ROW_LENGTH, column = rank % ROW_LENGTH;
    struct shared_object grid = {"grid"};
    grid.communicator = define_communicator(&definitions, PARADIGM_MPI, (struct member_run){0, 1, rank_count}, 0);
    arrput(grid.shape, 2UL * row_count);
    arrput(grid.shape, 2UL * ROW_LENGTH);
    intern_object(&definitions, OBJECT_GRID, grid);
    arrfree(grid.shape);
    define_communicator(&definitions, PARADIGM_MPI, (struct member_run){rank - column, 1, ROW_LENGTH}, 1);
    define_communicator(&definitions, PARADIGM_MPI, (struct member_run){column, ROW_LENGTH, row_count}, 2);
    define_communicator(&definitions, PARADIGM_OPENMP, (struct member_run){rank, pair_key(1, 0), THREADS}, 0);
    piece_put_communication(piece, &definitions, 0);
    definitions_free(&definitions);
}

static uint64_t planted_visits(uint32_t rank, uint32_t thread, uint32_t function)
{
    bool is_called = function < COMMON_FUNCTIONS || function - COMMON_FUNCTIONS == rank % rank_functions;
    return is_called ? 1 + (uint64_t)rank * THREADS + thread + function : 0;
}

/* Function 0 calls the others, and only function 1 sends bytes. */
static void put_calls(struct byte_writer *piece, uint32_t rank)
{
    static const uint64_t volumes[VOLUME_COUNT] = {[MEASURED_BYTES_SENT - FIRST_VOLUME] = 8};
    for (uint32_t id = 0; id <= COMMON_FUNCTIONS; id++) {
        uint32_t function = id + (id < COMMON_FUNCTIONS ? 0 : rank % rank_functions);
        char name[32];
        snprintf(name, sizeof name, "%u", function);
        piece_put_region(piece, &(struct region){name, .paradigm = PARADIGM_COMPILER, .role = ROLE_FUNCTION});
        piece_put_path(piece, (struct call_path){id ? 0 : NO_ID, id}, NULL, 0);
        for (uint32_t thread = 0; thread < THREADS; thread++)
            piece_put_values(piece, thread, true,
                             &(struct raw_values){planted_visits(rank, thread, function), id ? 10 : 1000, 1, 2,
                                                  function == 1 ? volumes : NULL});
    }
}

/* On the heap, since a process may have fewer mappings than the job has ranks. */
static struct byte_writer make_piece(uint32_t rank)
{
    struct byte_writer piece = {0};
    piece_begin(&piece);
    piece_put_summary(&piece, &(struct run_summary){1000, 10, 2000});
    put_system(&piece, rank);
    put_communicators(&piece, rank);
    put_calls(&piece, rank);
    piece_end(&piece);
    struct byte_writer copy = {memcpy(allocate(piece.size, 1), piece.bytes, piece.size), piece.size};
    byte_writer_free(&piece);
    return copy;
}

static void finish(const struct transport *transport)
{
    struct byte_writer piece = make_piece(transport->rank);
    struct experiment experiment = {0};
    struct error error = {""};
    failures += !write_run_files(transport, &piece, &files, &experiment, &error);
    if (*error.message)
        print_error("rank %u: %s\n", transport->rank, error.message);
    experiment_free(&experiment);
    free(piece.bytes);
}

static void check_visits(const char *path)
{
    struct error error;
    struct cube *cube = cube_open(path, &error);
    assert_succeeds(cube, error);
    const struct profile *profile = cube_profile(cube);
    const struct definitions *definitions = &profile->definitions;
    assert_int_equal(arrlenu(definitions->system_nodes), 1 + host_count());
    assert_int_equal(arrlenu(definitions->locations), rank_count * THREADS);
    assert_int_equal(arrlenu(profile->tree.paths), COMMON_FUNCTIONS + rank_functions);
    struct row_source values = cube_values(cube);
    for (uint32_t id = 0; id < arrlenu(profile->tree.paths); id++) {
        uint32_t function = (uint32_t)strtoul(definitions->regions[profile->tree.paths[id].region].name, NULL, 10);
        union value *row = allocate(arrlenu(definitions->locations), sizeof *row);
        assert_succeeds(values.fetch(values.context, profile_find_metric(profile, "visits"), &id, 1, row, &error),
                        error);
        for_each (location, definitions->locations)
            assert_int_equal(
                row[location - definitions->locations].count,
                planted_visits(definitions->processes[location->process].rank, location->index_in_process, function));
        free(row);
    }
    cube_close(cube);
}

static void no_process_holds_all_values(void **state)
{
    (void)state;
    files = (struct run_files){scratch_path("."), "profile"};
    struct costs most = run_job("Profile", finish);
    uint64_t rows = DENSE_METRICS * (COMMON_FUNCTIONS + rank_functions) + 1;
    uint64_t value_bytes = rows * rank_count * THREADS * sizeof(union value);
    print_message("The values take %lu MiB\n", value_bytes / MIB);
    assert_in_range(most.peak_heap, 1, MIN(value_bytes / 3, 32 * MIB + 1024UL * rank_count));
    /* Rows of zeros do not travel. */
    assert_in_range(most.bytes_received, value_bytes / 2, value_bytes + 2 * MIB + 200UL * rank_count);
    /* A batch of values goes up the tree, after a request for it has gone down. */
    uint64_t batches = value_bytes / (8 * MIB) + 4 * DENSE_METRICS;
    assert_in_range(most.steps, 1, batches * 4 * levels(rank_count));
    check_visits(scratch_path("profile.cubex"));
}

static void check_trace_definitions(const char *directory)
{
    struct trace trace;
    struct error error;
    assert_succeeds(trace_open(&trace, directory, &error), error);
    const struct definitions *definitions = &trace.definitions;
    assert_int_equal(arrlenu(definitions->locations), rank_count * THREADS);
    assert_int_equal(arrlenu(definitions->communicators), 1 + rank_count / ROW_LENGTH + ROW_LENGTH + rank_count);
    uint8_t *memberships = allocate(arrlenu(definitions->locations), 1);
    for_each (communicator, definitions->communicators) {
        const struct group *group = &definitions->groups[communicator->group];
        for (size_t member = 0; member < arrlenu(group->members); member++)
            memberships[trace_member_location(&trace, group, member)]++;
    }
    for_each (location, definitions->locations)
        assert_int_equal(memberships[location - definitions->locations], location->index_in_process == 0 ? 4 : 1);
    free(memberships);
    trace_close(&trace);
}

static void definitions_are_merged_in_logarithmic_depth(void **state)
{
    (void)state;
    assert_int_equal(mkdir(scratch_path("traces"), 0700), 0);
    files = (struct run_files){scratch_path("."), .clock_offsets = (struct clock_offset[]){{10}, {2000}}};
    struct costs most = run_job("Definitions of a trace", finish);
    /* Up and down: the definitions and their ids, and three agreements on success. */
    assert_in_range(most.steps, 1, 4 * 4 * levels(rank_count));
    assert_in_range(most.bytes_received, 1, MIB + 200UL * rank_count);
    assert_in_range(most.peak_heap, 1, 8 * MIB + 1536UL * rank_count);
    check_trace_definitions(files.directory);
}

int main(int argc, char **argv)
{
    if (argc == 3) {
        rank_count = (uint32_t)strtoul(argv[1], NULL, 10) / ROW_LENGTH * ROW_LENGTH;
        rank_functions = (uint32_t)strtoul(argv[2], NULL, 10);
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(clocks_are_compared_in_logarithmic_depth),
                                       cmocka_unit_test(definitions_are_merged_in_logarithmic_depth),
                                       cmocka_unit_test(no_process_holds_all_values)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
