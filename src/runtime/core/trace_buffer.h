/* A thread's trace: OTF2 chunks that it takes from the process's pool, and the file that they end up in. Only the
 * owning thread calls these, or whoever has stopped it. */
#pragma once

#include "base/byte_stream.h"
#include "format/otf2/encoder.h"

struct trace_buffer {
    uint8_t *next, *limit; /* there is room for an event while next <= limit */
    uint64_t last_time, event_count;

    struct chunk *first, *current;
    uint64_t events_before_chunk;
    uint32_t location;
    bool file_is_provisional; /* it has no rank or experiment directory to be named by yet */
    bool is_broken;           /* a write has failed or the limit is met, and what follows is discarded */
    bool is_closed;
    uint64_t flush_count;
    uint64_t stored_chunks, stored_events, stored_time;
};

void trace_pool_start(uint64_t total_memory);

/* Once the process has filled that many bytes, each thread's trace breaks off at the end of its chunk. */
void trace_pool_limit(uint64_t bytes);

/* The part of that which it has filled. */
double trace_pool_fullness(void);

/* When the first trace broke off, or 0. */
uint64_t trace_pool_stop_time(void);

/* The bytes in full chunks that wait to be written. */
uint64_t trace_pool_backlog(void);

/* False when memory has run out. */
bool trace_open(struct trace_buffer *trace);

/* Begins a new chunk, unless the pool is empty. The next event must bring a timestamp, also after trace_flush. */
bool trace_extend(struct trace_buffer *trace);

/* Writes the chunks out and begins a new one. */
void trace_flush(struct trace_buffer *trace);

/* Discards what was recorded since `then` was copied from the buffer. False if some of it has been written out. */
bool trace_rewind(struct trace_buffer *trace, const struct trace_buffer *then);

/* For a checkpoint: writes out all chunks but the present one. */
void trace_store_full_chunks(struct trace_buffer *trace);

/* Puts a thread's state into a piece, with the chunks that are in memory. */
void trace_put_state(struct byte_writer *piece, struct trace_buffer *trace, uint32_t index);

/* Completes the file, after which `stored_events` says what it holds. If that fails, the trace is broken. */
void trace_close(struct trace_buffer *trace);

/* After trace_close: ends the file cleanly at `cut_time` or, if it is broken, after the last chunk that it could store.
 * Not for signal handlers. */
void trace_repair(struct trace_buffer *trace, uint64_t cut_time);
