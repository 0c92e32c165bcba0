/* A thread's trace: OTF2 chunks that it takes from the process's pool, and the file that they end up in. Only the
 * owning thread calls these, or whoever has stopped it. */
#pragma once

#include "format/otf2/encoder.h"

struct trace_buffer {
    uint8_t *next, *limit; /* there is room for an event while next <= limit */
    uint64_t last_time, event_count;

    struct chunk *first, *current;
    uint64_t events_before_chunk;
    uint32_t location;
    bool has_file, file_is_provisional; /* it has no rank or experiment directory to be named by yet */
    bool is_broken;                     /* a write has failed, and what follows is discarded */
    uint64_t flush_count, file_size;
    uint64_t stored_events, stored_end; /* in the file, up to the last whole chunk */
};

void trace_pool_start(uint64_t total_memory);

/* False when memory has run out. */
bool trace_open(struct trace_buffer *trace);

/* Begins a new chunk, unless the pool is empty. The next event must bring a timestamp, also after trace_flush. */
bool trace_extend(struct trace_buffer *trace);

/* Writes the chunks out and begins a new one. */
void trace_flush(struct trace_buffer *trace);

/* Discards what was recorded since `then` was copied from the buffer. False if some of it has been written out. */
bool trace_rewind(struct trace_buffer *trace, const struct trace_buffer *then);

/* Completes the file; `stored_events` says what it holds. */
void trace_close(struct trace_buffer *trace);
