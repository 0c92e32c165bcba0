/* Random pieces, merged by threads that stand for processes, must give the profile that they add up to. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/files.h"
#include "format/cube/reader.h"
#include "format/piece/reader.h"
#include "format/piece/writer.h"
#include "support.h"
#include "transport/measured_profile.h"
#include "transport/merge.h"

enum { MOST_RANKS = 13, REGION_COUNT = 4, PATHS_PER_RANK = 40, MOST_THREADS = 3 };

/* A call path as a number, with one digit for each region on it. */
typedef uint64_t path_code;
enum { PATH_BASE = REGION_COUNT + 1, LONGEST_PATH_CODE = 1 << 20 };

static struct rank {
    struct transport transport;
    struct byte_writer piece;
    uint32_t threads;
    struct id_map visits; /* by thread and path code */
    uint32_t world_id;    /* in the files */
    bool succeeded;
} ranks[MOST_RANKS];

static int sockets[MOST_RANKS][MOST_RANKS];
static _Thread_local uint32_t own_rank;

static void send_bytes(uint32_t to, const void *bytes, size_t size)
{
    write_all(sockets[own_rank][to], &size, sizeof size);
    write_all(sockets[own_rank][to], bytes, size);
}

static void *receive_bytes(uint32_t from, size_t *size)
{
    recv(sockets[own_rank][from], size, sizeof *size, MSG_WAITALL);
    void *bytes = allocate(*size, 1);
    if (*size)
        recv(sockets[own_rank][from], bytes, *size, MSG_WAITALL);
    return bytes;
}

static void put_system(struct rank *rank, uint64_t *seed)
{
    uint32_t number = rank->transport.rank;
    piece_put_summary(&rank->piece, &(struct run_summary){1000, 10 + number, 20 + number});
    piece_put_system_node(&rank->piece, &(struct system_node){"machine", "machine", NO_ID});
    piece_put_system_node(&rank->piece, &(struct system_node){number % 2 ? "odd" : "even", "node", 0});
    piece_put_process(&rank->piece, &(struct process){"process", PROCESS_HOST, number, 1});
    for (uint32_t thread = 0; thread < rank->threads; thread++)
        piece_put_location(&rank->piece,
                           &(struct location){"thread", LOCATION_THREAD, 0, thread, pair_key(thread, number)});

    /* Each rank has a communicator of its own before the one that all share. */
    struct definitions definitions = {0};
    struct group own = {PARADIGM_MPI}, world = {PARADIGM_MPI};
    for (uint64_t left = 1 + random_below(seed, 9); left > 0; left--)
        arrput(own.members, random_below(seed, 3) ? left * 3 : random_next(seed));
    for (uint64_t member = 0; member < rank->transport.size; member++)
        arrput(world.members, member);
    intern_communicator(&definitions,
                        (struct communicator){"", intern_group(&definitions, own), NO_ID, NO_ID, number + 1});
    intern_communicator(&definitions, (struct communicator){"world", intern_group(&definitions, world), NO_ID, NO_ID});
    piece_put_communication(&rank->piece, &definitions, number);
    arrfree(own.members);
    arrfree(world.members);
    definitions_free(&definitions);
}

static void make_piece(struct rank *rank, uint64_t *seed)
{
    rank->threads = 1 + (uint32_t)random_below(seed, MOST_THREADS);
    piece_begin(&rank->piece);
    put_system(rank, seed);
    uint32_t first_region = (uint32_t)random_below(seed, REGION_COUNT);
    for (uint32_t i = 0; i < REGION_COUNT; i++)
        piece_put_region(&rank->piece,
                         &(struct region){(char[]){(char)('1' + (first_region + i) % REGION_COUNT), '\0'}});

    path_code codes[PATHS_PER_RANK];
    for (uint32_t path = 0; path < PATHS_PER_RANK; path++) {
        uint32_t parent = path ? (uint32_t)random_below(seed, path) : NO_ID,
                 region = (uint32_t)random_below(seed, REGION_COUNT);
        parent = parent != NO_ID && codes[parent] > LONGEST_PATH_CODE ? 0 : parent;
        codes[path] = (parent == NO_ID ? 0 : codes[parent]) * PATH_BASE + 1 + (first_region + region) % REGION_COUNT;
        piece_put_path(&rank->piece, (struct call_path){parent, region}, NULL, 0);
        uint32_t thread = (uint32_t)random_below(seed, rank->threads), visits = 1 + (uint32_t)random_below(seed, 1000);
        piece_put_values(&rank->piece, thread, true, &(struct raw_values){visits});
        uint64_t key = pair_key(thread, (uint32_t)codes[path]);
        uint32_t earlier = id_map_get(&rank->visits, key);
        id_map_put(&rank->visits, key, visits + (earlier == NO_ID ? 0 : earlier));
    }
    piece_end(&rank->piece);
}

