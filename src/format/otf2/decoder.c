#include "format/otf2/decoder.h"

#include <inttypes.h>
#include <otf2/OTF2_GeneralDefinitions.h>

#include "base/containers.h"

static const char MALFORMED[] = "a record makes no sense";

bool decoder_open(struct decoder *decoder, const struct trace *trace, uint32_t location, struct error *error)
{
    *decoder = (struct decoder){0};
    uint64_t id = trace->definitions.locations[location].trace_id;
    if (!record_stream_open(&decoder->stream, format_text("%s/%" PRIu64 ".evt", trace->folder, id),
                            trace->event_chunk_size, error) ||
        !location_tables_read(&decoder->tables, format_text("%s/%" PRIu64 ".def", trace->folder, id),
                              trace->definition_chunk_size, error))
        return false;
    decoder_next_clock_span(decoder, 0);
    return true;
}

bool decoder_open_local(struct decoder *decoder, const char *path, uint64_t chunk_size, struct error *error)
{
    *decoder = (struct decoder){0};
    decoder_next_clock_span(decoder, 0);
    return record_stream_open(&decoder->stream, copy_text(path), chunk_size, error);
}

void decoder_close(struct decoder *decoder)
{
    record_stream_close(&decoder->stream);
    location_tables_free(&decoder->tables);
    arrfree(decoder->values);
    arrfree(decoder->attributes);
}

struct decoder_position decoder_tell(const struct decoder *decoder)
{
    const struct record_stream *stream = &decoder->stream;
    return (struct decoder_position){record_stream_offset(stream), stream->chunk_end, decoder->time, decoder->clock,
                                     stream->is_big_endian};
}

void decoder_seek(struct decoder *decoder, const struct decoder_position *position)
{
    record_stream_pause(&decoder->stream);
    decoder->stream.window_offset = position->offset;
    decoder->stream.chunk_end = position->chunk_end;
    decoder->stream.is_big_endian = position->is_big_endian;
    decoder->time = position->time;
    decoder->clock = position->clock;
}

/* The first and the last span extend without bound. A single offset makes no span, and has no effect. */
void decoder_next_clock_span(struct decoder *decoder, uint64_t local_time)
{
    const struct clock_offset *points = decoder->tables.clock_offsets;
    size_t count = arrlenu(points);
    decoder->clock.end = UINT64_MAX;
    while (decoder->clock.next + 1 < count) {
        const struct clock_offset *from = &points[decoder->clock.next++], *to = from + 1;
        decoder->clock.begin = from->time;
        decoder->clock.offset = from->offset;
        decoder->clock.slope =
            (double)(int64_t)((uint64_t)to->offset - (uint64_t)from->offset) / (double)(to->time - from->time);
        if (local_time <= to->time && decoder->clock.next + 1 < count) {
            decoder->clock.end = to->time;
            return;
        }
    }
}

ALWAYS_INLINE enum mapping_kind mapping_of_field(char kind)
{
    switch (kind) {
    case 's':
        return MAPPING_STRING;
    case 'r':
        return MAPPING_REGION;
    case 'g':
        return MAPPING_GROUP;
    case 'M':
        return MAPPING_METRIC;
    case 'm':
        return MAPPING_COMMUNICATOR;
    case 'p':
        return MAPPING_PARAMETER;
    case 'w':
        return MAPPING_WINDOW;
    case 'x':
        return MAPPING_CALLING_CONTEXT;
    case 'i':
        return MAPPING_INTERRUPT_GENERATOR;
    case 'f':
        return MAPPING_IO_FILE;
    case 'h':
        return MAPPING_IO_HANDLE;
    default:
        return MAPPING_KIND_COUNT;
    }
}

ALWAYS_INLINE uint64_t take_global_field(struct decoder *decoder, struct payload *payload, char kind)
{
    uint64_t value = take_field(payload, kind);
    if (kind == 'T')
        return decoder_global_time(decoder, value);
    enum mapping_kind mapping = mapping_of_field(kind);
    return mapping == MAPPING_KIND_COUNT ? value : map_id(&decoder->tables.mappings[mapping], value);
}

ALWAYS_INLINE void take_fields(struct decoder *decoder, struct payload *payload, enum record record, uint64_t *fields)
{
    const struct record_layout layout = record_layout(record);
#pragma GCC unroll 6
    for (int i = 0; i < MAX_RECORD_FIELDS; i++)
        if (layout.fields[i])
            fields[i] = take_global_field(decoder, payload, layout.fields[i]);
}

static uint64_t take_attribute_value(const struct decoder *decoder, struct payload *payload, uint8_t type)
{
    const struct mapping *mappings = decoder->tables.mappings;
    switch (type) {
    case OTF2_TYPE_UINT8:
        return take_fixed(payload, 1);
    case OTF2_TYPE_INT8:
        return (uint64_t)(int8_t)take_fixed(payload, 1);
    case OTF2_TYPE_UINT16:
        return take_fixed(payload, 2);
    case OTF2_TYPE_INT16:
        return (uint64_t)(int16_t)take_fixed(payload, 2);
    case OTF2_TYPE_UINT32:
        return take_field(payload, 'c');
    case OTF2_TYPE_INT32:
        return (uint64_t)(int32_t)take_field(payload, 'c');
    case OTF2_TYPE_FLOAT:
        return take_fixed(payload, 4);
    case OTF2_TYPE_DOUBLE:
        return take_fixed(payload, 8);
    default:
        /* The types of references are in the order of the kinds of mapping. */
        if (type < OTF2_TYPE_STRING || type >= OTF2_TYPE_STRING + MAPPING_KIND_COUNT)
            return take_field(payload, 'C');
        return map_id(&mappings[type - OTF2_TYPE_STRING], take_field(payload, type == OTF2_TYPE_LOCATION ? 'C' : 'c'));
    }
}

