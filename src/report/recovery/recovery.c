#include "report/recovery/recovery.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/text_list.h"
#include "format/dropped_filter.h"
#include "format/otf2/archive_writer.h"
#include "format/piece/folder.h"
#include "format/piece/repair.h"
#include "report/recovery/positions.h"
#include "transport/measured_profile.h"
#include "transport/merge.h"

enum { LINES_ON_SCREEN = 12, POLLS_FOR_LAST_RANK = 200, POLL_MICROSECONDS = 20000, LONGEST_HEADLINE = 1024 };

/* There is no second measurement of the offset, but each process has timed its own clock. */
static void estimate_offsets(const struct process_state *state, const struct process_state *reference,
                             struct clock_offset offsets[2])
{
    offsets[0] = state->clock_offset;
    offsets[1] =
        (struct clock_offset){state->time > offsets[0].time ? state->time : offsets[0].time + 1, offsets[0].offset};
    double drift = (double)reference->ticks_per_second / (double)state->ticks_per_second - 1;
    if (offsets[0].offset != reference->clock_offset.offset)
        offsets[1].offset = (int64_t)((uint64_t)offsets[1].offset +
                                      (uint64_t)llrint(drift * (double)(offsets[1].time - offsets[0].time)));
}

static bool recover_rank_trace(const char *directory, struct merged_pieces *merged, struct rank_piece *rank,
                               const struct id_mapping *file_ids, struct error *error)
{
    struct run_summary *summary = &merged->experiment.summary;
    struct location *locations = merged->experiment.profile.definitions.locations + rank->first_location;
    struct clock_offset offsets[2];
    estimate_offsets(has_piece(rank) ? &rank->state.process : merged->first, merged->first, offsets);
    uint64_t cut_time = summary->trace_end ? remove_clock_offsets(offsets, summary->trace_end) : NO_CUT;
    bool recovered = true;
    for (uint32_t i = 0; i < rank->location_count && recovered; i++) {
        char *path = format_text("%s/" TRACE_NAME "/%" PRIu64 ".evt", directory, locations[i].trace_id);
        /* Without its piece, a file's events mean nothing; they are kept in case the piece turns up. */
        char *aside = format_text("%s.without-piece", path);
        if (!has_piece(rank) && access(aside, F_OK) != 0)
            rename(path, aside);
        struct repaired_events repaired;
        const struct thread_state *thread = has_piece(rank) ? &rank->state.threads[i] : &(struct thread_state){0};
        recovered = repair_event_file(path, thread, rank->state.process.time, cut_time, &repaired, error);
        if (repaired.has_lost_events)
            print_diagnostic("%s is shorter than its piece says; the trace of that thread ends earlier", path);
        locations[i].event_count = repaired.count;
        if (repaired.count && apply_clock_offsets(offsets, repaired.last_time) > summary->last_time)
            summary->last_time = apply_clock_offsets(offsets, repaired.last_time);
        free(aside);
        free(path);
    }
    id_mapping_chain(&rank->ids, file_ids);
    return recovered &&
           write_location_definitions(directory, locations, rank->location_count, &rank->ids, offsets, error);
}

static bool recover_results(const char *directory, struct merged_pieces *merged, struct error *error)
{
    struct experiment *experiment = &merged->experiment;
    struct id_mapping file_ids;
    experiment->summary.has_gaps = true;
    bool recovered = merge_experiments(&SINGLE_PROCESS, experiment, &file_ids, error) &&
                     write_dropped_filter(directory, &experiment->profile.definitions, error);
    if (recovered && merged->first->has_profile) {
        char *path = format_text("%s/%s.cubex", directory, merged->first->profile_name);
        recovered = write_measured_profile(&SINGLE_PROCESS, path, experiment,
                                           arrlenu(experiment->profile.definitions.locations), &file_ids, error);
        free(path);
    }
    if (merged->first->has_trace) {
        for_each (rank, merged->ranks)
            recovered = recovered && recover_rank_trace(directory, merged, rank, &file_ids, error);
        recovered = recovered && archive_write(directory, experiment, error);
    }
    id_mapping_free(&file_ids);
    return recovered;
}

static void print_account(const struct merged_pieces *merged, size_t most_lines, FILE *stream)
{
    fprintf(stream, "The run did not finish. Its results are partial: %s.\n", merged->experiment.partial_note);
    print_positions(merged, most_lines, stream);
}

static bool write_account(const char *directory, const struct merged_pieces *merged, struct error *error)
{
    char *path = format_text("%s/" PARTIAL_FILE, directory);
    struct output_file file;
    bool written = output_open(&file, path, error);
    if (written) {
        print_account(merged, SIZE_MAX, file.stream);
        written = output_commit(&file, error);
    }
    free(path);
    return written;
}

/* A launcher that is killed leaves its processes behind for a second or two. */
static bool await_end(const char *directory, struct error *error)
{
    for (int polls = 0; polls < POLLS_FOR_LAST_RANK && experiment_is_in_use(directory); polls++)
        usleep(POLL_MICROSECONDS);
    return !experiment_is_in_use(directory) ||
           failure(error, "the job in %s is still running; `partitur top` shows how it is doing", directory);
}

bool recover_experiment(const char *directory, FILE *stream, struct error *error)
{
    if (access(directory, R_OK) != 0)
        return failure(error, "cannot read %s: %s", directory, strerror(errno));
    if (!await_end(directory, error))
        return false;
    char *reserve = format_text("%s/" RESERVE_FILE, directory);
    unlink(reserve);
    free(reserve);

    struct merged_pieces merged;
    bool recovered = merge_piece_files(directory, &merged, error);
    if (recovered) {
        char *coverage = describe_coverage(&merged);
        merged.experiment.partial_note = coverage;
        recovered = recover_results(directory, &merged, error) && write_account(directory, &merged, error);
        if (recovered)
            print_account(&merged, LINES_ON_SCREEN, stream);
        if (recovered && merged.damaged_count == 0)
            remove_piece_folder(directory);
        free(coverage);
    }
    merged_pieces_free(&merged);
    return recovered;
}

static bool has_pieces(const char *directory)
{
    char **paths = list_pieces(directory);
    bool has_any = paths;
    free_texts(paths);
    return has_any;
}

bool recover_if_needed(const char *path, struct error *error)
{
    struct stat status;
    char *directory = stat(path, &status) == 0 && S_ISDIR(status.st_mode) ? copy_text(path) : directory_name(path);
    char *account = format_text("%s/" PARTIAL_FILE, directory), headline[LONGEST_HEADLINE];
    FILE *earlier = fopen(account, "re");
    bool is_ready = true;
    if (earlier && fgets(headline, sizeof headline, earlier))
        print_diagnostic("%.*s See %s.", (int)strcspn(headline, "\n\033"), headline, account);
    else
        is_ready =
            await_end(directory, error) && (!has_pieces(directory) || recover_experiment(directory, stderr, error));
    if (earlier)
        fclose(earlier);
    free(account);
    free(directory);
    return is_ready;
}
