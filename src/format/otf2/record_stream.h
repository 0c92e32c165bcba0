/* Walks through the chunks of an OTF2 file, of events or of definitions, in a window of bounded size. */
#pragma once

#include "base/error.h"
#include "format/otf2/records.h"

/* This many bytes can be read from the start of any record without a check, even where the file ends sooner. */
enum { RECORD_STREAM_MARGIN = 512 };

struct record_stream {
    const uint8_t *at;       /* the next record */
    const uint8_t *safe_end; /* before this, the margin holds bytes of the file, and they are little-endian */
    const uint8_t *end;
    uint8_t *window;
    size_t window_size;
    uint64_t window_offset, file_size, chunk_size, chunk_end;
    bool is_big_endian;
    enum { STREAM_READING, STREAM_COMPLETE, STREAM_DAMAGED } state;
    char *path;
    char *damage; /* what is wrong with the file, and where */
};

/* The bytes of a record that have not been read. Fields beyond `end` count as absent. */
struct payload {
    const uint8_t *at, *end;
    bool is_big_endian, is_malformed;
};

/* Takes over `path`. Holds no file descriptor between calls. Fails if there is no such file. */
bool record_stream_open(struct record_stream *stream, char *path, uint64_t chunk_size, struct error *error);
void record_stream_close(struct record_stream *stream);

/* Gives up the window until the next record is asked for. */
void record_stream_pause(struct record_stream *stream);

/* Makes `at` the start of a record. False at the end of the file or of its sound part, as `state` tells. */
bool record_stream_find_record(struct record_stream *stream);

/* Steps over the record at `at`, which has a length. The payload is valid until the next call. */
bool record_stream_take(struct record_stream *stream, struct payload *payload);

/* Ends the reading at the present record. Always false. */
bool record_stream_reject(struct record_stream *stream, const char *problem);

static inline uint64_t record_stream_offset(const struct record_stream *stream)
{
    return stream->window_offset + (uint64_t)(stream->at - stream->window);
}

/* Reads eight bytes whatever the count, which must not be more. */
ALWAYS_INLINE uint64_t load_number(const uint8_t *bytes, unsigned count, bool is_big_endian)
{
    static const uint64_t masks[] = {
        0, 0xff, 0xffff, 0xffffff, 0xffffffff, 0xffffffffff, 0xffffffffffff, 0xffffffffffffff, UINT64_MAX};
    uint64_t word;
    __builtin_memcpy(&word, bytes, sizeof word);
    if (is_big_endian)
        return count ? __builtin_bswap64(word) >> (64 - 8 * count) : 0;
    return word & masks[count];
}

ALWAYS_INLINE uint64_t take_fixed(struct payload *payload, unsigned size)
{
    if (unlikely(payload->at >= payload->end))
        return 0;
    payload->at += size;
    return load_number(payload->at - size, size, payload->is_big_endian);
}

/* `kind` is a letter of TRACE_RECORDS. An absent field is 0. */
ALWAYS_INLINE uint64_t take_field(struct payload *payload, char kind)
{
    if (kind == 'b' || kind == 'T')
        return take_fixed(payload, kind == 'b' ? 1 : 8);
    if (unlikely(payload->at >= payload->end))
        return 0;
    bool is_wide = kind == 'C' || kind == 'S';
    unsigned count = *payload->at++;
    if (unlikely(count > (is_wide ? 8 : 4))) {
        payload->is_malformed |= count != 0xff;
        return is_wide ? UINT64_MAX : UINT32_MAX;
    }
    payload->at += count;
    return load_number(payload->at - count, count, payload->is_big_endian);
}

static inline bool payload_is_sound(const struct payload *payload)
{
    return !payload->is_malformed && payload->at <= payload->end;
}