static bool read_attributes(struct decoder *decoder)
{
    struct payload payload;
    if (!record_stream_take(&decoder->stream, &payload))
        return false;
    arrsetlen(decoder->attributes, 0);
    for (uint64_t count = take_field(&payload, 'c'); count > 0 && payload.at < payload.end; count--) {
        struct typed_value value;
        value.attribute = (uint32_t)map_id(&decoder->tables.mappings[MAPPING_ATTRIBUTE], take_field(&payload, 'c'));
        value.type = (uint8_t)take_field(&payload, 'b');
        value.bits = take_attribute_value(decoder, &payload, value.type);
        arrput(decoder->attributes, value);
    }
    return payload_is_sound(&payload) || record_stream_reject(&decoder->stream, MALFORMED);
}

static bool read_values(struct decoder *decoder, struct payload payload, const struct event *event)
{
    arrsetlen(decoder->values, 0);
    for (uint64_t count = event->fields[1]; count > 0; count--) {
        if (payload.at >= payload.end)
            return false;
        struct typed_value value = {.type = OTF2_TYPE_STRING};
        if (event->record == RECORD_METRIC)
            value.type = (uint8_t)take_field(&payload, 'b');
        value.bits = take_global_field(decoder, &payload, event->record == RECORD_METRIC ? 'C' : 's');
        arrput(decoder->values, value);
    }
    return payload_is_sound(&payload);
}

/* `payload` starts after the record's id and length. Without a length, it reaches as far as the window. */
ALWAYS_INLINE bool read_event(struct decoder *decoder, struct payload payload, enum record record, struct event *event)
{
    const uint8_t *start = payload.at;
    take_fields(decoder, &payload, record, event->fields);
    if (!record_layout(record).has_length) {
        if (unlikely(payload.at == start || payload.at > payload.end))
            return record_stream_reject(&decoder->stream, "the file is cut short");
        decoder->stream.at = payload.at;
    }
    bool has_values = record == RECORD_METRIC || record == RECORD_PROGRAM_BEGIN;
    return likely(payload_is_sound(&payload) && (!has_values || read_values(decoder, payload, event))) ||
           record_stream_reject(&decoder->stream, MALFORMED);
}

ALWAYS_INLINE bool find_payload(struct record_stream *stream, bool has_length, struct payload *payload)
{
    const uint8_t *at = stream->at;
    if (!has_length) {
        *payload = (struct payload){at + 1, stream->end, stream->is_big_endian};
    } else if (likely(at < stream->safe_end && at[1] != LONG_LENGTH)) {
        stream->at = at + 2 + at[1];
        *payload = (struct payload){at + 2, stream->at, false};
    } else {
        struct payload taken;
        if (!record_stream_take(stream, &taken))
            return false;
        *payload = taken;
    }
    return true;
}

static bool read_event_record(struct decoder *decoder, struct event *event)
{
    struct payload payload;
    event->record = *decoder->stream.at;
    event->time = decoder->time;
    switch (event->record) {
#define X(name, id, has_length, fields)                                \
    case RECORD_##name:                                                \
        return find_payload(&decoder->stream, has_length, &payload) && \
               read_event(decoder, payload, RECORD_##name, event);
        TRACE_RECORDS(X)
#undef X
    default:
        if (event->record < RECORD_BUFFER_FLUSH)
            return record_stream_reject(&decoder->stream, MALFORMED);
        return find_payload(&decoder->stream, true, &payload);
    }
}

static bool read_timestamp(struct decoder *decoder)
{
    struct record_stream *stream = &decoder->stream;
    if (stream->end - stream->at < TIMESTAMP_SIZE)
        return record_stream_reject(stream, "the file is cut short");
    decoder->time = decoder_global_time(decoder, load_number(stream->at + 1, 8, stream->is_big_endian));
    stream->at += TIMESTAMP_SIZE;
    return true;
}

bool decode_any_event(struct decoder *decoder, struct event *event)
{
    struct record_stream *stream = &decoder->stream;
    bool has_attributes = false;
    decoder->attributes_end = NULL;
    while (likely(stream->at < stream->safe_end && *stream->at >= RECORD_TIMESTAMP) ||
           record_stream_find_record(stream)) {
        if (*stream->at == RECORD_TIMESTAMP) {
            if (!read_timestamp(decoder))
                return false;
        } else if (*stream->at == RECORD_ATTRIBUTE_LIST) {
            if (!read_attributes(decoder))
                return false;
            has_attributes = true;
        } else {
            bool is_read = read_event_record(decoder, event);
            if (has_attributes)
                decoder->attributes_end = stream->at;
            return is_read;
        }
    }
    return false;
}
