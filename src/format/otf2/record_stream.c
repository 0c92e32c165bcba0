#include "format/otf2/record_stream.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

/* Small enough to stay in the second-level cache between the kernel's copy and our reading. */
enum { WINDOW_SIZE = 128 << 10 };

static const char CUT_SHORT[] = "the file is cut short";

bool record_stream_open(struct record_stream *stream, char *path, uint64_t chunk_size, struct error *error)
{
    *stream = (struct record_stream){.path = path, .chunk_size = chunk_size};
    struct stat status;
    if (stat(path, &status) != 0)
        return failure(error, "cannot read %s: %m", path);
    stream->file_size = (uint64_t)status.st_size;
    return true;
}

void record_stream_close(struct record_stream *stream)
{
    free(stream->window);
    free(stream->path);
    free(stream->damage);
    *stream = (struct record_stream){0};
}

void record_stream_pause(struct record_stream *stream)
{
    stream->window_offset = record_stream_offset(stream);
    free(stream->window);
    stream->at = stream->safe_end = stream->end = stream->window = NULL;
    stream->window_size = 0;
}

bool record_stream_reject(struct record_stream *stream, const char *problem)
{
    if (stream->state == STREAM_READING) {
        stream->damage = format_text("%s at byte %" PRIu64, problem, record_stream_offset(stream));
        stream->state = STREAM_DAMAGED;
        stream->safe_end = NULL;
    }
    return false;
}

static ssize_t read_part(const char *path, uint8_t *bytes, size_t size, uint64_t offset)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return -1;
    size_t done = 0;
    ssize_t count = 1;
    while (done < size && (count = pread(descriptor, bytes + done, size - done, (off_t)(offset + done))) > 0)
        done += (size_t)count;
    close(descriptor);
    return count < 0 ? -1 : (ssize_t)done;
}

/* Fills the window from `offset` on with at least `wanted` bytes, as far as the chunk and the file have them. */
static bool move_window(struct record_stream *stream, uint64_t offset, size_t wanted)
{
    uint64_t limit = stream->chunk_end < stream->file_size ? stream->chunk_end : stream->file_size;
    size_t size = wanted > WINDOW_SIZE ? wanted : WINDOW_SIZE;
    if (offset + size > limit)
        size = offset < limit ? limit - offset : 0;
    if (size > stream->window_size || !stream->window) {
        free(stream->window);
        stream->window = reallocate(NULL, size + RECORD_STREAM_MARGIN);
        stream->window_size = size;
    }
    ssize_t count = read_part(stream->path, stream->window, size, offset);
    stream->window_offset = offset;
    stream->at = stream->end = stream->window;
    if (count < 0) {
        char text[128];
        return record_stream_reject(stream, strerror_r(errno, text, sizeof text));
    }
    if ((size_t)count < size)
        stream->file_size = offset + (uint64_t)count;
    stream->end += count;
    memset(stream->window + count, 0, RECORD_STREAM_MARGIN);
    bool is_plain = count > RECORD_STREAM_MARGIN && !stream->is_big_endian;
    stream->safe_end = is_plain ? stream->end - RECORD_STREAM_MARGIN : NULL;
    return true;
}

static bool make_available(struct record_stream *stream, size_t size)
{
    size_t available = (size_t)(stream->end - stream->at);
    uint64_t offset = record_stream_offset(stream);
    bool has_the_rest = offset + available >= stream->chunk_end || offset + available >= stream->file_size;
    return available >= size || has_the_rest || move_window(stream, offset, size);
}

static bool enter_next_chunk(struct record_stream *stream)
{
    uint64_t offset = stream->chunk_end;
    if (offset + CHUNK_HEADER_SIZE > stream->file_size)
        return record_stream_reject(stream, CUT_SHORT);
    stream->chunk_end += stream->chunk_size;
    if (!move_window(stream, offset, 0))
        return false;
    const uint8_t *header = stream->at;
    if (stream->end - header < CHUNK_HEADER_SIZE || header[0] != RECORD_CHUNK_HEADER ||
        (header[1] != CHUNK_LITTLE_ENDIAN && header[1] != CHUNK_BIG_ENDIAN))
        return record_stream_reject(stream, "a chunk has no header");
    stream->is_big_endian = header[1] == CHUNK_BIG_ENDIAN;
    if (stream->is_big_endian)
        stream->safe_end = NULL;
    stream->at += CHUNK_HEADER_SIZE;
    return true;
}

/* A writer pads a chunk with zeros only, so anything else after the first of them shows a hole in the file. */
static bool skip_padding(struct record_stream *stream)
{
    for (;;) {
        const uint8_t *at = stream->at;
        while (at < stream->end && *at == 0)
            at++;
        if (at < stream->end)
            return record_stream_reject(stream, "the file has a hole");
        uint64_t offset = stream->window_offset + (uint64_t)(at - stream->window);
        if (offset >= stream->chunk_end || offset >= stream->file_size)
            return true;
        if (!move_window(stream, offset, 0))
            return false;
    }
}

bool record_stream_find_record(struct record_stream *stream)
{
    if (stream->state != STREAM_READING || (stream->chunk_end == 0 && !enter_next_chunk(stream)))
        return false;
    while (make_available(stream, RECORD_STREAM_MARGIN + 1)) {
        if (stream->at < stream->end && *stream->at == RECORD_END_OF_FILE) {
            stream->state = STREAM_COMPLETE;
            stream->safe_end = NULL;
            return false;
        }
        if (stream->at < stream->end && *stream->at != RECORD_END_OF_CHUNK)
            return true;
        if (!skip_padding(stream) || !enter_next_chunk(stream))
            return false;
    }
    return false;
}

bool record_stream_take(struct record_stream *stream, struct payload *payload)
{
    uint64_t length = stream->at[1];
    size_t header_size = 2;
    if (length == LONG_LENGTH) {
        length = load_number(stream->at + 2, 8, stream->is_big_endian);
        header_size += 8;
    }
    if (length > stream->chunk_size)
        return record_stream_reject(stream, "a record is longer than a chunk");
    if (!make_available(stream, header_size + length))
        return false;
    if (header_size + length > (size_t)(stream->end - stream->at))
        return record_stream_reject(stream, CUT_SHORT);
    *payload = (struct payload){stream->at + header_size, stream->at + header_size + length, stream->is_big_endian};
    stream->at = payload->end;
    return true;
}
