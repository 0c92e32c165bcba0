/* Numbers and texts as bytes, the same on every machine. Both directions remember a failure, so that a caller checks
 * once, at the end. Async-signal-safe. */
#pragma once

#include "base/compiler.h"

/* A zeroed writer is empty. */
struct byte_writer {
    uint8_t *bytes;
    size_t size, capacity;
    bool failed; /* memory ran out */
};

void put_bytes(struct byte_writer *writer, const void *bytes, size_t size);
void put_number(struct byte_writer *writer, uint64_t number);
void put_numbers(struct byte_writer *writer, const uint64_t *numbers, size_t count);

#define PUT_NUMBERS(writer, ...) put_numbers(writer, (uint64_t[]){__VA_ARGS__}, COUNT_OF(((uint64_t[]){__VA_ARGS__})))

/* NULL counts as "". */
void put_text(struct byte_writer *writer, const char *text);

void byte_writer_free(struct byte_writer *writer);

struct byte_reader {
    const uint8_t *next, *end;
    bool failed; /* the bytes ran out or made no sense; all further results are 0, "" or NULL */
};

static inline struct byte_reader read_bytes(const void *bytes, size_t size)
{
    return (struct byte_reader){bytes, (const uint8_t *)bytes + size, false};
}

/* These two point into the input. */
const void *take_bytes(struct byte_reader *reader, size_t size);
const char *take_text(struct byte_reader *reader);

uint64_t take_number(struct byte_reader *reader);

/* Marks the reader as failed. */
void reject_bytes(struct byte_reader *reader);
