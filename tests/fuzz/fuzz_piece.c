/* The pieces of a run, one in each part, and all that `partitur top` and `partitur recover` do with them. */
#include <sys/stat.h>

#include "base/containers.h"
#include "format/piece/folder.h"
#include "format/piece/writer.h"
#include "report/recovery/live_view.h"
#include "report/recovery/recovery.h"
#include "support.h"

enum { MOST_PIECES = 3, SHOWN_PATHS = 20, MOST_RECOVERED_RANKS = 64, MOST_RECOVERED_MEMBERS = 4096 };

/* With a right checksum, or no change would get past it. */
static void put_piece(int rank, struct mapped_file contents)
{
    struct byte_writer piece = {0};
    put_bytes(&piece, contents.bytes, contents.size);
    piece_end(&piece);
    char *path = format_text(PIECE_FOLDER "/%d" PIECE_SUFFIX, rank);
    put_file(path, (struct mapped_file){piece.bytes, piece.size});
    free(path);
    byte_writer_free(&piece);
}

/* A large run rightly takes long to write. */
static bool is_small(const struct merged_pieces *merged)
{
    size_t members = 0;
    for_each (group, merged->experiment.profile.definitions.groups)
        members += arrlenu(group->members);
    return arrlenu(merged->ranks) <= MOST_RECOVERED_RANKS && members <= MOST_RECOVERED_MEMBERS;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct mapped_file rest = {bytes, size};
    enter_empty_folder();
    REQUIRE(mkdir(PIECE_FOLDER, 0700) == 0 && mkdir("traces", 0700) == 0);
    for (int rank = 0; rank < MOST_PIECES && rest.size; rank++)
        put_piece(rank, take_part(&rest));
    struct merged_pieces merged;
    struct error error;
    bool is_usable = merge_piece_files(".", &merged, &error);
    if (is_usable)
        print_live_view(&merged, SHOWN_PATHS, discarding_stream());
    bool is_worth_recovering = is_usable && is_small(&merged);
    merged_pieces_free(&merged);
    if (is_worth_recovering)
        recover_experiment(".", discarding_stream(), &error);
    return 0;
}
