/* Reads the events of one location, with global ids and on the global clock, exactly as libotf2 gives them. Memory
 * does not grow with the file. Decoders share nothing, so each thread may run its own. */
#pragma once

#include "format/otf2/location_tables.h"
#include "format/otf2/record_stream.h"
#include "format/otf2/trace.h"

struct event {
    enum record record; /* may be one that TRACE_RECORDS lacks; it then has no fields */
    uint64_t time;
    uint64_t fields[MAX_RECORD_FIELDS];
};

/* `type` is OTF2's code; `bits` holds a signed number with its sign extended, and a real one as it is stored. */
struct typed_value {
    uint32_t attribute; /* in an attribute list only */
    uint8_t type;
    uint64_t bits;
};

struct decoder {
    struct record_stream stream;
    uint64_t time;
    struct decoder_clock {
        uint64_t begin, end; /* of the span between two offset records in which the last timestamp lay */
        int64_t offset;
        double slope;
        size_t next;
    } clock;
    struct location_tables tables;
    /* Growable arrays that belong to the last event. The values of METRIC and PROGRAM_BEGIN come after their fields. */
    struct typed_value *values, *attributes;
    const uint8_t *attributes_end; /* the attributes are the last event's while the stream stands here */
};

/* Fails if the location's files are absent or its definitions damaged. Close the decoder in any case. */
bool decoder_open(struct decoder *decoder, const struct trace *trace, uint32_t location, struct error *error);

/* For an event file alone: ids and times stay as they are stored. */
bool decoder_open_local(struct decoder *decoder, const char *path, uint64_t chunk_size, struct error *error);

void decoder_close(struct decoder *decoder);

/* A place between two events. */
struct decoder_position {
    uint64_t offset, chunk_end, time;
    struct decoder_clock clock;
    bool is_big_endian;
};

struct decoder_position decoder_tell(const struct decoder *decoder);

/* The position may come from another decoder of the same location. */
void decoder_seek(struct decoder *decoder, const struct decoder_position *position);

/* The attributes of the last event, as a growable array. */
static inline const struct typed_value *decoder_attributes(const struct decoder *decoder)
{
    return decoder->attributes_end == decoder->stream.at ? decoder->attributes : NULL;
}

bool decode_any_event(struct decoder *decoder, struct event *event);
void decoder_next_clock_span(struct decoder *decoder, uint64_t local_time);

ALWAYS_INLINE uint64_t decoder_global_time(struct decoder *decoder, uint64_t local_time)
{
    if (unlikely(local_time > decoder->clock.end))
        decoder_next_clock_span(decoder, local_time);
    uint64_t time = local_time + (uint64_t)decoder->clock.offset;
    if (decoder->clock.slope == 0)
        return time;
    /* Adding this leaves the nearest integer in the low bits, as rint would round it, without a call. */
    const union {
        double real;
        uint64_t bits;
    } rounder = {0x1.8p52},
      rounded = {rounder.real + decoder->clock.slope * (double)(int64_t)(local_time - decoder->clock.begin)};
    return time + (rounded.bits - rounder.bits);
}

/* False after the last event; `stream.damage` then tells whether that was the end of the file or of its sound part. */
ALWAYS_INLINE bool decode_event(struct decoder *decoder, struct event *event)
{
    const uint8_t *at = decoder->stream.at;
    if (likely(at < decoder->stream.safe_end)) {
        if (likely(*at == RECORD_TIMESTAMP)) {
            decoder->time = decoder_global_time(decoder, load_number(at + 1, 8, false));
            at += TIMESTAMP_SIZE;
        }
        if (likely((*at == RECORD_ENTER || *at == RECORD_LEAVE) && at[1] <= 4)) {
            event->record = *at;
            event->time = decoder->time;
            event->fields[0] = map_id(&decoder->tables.mappings[MAPPING_REGION], load_number(at + 2, at[1], false));
            decoder->stream.at = at + 2 + at[1];
            return true;
        }
        decoder->stream.at = at;
    }
    return decode_any_event(decoder, event);
}
