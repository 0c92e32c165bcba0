/* Turns events into OTF2's bytes. Each function writes at `at` and returns the end of what it wrote; it may scribble
 * on a few bytes beyond. Nothing here calls a library, so hooks and signal handlers may use it. */
#pragma once

#include "format/otf2/records.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the encoder writes little-endian files");

/* Room for a timestamp and any record without a variable part, scribbles included. */
enum { MAX_EVENT_SIZE = TIMESTAMP_SIZE + 2 + 9 * MAX_RECORD_FIELDS };

ALWAYS_INLINE uint8_t *encode_fixed(uint8_t *at, uint64_t value)
{
    __builtin_memcpy(at, &value, sizeof value);
    return at + sizeof value;
}

ALWAYS_INLINE uint8_t *encode_significant_bytes(uint8_t *at, uint64_t value)
{
    unsigned count = value ? (unsigned)(71 - __builtin_clzll(value)) / 8 : 0;
    *at = (uint8_t)count;
    encode_fixed(at + 1, value);
    return at + 1 + count;
}

ALWAYS_INLINE uint8_t *encode_field(uint8_t *at, char kind, uint64_t value)
{
    if (kind == 'b') {
        *at = (uint8_t)value;
        return at + 1;
    }
    if (kind == 'T')
        return encode_fixed(at, value);
    if (kind == 'S')
        return encode_significant_bytes(at, value);
    uint64_t all_ones = kind == 'C' ? UINT64_MAX : UINT32_MAX;
    if ((value & all_ones) == all_ones) {
        *at = 0xff;
        return at + 1;
    }
    return encode_significant_bytes(at, value & all_ones);
}

ALWAYS_INLINE uint8_t *encode_fields(uint8_t *at, enum record record, const uint64_t *fields)
{
    const struct record_layout layout = record_layout(record);
#pragma GCC unroll 6
    for (int i = 0; i < MAX_RECORD_FIELDS; i++)
        if (layout.fields[i])
            at = encode_field(at, layout.fields[i], fields[i]);
    return at;
}

ALWAYS_INLINE uint8_t *encode_record(uint8_t *at, enum record record, const uint64_t *fields)
{
    *at = (uint8_t)record;
    if (!record_layout(record).has_length)
        return encode_fields(at + 1, record, fields);
    uint8_t *end = encode_fields(at + 2, record, fields);
    at[1] = (uint8_t)(end - (at + 2));
    return end;
}

ALWAYS_INLINE uint8_t *encode_timestamp(uint8_t *at, uint64_t time)
{
    *at = RECORD_TIMESTAMP;
    return encode_fixed(at + 1, time);
}

struct number_attribute {
    uint32_t id;
    uint64_t value;
};

/* For the event that follows. Takes 4 bytes, and up to 12 for each attribute with an id below 256. */
static inline uint8_t *encode_number_attributes(uint8_t *at, const struct number_attribute *attributes, size_t count)
{
    enum { UNSIGNED_64_BITS = 4 };
    uint8_t *end = encode_field(at + 2, 'c', count);
    for (size_t i = 0; i < count; i++) {
        end = encode_field(encode_field(end, 'c', attributes[i].id), 'b', UNSIGNED_64_BITS);
        end = encode_field(end, 'C', attributes[i].value);
    }
    at[0] = RECORD_ATTRIBUTE_LIST;
    at[1] = (uint8_t)(end - (at + 2));
    return end;
}

static inline uint8_t *encode_number_attribute(uint8_t *at, uint32_t attribute, uint64_t value)
{
    return encode_number_attributes(at, &(struct number_attribute){attribute, value}, 1);
}

/* Takes up to 20 bytes, and 5 for each argument. */
static inline uint8_t *encode_program_begin(uint8_t *at, uint32_t name, uint32_t argument_count,
                                            const uint32_t *arguments)
{
    at[0] = RECORD_PROGRAM_BEGIN;
    at[1] = LONG_LENGTH;
    uint8_t *payload = at + 2 + sizeof(uint64_t);
    uint8_t *end = encode_fields(payload, RECORD_PROGRAM_BEGIN, (uint64_t[MAX_RECORD_FIELDS]){name, argument_count});
    for (uint32_t i = 0; i < argument_count; i++)
        end = encode_field(end, 's', arguments[i]);
    encode_fixed(at + 2, (uint64_t)(end - payload));
    return end;
}

/* One value, of OTF2's type `type`. */
ALWAYS_INLINE uint8_t *encode_metric(uint8_t *at, uint32_t metric, uint8_t type, uint64_t bits)
{
    uint8_t *end = encode_record(at, RECORD_METRIC, (uint64_t[MAX_RECORD_FIELDS]){metric, 1});
    end = encode_field(encode_field(end, 'b', type), 'C', bits);
    at[1] = (uint8_t)(end - (at + 2));
    return end;
}

#define UNKNOWN_EXIT_STATUS ((uint64_t)INT64_MIN)

/* Events are numbered from 1. */
static inline uint8_t *encode_chunk_header(uint8_t *at, uint64_t first_event, uint64_t last_event)
{
    at[0] = RECORD_CHUNK_HEADER;
    at[1] = CHUNK_LITTLE_ENDIAN;
    return encode_fixed(encode_fixed(at + 2, first_event), last_event);
}

static inline uint8_t *encode_end_of_file(uint8_t *at)
{
    at[0] = RECORD_END_OF_FILE;
    at[1] = 1;
    return at + 2;
}
