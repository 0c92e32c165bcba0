#include "runtime/core/trace_buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/files.h"
#include "base/pages.h"
#include "format/otf2/archive_writer.h"
#include "format/piece/repair.h"
#include "runtime/core/clock.h"
#include "runtime/core/process.h"
#include "runtime/core/shelter.h"
#include "runtime/core/spin_lock.h"

enum { HUGE_PAGE_SIZE = 2 << 20, END_OF_FILE_SIZE = 2 };

struct chunk {
    _Alignas(64) uint8_t bytes[EVENT_CHUNK_SIZE];
    struct chunk *next;
    size_t size;
    uint64_t last_event, last_time;
};

static struct {
    struct spin_lock lock;
    struct chunk *untouched, *end, *free;
    size_t in_use, capacity, thread_count;
    _Atomic uint64_t filled_bytes, most_bytes, stop_time;
} pool = {.most_bytes = UINT64_MAX};

void trace_pool_start(uint64_t total_memory)
{
    /* More than the kernel will promise is as good as all that it will. */
    pool.capacity = total_memory / sizeof(struct chunk);
    while (pool.capacity && !(pool.untouched = pages_allocate(pool.capacity * sizeof(struct chunk))))
        pool.capacity /= 2;
    pool.end = pool.capacity ? pool.untouched + pool.capacity : NULL;

    /* Small pages at first keep a short run small; huge ones spare a long run most of its faults. */
    if (pool.capacity * sizeof(struct chunk) > HUGE_PAGE_SIZE)
        madvise((char *)pool.untouched + HUGE_PAGE_SIZE / 4, pool.capacity * sizeof(struct chunk) - HUGE_PAGE_SIZE / 4,
                MADV_HUGEPAGE);
}

void trace_pool_limit(uint64_t bytes)
{
    pool.most_bytes = bytes;
}

double trace_pool_fullness(void)
{
    return (double)pool.filled_bytes / ((double)pool.most_bytes + 1);
}

uint64_t trace_pool_stop_time(void)
{
    return pool.stop_time;
}

uint64_t trace_pool_backlog(void)
{
    spin_lock(&pool.lock);
    uint64_t full_chunks = pool.in_use - pool.thread_count;
    spin_unlock(&pool.lock);
    return full_chunks * EVENT_CHUNK_SIZE;
}

/* Every thread gets its first chunk, even beyond the pool's capacity. */
static struct chunk *take_chunk(bool is_first)
{
    struct chunk *chunk = NULL;
    spin_lock(&pool.lock);
    if (is_first || pool.in_use < pool.capacity) {
        chunk = pool.free;
        if (chunk)
            pool.free = chunk->next;
        else
            chunk = pool.untouched != pool.end ? pool.untouched++ : pages_allocate(sizeof *chunk);
        pool.in_use += chunk != NULL;
        pool.thread_count += chunk && is_first;
    }
    spin_unlock(&pool.lock);
    return chunk;
}

static void return_chunks(struct chunk *first)
{
    spin_lock(&pool.lock);
    for (struct chunk *next; first; first = next) {
        next = first->next;
        first->next = pool.free;
        pool.free = first;
        pool.in_use--;
    }
    spin_unlock(&pool.lock);
}

static void begin_chunk(struct trace_buffer *trace, struct chunk *chunk)
{
    chunk->next = NULL;
    trace->current = chunk;
    trace->events_before_chunk = trace->event_count;
    trace->next = chunk->bytes + CHUNK_HEADER_SIZE;
    trace->limit = chunk->bytes + EVENT_CHUNK_SIZE - MAX_EVENT_SIZE - END_OF_FILE_SIZE;
}

static void end_chunk(struct trace_buffer *trace, bool pad)
{
    struct chunk *chunk = trace->current;
    encode_chunk_header(chunk->bytes, trace->events_before_chunk + 1, trace->event_count);
    chunk->size = (size_t)(trace->next - chunk->bytes);
    chunk->last_event = trace->event_count;
    chunk->last_time = trace->last_time;
    if (pad)
        memset(trace->next, RECORD_END_OF_CHUNK, EVENT_CHUNK_SIZE - chunk->size);
}

bool trace_open(struct trace_buffer *trace)
{
    *trace = (struct trace_buffer){.first = take_chunk(true)};
    if (trace->first)
        begin_chunk(trace, trace->first);
    return trace->first != NULL;
}

static void stop_at_limit(struct trace_buffer *trace)
{
    trace_flush(trace);
    trace->is_broken = true;
    uint64_t earliest = pool.stop_time;
    while ((!earliest || trace->last_time < earliest) &&
           !atomic_compare_exchange_weak(&pool.stop_time, &earliest, trace->last_time))
        continue;
}

bool trace_extend(struct trace_buffer *trace)
{
    /* The hooks cannot stop tracing, so a broken trace goes round in one chunk. */
    if (trace->is_broken && trace->first == trace->current) {
        trace->flush_count++;
        begin_chunk(trace, trace->first);
        return true;
    }
    if (atomic_fetch_add(&pool.filled_bytes, EVENT_CHUNK_SIZE) + EVENT_CHUNK_SIZE >= pool.most_bytes) {
        stop_at_limit(trace);
        return true;
    }
    struct chunk *chunk = take_chunk(false);
    if (!chunk)
        return false;
    end_chunk(trace, true);
    trace->current->next = chunk;
    begin_chunk(trace, chunk);
    return true;
}