static const char *profile_path;

static void *run_rank(void *context)
{
    struct rank *rank = context;
    own_rank = rank->transport.rank;
    struct experiment experiment = {0};
    struct id_mapping own_ids, global_ids = {0};
    struct error error;
    rank->succeeded =
        piece_merge(&experiment, rank->piece.bytes, rank->piece.size, &own_ids, &error) &&
        merge_experiments(&rank->transport, &experiment, &global_ids, &error) &&
        write_measured_profile(&rank->transport, profile_path, &experiment, rank->threads, &global_ids, &error);
    if (rank->succeeded) {
        id_mapping_chain(&own_ids, &global_ids);
        rank->world_id = own_ids.ids[ID_COMMUNICATOR][1];
    }
    id_mapping_free(&own_ids);
    id_mapping_free(&global_ids);
    experiment_free(&experiment);
    return NULL;
}

static void check_profile(uint32_t size)
{
    struct error error;
    struct cube *cube = cube_open(profile_path, &error);
    assert_succeeds(cube, error);
    const struct profile *profile = cube_profile(cube);
    const struct definitions *definitions = &profile->definitions;
    struct row_source values = cube_values(cube);
    path_code codes[MOST_RANKS * PATHS_PER_RANK];
    size_t unseen = 0;
    for (uint32_t number = 0; number < size; number++)
        unseen += ranks[number].visits.count;

    for (uint32_t path = 0; path < arrlenu(profile->tree.paths); path++) {
        struct call_path step = profile->tree.paths[path];
        codes[path] =
            (step.parent == NO_ID ? 0 : codes[step.parent]) * PATH_BASE + *definitions->regions[step.region].name - '0';
        union value row[MOST_RANKS * MOST_THREADS] = {0};
        assert_succeeds(values.fetch(values.context, profile_find_metric(profile, "visits"), &path, 1, row, &error),
                        error);
        for_each (location, definitions->locations) {
            const struct rank *rank = &ranks[definitions->processes[location->process].rank];
            uint32_t expected = id_map_get(&rank->visits, pair_key(location->index_in_process, (uint32_t)codes[path]));
            assert_int_equal(row[location - definitions->locations].count, expected == NO_ID ? 0 : expected);
            unseen -= expected != NO_ID;
        }
    }
    assert_int_equal(unseen, 0);
    cube_close(cube);
}

static void merged_profile_is_the_sum_of_its_pieces(void **state)
{
    (void)state;
    profile_path = scratch_path("merged.cubex");
    for (uint32_t a = 0; a < MOST_RANKS; a++) {
        for (uint32_t b = 0; b < a; b++) {
            int ends[2];
            assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
            sockets[a][b] = ends[0];
            sockets[b][a] = ends[1];
        }
    }
    uint64_t seed = 7;
    for (uint32_t size = 1; size <= MOST_RANKS; size++) {
        pthread_t threads[MOST_RANKS];
        for (uint32_t number = 0; number < size; number++) {
            ranks[number] = (struct rank){{number, size, send_bytes, receive_bytes}};
            make_piece(&ranks[number], &seed);
            pthread_create(&threads[number], NULL, run_rank, &ranks[number]);
        }
        for (uint32_t number = 0; number < size; number++) {
            pthread_join(threads[number], NULL);
            assert_true(ranks[number].succeeded);
            assert_int_equal(ranks[number].world_id, ranks[0].world_id);
        }
        check_profile(size);
        for (uint32_t number = 0; number < size; number++) {
            byte_writer_free(&ranks[number].piece);
            id_map_free(&ranks[number].visits);
        }
    }
}

static bool can_merge(const uint8_t *bytes, size_t size)
{
    struct experiment experiment = {0};
    struct id_mapping mapping;
    struct error error;
    bool merged = piece_merge(&experiment, bytes, size, &mapping, &error);
    id_mapping_free(&mapping);
    experiment_free(&experiment);
    return merged;
}

static void cut_and_damaged_pieces_are_refused(void **state)
{
    (void)state;
    uint64_t seed = 11;
    struct rank rank = {{2, 5}};
    make_piece(&rank, &seed);
    for (size_t size = 0; size <= rank.piece.size; size++)
        assert_int_equal(can_merge(rank.piece.bytes, size), size == rank.piece.size);
    for (int round = 0; round < 5000; round++) {
        uint8_t *byte = &rank.piece.bytes[random_below(&seed, rank.piece.size)], original = *byte;
        *byte = (uint8_t)random_next(&seed);
        assert_int_equal(can_merge(rank.piece.bytes, rank.piece.size), *byte == original);
        *byte = original;
    }
    byte_writer_free(&rank.piece);
    id_map_free(&rank.visits);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(merged_profile_is_the_sum_of_its_pieces),
                                       cmocka_unit_test(cut_and_damaged_pieces_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
