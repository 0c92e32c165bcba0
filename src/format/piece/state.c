#include "format/piece/state.h"

#include <string.h>

#include "base/containers.h"
#include "format/otf2/archive_writer.h"
#include "format/piece/records.h"

enum { MOST_RANKS = 1 << 24 };

void piece_put_process_state(struct byte_writer *piece, const struct process_state *state)
{
    PUT_NUMBERS(piece, PIECE_PROCESS_STATE, state->rank, state->rank_count, state->has_profile, state->has_trace,
                state->ticks_per_second, state->begin_time, state->time, state->clock_offset.time,
                (uint64_t)state->clock_offset.offset);
    put_text(piece, state->profile_name);
    put_text(piece, state->ending);
}

void piece_put_thread_state(struct byte_writer *piece, const struct thread_state *state)
{
    PUT_NUMBERS(piece, PIECE_THREAD_STATE, state->index, state->trace_is_closed, state->trace_is_broken,
                state->stored_chunks);
}

void piece_put_position(struct byte_writer *piece, const char *const *names, size_t count)
{
    put_number(piece, PIECE_POSITION);
    for (size_t i = 0; i < count; i++) {
        put_bytes(piece, " > ", i ? strlen(" > ") : 0);
        put_bytes(piece, names[i], strlen(names[i]));
    }
    put_text(piece, "");
}

void piece_put_awaited(struct byte_writer *piece, struct awaited_message message)
{
    PUT_NUMBERS(piece, PIECE_AWAITED, message.rank, (uint32_t)message.tag);
}

void piece_put_chunk(struct byte_writer *piece, struct chunk_copy chunk)
{
    PUT_NUMBERS(piece, PIECE_CHUNK, chunk.size);
    put_bytes(piece, chunk.bytes, chunk.size);
}

static void take_process_state(struct byte_reader *in, struct process_state *state)
{
    state->rank = (uint32_t)take_number(in);
    state->rank_count = (uint32_t)take_number(in);
    state->has_profile = take_number(in);
    state->has_trace = take_number(in);
    state->ticks_per_second = take_number(in);
    state->begin_time = take_number(in);
    state->time = take_number(in);
    state->clock_offset.time = take_number(in);
    state->clock_offset.offset = (int64_t)take_number(in);
    state->profile_name = take_text(in);
    state->ending = take_text(in);
    if (state->rank >= state->rank_count || state->rank_count > MOST_RANKS || !state->ticks_per_second ||
        state->time < state->begin_time || strchr(state->profile_name, '/'))
        reject_bytes(in);
}

void take_state_record(struct byte_reader *in, uint64_t tag, struct piece_state *state)
{
    if (tag == PIECE_PROCESS_STATE) {
        take_process_state(in, &state->process);
    } else if (tag == PIECE_THREAD_STATE) {
        struct thread_state thread = {(uint32_t)take_number(in), ""};
        thread.trace_is_closed = take_number(in);
        thread.trace_is_broken = take_number(in);
        thread.stored_chunks = take_number(in);
        arrput(state->threads, thread);
    } else if (tag == PIECE_POSITION && state->threads) {
        arrlast(state->threads).position = take_text(in);
    } else if (tag == PIECE_AWAITED && state->threads) {
        struct awaited_message message = {(uint32_t)take_number(in)};
        message.tag = (int32_t)take_number(in);
        arrput(arrlast(state->threads).awaited, message);
    } else if (tag == PIECE_CHUNK && state->threads) {
        size_t size = take_number(in);
        if (size > EVENT_CHUNK_SIZE)
            reject_bytes(in);
        struct chunk_copy chunk = {take_bytes(in, size), size};
        arrput(arrlast(state->threads).chunks, chunk);
    } else {
        reject_bytes(in);
    }
}

void piece_state_free(struct piece_state *state)
{
    for_each (thread, state->threads) {
        arrfree(thread->awaited);
        arrfree(thread->chunks);
    }
    arrfree(state->threads);
}
