/* What a piece on disk holds beyond definitions and values: how far its process had got. With it, the pieces of a run
 * that did not finish can be made into its results. */
#pragma once

#include "base/byte_stream.h"
#include "format/otf2/location_writer.h"

struct process_state {
    uint32_t rank, rank_count;
    bool has_profile, has_trace;
    const char *profile_name;
    const char *ending;                          /* how the process ended; empty if it was running */
    uint64_t ticks_per_second, begin_time, time; /* on its own clock */
    struct clock_offset clock_offset;
};

struct awaited_message {
    uint32_t rank; /* in the world; NO_ID for any or unknown */
    int32_t tag;   /* negative for any */
};

struct chunk_copy {
    const uint8_t *bytes;
    size_t size;
};

struct thread_state {
    uint32_t index;
    const char *position;            /* the innermost open regions; empty once the thread has ended or is idle */
    struct awaited_message *awaited; /* growable array */
    bool trace_is_closed, trace_is_broken;
    uint64_t stored_chunks;    /* whole chunks in the event file */
    struct chunk_copy *chunks; /* growable array: those that follow */
};

/* Texts and chunks point into the piece. */
struct piece_state {
    struct process_state process;
    struct thread_state *threads; /* growable array */
};

/* Async-signal-safe. The thread's position and arrays are not looked at: the three calls after it add to those. */
void piece_put_process_state(struct byte_writer *piece, const struct process_state *state);
void piece_put_thread_state(struct byte_writer *piece, const struct thread_state *state);
void piece_put_position(struct byte_writer *piece, const char *const *names, size_t count);
void piece_put_awaited(struct byte_writer *piece, struct awaited_message message);
void piece_put_chunk(struct byte_writer *piece, struct chunk_copy chunk);

/* For piece_merge: reads the record after one of these functions' tags. */
void take_state_record(struct byte_reader *in, uint64_t tag, struct piece_state *state);

void piece_state_free(struct piece_state *state);
