#include "report/recovery/pieces.h"

#include "base/containers.h"
#include "base/text_list.h"
#include "format/piece/folder.h"
#include "format/piece/reader.h"
#include "model/accelerators.h"

/* So that one small piece cannot make us build a huge run. */
enum { MOST_RANKS_PER_PIECE = 1 << 16, MEMBERS_PER_PIECE = 1 << 20, MEMBERS_PER_BYTE = 16 };

static uint64_t most_members(const struct mapped_file *file, size_t piece_count)
{
    return (uint64_t)MEMBERS_PER_PIECE * piece_count + (uint64_t)MEMBERS_PER_BYTE * file->size;
}

static bool has_own_locations(const struct experiment *experiment, const struct piece_state *state)
{
    const struct definitions *definitions = &experiment->profile.definitions;
    bool fits = count_hosts(definitions) == 1 && state->process.rank_count > 0 && arrlenu(state->threads) > 0 &&
                definitions->processes[0].rank == state->process.rank &&
                arrlenu(definitions->locations) == arrlenu(state->threads) &&
                (!state->process.has_profile || arrlenu(experiment->profile.tree.paths) > 0);
    for (uint32_t i = 0; fits && i < arrlenu(state->threads); i++)
        fits = state->threads[i].index == i && definitions->locations[i].index_in_process == i &&
               definitions->locations[i].trace_id == pair_key(i, state->process.rank);
    return fits;
}

/* A failed merge leaves half a piece behind, so each is tried on its own first. */
static bool check_piece(const struct mapped_file *file, size_t piece_count, struct process_state *state,
                        struct error *error)
{
    struct experiment experiment = {0};
    struct id_mapping ids;
    struct piece_state whole;
    bool is_sound = piece_merge_with_state(&experiment, file->bytes, file->size, most_members(file, piece_count), &ids,
                                           &whole, error) &&
                    (has_own_locations(&experiment, &whole) || failure(error, "the piece contradicts itself"));
    *state = whole.process;
    piece_state_free(&whole);
    id_mapping_free(&ids);
    experiment_free(&experiment);
    return is_sound;
}

static bool adopt_piece(struct merged_pieces *merged, const char *path, size_t piece_count, struct error *error)
{
    struct mapped_file file;
    struct process_state state;
    if (!map_file(path, &file, error))
        return false;
    bool fits = check_piece(&file, piece_count, &state, error);
    if (fits && !merged->ranks && state.rank_count / MOST_RANKS_PER_PIECE > piece_count)
        fits = failure(error, "it is one of too few pieces for a run of %u ranks", state.rank_count);
    while (fits && !merged->present_count && arrlenu(merged->ranks) < state.rank_count)
        arrput(merged->ranks, (struct rank_piece){0});
    if (fits && (!merged->ranks || state.rank_count != arrlenu(merged->ranks) || has_piece(&merged->ranks[state.rank])))
        fits = failure(error, "the piece belongs to another run");
    if (!fits) {
        unmap_file(&file);
        return failure_in(error, "%s", path);
    }
    merged->ranks[state.rank].file = file;
    merged->present_count++;
    return true;
}

static void add_missing_rank(struct definitions *definitions, uint32_t rank)
{
    char *name = format_text("MPI Rank %u (missing)", rank);
    uint32_t machine = definitions->system_nodes
                           ? 0
                           : intern_system_node(definitions, (struct system_node){"Linux", "machine", NO_ID});
    uint32_t node = intern_system_node(definitions, (struct system_node){"unknown", "node", machine});
    uint32_t process = add_process(definitions, (struct process){name, PROCESS_HOST, rank, node});
    add_location(definitions, (struct location){"Master thread", LOCATION_THREAD, process, .trace_id = rank});
    free(name);
}

bool merge_piece_files(const char *directory, struct merged_pieces *merged, struct error *error)
{
    *merged = (struct merged_pieces){0};
    char **paths = list_pieces(directory);
    size_t piece_count = arrlenu(paths);
    for_each (path, paths) {
        if (!adopt_piece(merged, *path, piece_count, error)) {
            print_diagnostic("%s", error->message);
            merged->damaged_count++;
        }
    }
    free_texts(paths);

    struct definitions *definitions = &merged->experiment.profile.definitions;
    for_each (rank, merged->ranks) {
        rank->first_location = (uint32_t)arrlenu(definitions->locations);
        if (!has_piece(rank))
            add_missing_rank(definitions, (uint32_t)(rank - merged->ranks));
        else if (!piece_merge_with_state(&merged->experiment, rank->file.bytes, rank->file.size,
                                         most_members(&rank->file, piece_count), &rank->ids, &rank->state, error))
            return false;
        else if (!merged->first)
            merged->first = &rank->state.process;
        rank->location_count = (uint32_t)arrlenu(definitions->locations) - rank->first_location;
    }
    return merged->first ||
           failure(error, "%s holds no %spiece of a measurement", directory, piece_count ? "usable " : "");
}

void merged_pieces_free(struct merged_pieces *merged)
{
    for_each (rank, merged->ranks) {
        piece_state_free(&rank->state);
        id_mapping_free(&rank->ids);
        unmap_file(&rank->file);
    }
    arrfree(merged->ranks);
    experiment_free(&merged->experiment);
}

double seconds_covered(const struct process_state *state)
{
    return (double)(state->time - state->begin_time) / (double)state->ticks_per_second;
}
