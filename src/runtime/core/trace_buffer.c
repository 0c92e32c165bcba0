#include "runtime/core/trace_buffer.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/files.h"
#include "base/pages.h"
#include "format/otf2/archive_writer.h"
#include "runtime/core/process.h"
#include "runtime/core/shelter.h"
#include "runtime/core/spin_lock.h"

enum { HUGE_PAGE_SIZE = 2 << 20, END_OF_FILE_SIZE = 2 };

struct chunk {
    _Alignas(64) uint8_t bytes[EVENT_CHUNK_SIZE];
    struct chunk *next;
    size_t size;
    uint64_t last_event;
};

static struct {
    struct spin_lock lock;
    struct chunk *untouched, *end, *free;
    size_t in_use, capacity;
} pool;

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

bool trace_extend(struct trace_buffer *trace)
{
    struct chunk *chunk = take_chunk(false);
    if (!chunk)
        return false;
    end_chunk(trace, true);
    trace->current->next = chunk;
    begin_chunk(trace, chunk);
    return true;
}

/* The file is open only while we write, so that the program cannot close it or run out of descriptors because of it. */
static int open_file(struct trace_buffer *trace)
{
    char provisional[PATH_MAX], final[PATH_MAX];
    const char *directory = atomic_load(&process.directory);
    snprintf(provisional, sizeof provisional, "%s%u.evt", process.provisional_prefix, trace->location);
    if (directory)
        snprintf(final, sizeof final, "%s/" TRACE_NAME "/%" PRIu64 ".evt", directory, trace_id(trace->location));
    if (directory && trace->file_is_provisional && rename(provisional, final) != 0)
        return -1;
    trace->file_is_provisional = !directory;
    int flags = O_WRONLY | O_CLOEXEC | (trace->has_file ? 0 : O_CREAT | O_TRUNC);
    trace->has_file = true;
    return open(directory ? final : provisional, flags, 0666);
}

static void give_up(struct trace_buffer *trace)
{
    if (!trace->is_broken)
        print_diagnostic("rank %u: cannot write the trace of thread %u: %m. It ends after %" PRIu64
                         " events; the program and its profile go on.",
                         process.transport.rank, trace->location, trace->stored_events);
    trace->is_broken = true;
}

static void write_chunks(struct trace_buffer *trace, int file, bool is_end)
{
    if (!trace->is_broken && (file < 0 || lseek(file, (off_t)trace->file_size, SEEK_SET) < 0))
        give_up(trace);
    for (struct chunk *chunk = trace->first; chunk && !trace->is_broken; chunk = chunk->next) {
        if (write_all(file, chunk->bytes, is_end && !chunk->next ? chunk->size : EVENT_CHUNK_SIZE)) {
            trace->stored_events = chunk->last_event;
            trace->stored_end = trace->file_size + chunk->size;
            trace->file_size += EVENT_CHUNK_SIZE;
        } else {
            give_up(trace);
        }
    }
}

void trace_flush(struct trace_buffer *trace)
{
    struct shelter shelter;
    shelter_enter(&shelter);
    end_chunk(trace, true);
    int file = trace->is_broken ? -1 : open_file(trace);
    write_chunks(trace, file, false);
    if (file >= 0 && close(file) != 0)
        give_up(trace);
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

/* The end mark goes behind the last chunk that is whole, which also makes a broken file readable. */
static bool write_end_mark(const struct trace_buffer *trace, int file)
{
    uint8_t bytes[CHUNK_HEADER_SIZE + END_OF_FILE_SIZE + sizeof(uint64_t)];
    uint8_t *end = encode_end_of_file(trace->stored_end ? bytes : encode_chunk_header(bytes, 1, 0));
    return ftruncate(file, (off_t)trace->stored_end) == 0 && lseek(file, 0, SEEK_END) >= 0 &&
           write_all(file, bytes, (size_t)(end - bytes));
}

void trace_close(struct trace_buffer *trace)
{
    end_chunk(trace, false);
    int file = open_file(trace);
    write_chunks(trace, file, true);
    if (file >= 0 && !write_end_mark(trace, file))
        give_up(trace);
    if (file >= 0 && close(file) != 0)
        give_up(trace);
}