static char *final_path(char path[PATH_MAX], const struct trace_buffer *trace)
{
    snprintf(path, PATH_MAX, "%s/" TRACE_NAME "/%" PRIu64 ".evt", process.directory, trace_id(trace->location));
    return path;
}

/* The file is open only while we write, so that the program cannot close it or run out of descriptors because of it. */
static int open_file(struct trace_buffer *trace)
{
    char provisional[PATH_MAX], final[PATH_MAX];
    bool has_directory = process.directory;
    snprintf(provisional, sizeof provisional, "%s%u.evt", process.provisional_prefix, trace->location);
    if (has_directory && trace->file_is_provisional && rename(provisional, final_path(final, trace)) != 0)
        return -1;
    trace->file_is_provisional = !has_directory;
    return open(has_directory ? final_path(final, trace) : provisional, O_WRONLY | O_CLOEXEC | O_CREAT, 0666);
}

/* Leaves room below the limit on a file's size for the events that end a broken trace. */
static bool write_chunk(int file, const struct chunk *chunk, uint64_t index, bool is_last)
{
    errno = EFBIG;
    return (index + 2) * EVENT_CHUNK_SIZE <= file_size_limit() &&
           lseek(file, (off_t)(index * EVENT_CHUNK_SIZE), SEEK_SET) >= 0 &&
           write_all(file, chunk->bytes, is_last ? chunk->size : EVENT_CHUNK_SIZE);
}

static void give_up(struct trace_buffer *trace)
{
    int cause = errno;
    uint64_t ticks = trace->stored_time > process.begin_time ? trace->stored_time - process.begin_time : 0;
    uint64_t milliseconds = ticks / (clock_ticks_per_second() / 1000);
    print_diagnostic("rank %u: cannot write the trace of thread %u: %s. It stops at %" PRIu64 ".%03" PRIu64
                     " s; the program and its profile go on. Free some space, or filter.",
                     process.transport.rank, trace->location, strerrordesc_np(cause), milliseconds / 1000,
                     milliseconds % 1000);
    trace->is_broken = true;
    process.has_gaps = true;
}

static void write_chunks(struct trace_buffer *trace, const struct chunk *end, bool ends_file)
{
    if (trace->is_broken)
        return;
    int file = open_file(trace);
    bool is_written = file >= 0;
    for (const struct chunk *chunk = trace->first; chunk != end && is_written; chunk = chunk->next) {
        is_written = write_chunk(file, chunk, trace->stored_chunks, ends_file && !chunk->next);
        if (is_written) {
            trace->stored_chunks++;
            trace->stored_events = chunk->last_event;
            trace->stored_time = chunk->last_time;
        }
    }
    if (!is_written)
        give_up(trace);
    if (file >= 0 && close(file) != 0 && is_written)
        give_up(trace);
}

void trace_store_full_chunks(struct trace_buffer *trace)
{
    if (trace->is_closed || (trace->first == trace->current && !trace->file_is_provisional))
        return;
    write_chunks(trace, trace->current, false);
    if (trace->first == trace->current)
        return;
    struct chunk *full = trace->first, *last_full = full;
    while (last_full->next != trace->current)
        last_full = last_full->next;
    last_full->next = NULL;
    trace->first = trace->current;
    return_chunks(full);
}

void trace_flush(struct trace_buffer *trace)
{
    struct shelter shelter;
    shelter_enter(&shelter);
    end_chunk(trace, true);
    write_chunks(trace, NULL, false);
    trace->flush_count++;
    return_chunks(trace->first->next);
    begin_chunk(trace, trace->first);
    shelter_leave(&shelter);
}

bool trace_rewind(struct trace_buffer *trace, const struct trace_buffer *then)
{
    if (trace->flush_count != then->flush_count)
        return false;
    return_chunks(then->current->next);
    then->current->next = NULL;
    *trace = *then;
    return true;
}

void trace_put_state(struct byte_writer *piece, struct trace_buffer *trace, uint32_t index)
{
    piece_put_thread_state(piece, &(struct thread_state){index, .trace_is_closed = trace->is_closed,
                                                         .trace_is_broken = trace->is_broken,
                                                         .stored_chunks = trace->stored_chunks});
    if (!trace->current || trace->is_closed || trace->is_broken)
        return;
    end_chunk(trace, false);
    for (const struct chunk *chunk = trace->first; chunk; chunk = chunk->next)
        if (chunk->size > CHUNK_HEADER_SIZE)
            piece_put_chunk(piece, (struct chunk_copy){chunk->bytes, chunk->size});
}

void trace_close(struct trace_buffer *trace)
{
    trace->next = encode_end_of_file(trace->next);
    end_chunk(trace, false);
    write_chunks(trace, NULL, true);
    trace->is_closed = !trace->is_broken;
}

void trace_repair(struct trace_buffer *trace, uint64_t cut_time)
{
    char path[PATH_MAX];
    struct repaired_events repaired;
    struct error error;
    struct thread_state state = {.trace_is_closed = trace->is_closed,
                                 .trace_is_broken = trace->is_broken,
                                 .stored_chunks = trace->stored_chunks};
    trace->is_closed = repair_event_file(final_path(path, trace), &state, 0, cut_time, &repaired, &error);
    trace->stored_events = repaired.count;
    if (!trace->is_closed)
        print_diagnostic("rank %u: %s", process.transport.rank, error.message);
}
