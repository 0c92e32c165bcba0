#include "report/recovery/positions.h"

#include <math.h>

#include "base/containers.h"
#include "base/printable.h"

enum { MOST_RANGES = 12, MOST_AWAITED = 4 };

/* Texts, each with the ranks that it is true of. */
struct grouping {
    struct string_pool texts;
    uint32_t **ranks;
};

/* Frees the text. */
static void add_to_group(struct grouping *grouping, char *text, uint32_t rank)
{
    uint32_t id = string_pool_id(&grouping->texts, text);
    if (id == arrlenu(grouping->ranks))
        arrput(grouping->ranks, NULL);
    if (!grouping->ranks[id] || arrlast(grouping->ranks[id]) != rank)
        arrput(grouping->ranks[id], rank);
    free(text);
}

static void print_ranks(const uint32_t *ranks, FILE *stream)
{
    size_t count = arrlenu(ranks), first = 0;
    fputs(count == 1 ? "rank " : "ranks ", stream);
    for (int ranges = 0; first < count && ranges < MOST_RANGES; ranges++) {
        size_t last = first;
        while (last + 1 < count && ranks[last + 1] == ranks[last] + 1)
            last++;
        fprintf(stream, last > first ? "%s%u-%u" : "%s%u", first ? ", " : "", ranks[first], ranks[last]);
        first = last + 1;
    }
    if (first < count)
        fprintf(stream, " and %zu more", count - first);
}

/* Frees the grouping. */
static void print_groups(struct grouping *grouping, const char *title, size_t most_lines, FILE *stream)
{
    if (grouping->ranks)
        fprintf(stream, "\n%s\n", title);
    for (size_t id = 0; id < arrlenu(grouping->ranks); id++) {
        if (id < most_lines) {
            char *text = printable_copy(grouping->texts.entries[id].key);
            fputs("  ", stream);
            print_ranks(grouping->ranks[id], stream);
            fprintf(stream, "%s\n", text);
            free(text);
        }
        arrfree(grouping->ranks[id]);
    }
    if (arrlenu(grouping->ranks) > most_lines)
        fprintf(stream, "  and %zu more lines\n", arrlenu(grouping->ranks) - most_lines);
    arrfree(grouping->ranks);
    string_pool_free(&grouping->texts);
}

char *describe_coverage(const struct merged_pieces *merged)
{
    double shortest = INFINITY, longest = 0;
    uint32_t *missing = NULL;
    for_each (rank, merged->ranks) {
        if (has_piece(rank)) {
            shortest = fmin(shortest, seconds_covered(&rank->state.process));
            longest = fmax(longest, seconds_covered(&rank->state.process));
        } else {
            arrput(missing, (uint32_t)(rank - merged->ranks));
        }
    }
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    fprintf(stream, "%u of %zu ranks, from the start to %.3f s", merged->present_count, arrlenu(merged->ranks),
            shortest);
    if (longest - shortest >= 0.001)
        fprintf(stream, " on all and %.3f s on some", longest);
    if (missing) {
        fputs("; nothing of ", stream);
        print_ranks(missing, stream);
    }
    fclose(stream);
    arrfree(missing);
    return text;
}

static char *describe_thread(const struct thread_state *thread, bool has_siblings)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (has_siblings)
        fprintf(stream, ", thread %u", thread->index);
    fprintf(stream, ": %s", thread->position);
    for (size_t i = 0; i < arrlenu(thread->awaited) && i < MOST_AWAITED; i++) {
        struct awaited_message message = thread->awaited[i];
        fputs(i ? " and" : ", waiting for", stream);
        fprintf(stream, message.rank == NO_ID ? " some rank" : " rank %u", message.rank);
        if (message.tag >= 0)
            fprintf(stream, " (tag %d)", message.tag);
    }
    if (arrlenu(thread->awaited) > MOST_AWAITED)
        fprintf(stream, " and %zu more", arrlenu(thread->awaited) - MOST_AWAITED);
    fclose(stream);
    return text;
}

/* NO_ID unless a thread waits for one message only: of several, some may have arrived. */
static uint32_t awaited_rank(const struct merged_pieces *merged, uint32_t rank)
{
    for_each (thread, merged->ranks[rank].state.threads)
        if (arrlenu(thread->awaited) == 1 && thread->awaited[0].rank < arrlenu(merged->ranks))
            return thread->awaited[0].rank;
    return NO_ID;
}

static void print_cycle(const struct merged_pieces *merged, size_t most_steps, FILE *stream)
{
    size_t count = arrlenu(merged->ranks);
    uint32_t *reached_from = allocate(count, sizeof *reached_from), on_cycle = NO_ID;
    for (uint32_t start = 0; start < count && on_cycle == NO_ID; start++) {
        uint32_t rank = start;
        for (; rank != NO_ID && !reached_from[rank]; rank = awaited_rank(merged, rank))
            reached_from[rank] = start + 1;
        on_cycle = rank != NO_ID && reached_from[rank] == start + 1 ? rank : NO_ID;
    }
    free(reached_from);
    if (on_cycle == NO_ID)
        return;
    fprintf(stream,
            "\nThese ranks wait for each other, which is a deadlock if the run had stopped making progress:\n  %u",
            on_cycle);
    uint32_t rank = on_cycle;
    for (size_t step = 0; step == 0 || (rank != on_cycle && step < most_steps); step++)
        fprintf(stream, " -> %u", rank = awaited_rank(merged, rank));
    fputs(rank == on_cycle ? "\n" : " ...\n", stream);
}

void print_positions(const struct merged_pieces *merged, size_t most_lines, FILE *stream)
{
    struct grouping endings = {0}, positions = {0};
    for (uint32_t rank = 0; rank < arrlenu(merged->ranks); rank++) {
        const struct piece_state *state = &merged->ranks[rank].state;
        if (!has_piece(&merged->ranks[rank]))
            continue;
        if (*state->process.ending)
            add_to_group(&endings, format_text(": %s", state->process.ending), rank);
        for_each (thread, state->threads) {
            if (thread->trace_is_broken)
                add_to_group(&endings, copy_text(": its trace could not be written to the end"), rank);
            if (*thread->position)
                add_to_group(&positions, describe_thread(thread, arrlenu(state->threads) > 1), rank);
        }
    }
    print_groups(&endings, "Ended by (any others were still running at their last checkpoint):", most_lines, stream);
    print_groups(&positions, "Where each thread was:", most_lines, stream);
    print_cycle(merged, most_lines, stream);
}
