#include "base/byte_stream.h"

#include <string.h>

#include "base/pages.h"

enum { FIRST_CAPACITY = 64 << 10, MAX_NUMBER_SIZE = 10 };

static bool make_room(struct byte_writer *writer, size_t size)
{
    if (likely(size <= writer->capacity - writer->size))
        return true;
    size_t capacity = 2 * writer->capacity + size + FIRST_CAPACITY;
    uint8_t *bytes = pages_grow(writer->bytes, writer->capacity, capacity);
    if (!bytes) {
        writer->failed = true;
        return false;
    }
    writer->bytes = bytes;
    writer->capacity = capacity;
    return true;
}

void put_bytes(struct byte_writer *writer, const void *bytes, size_t size)
{
    if (size && make_room(writer, size)) {
        memcpy(writer->bytes + writer->size, bytes, size);
        writer->size += size;
    }
}

/* LEB128. */
void put_number(struct byte_writer *writer, uint64_t number)
{
    if (!make_room(writer, MAX_NUMBER_SIZE))
        return;
    uint8_t *at = writer->bytes + writer->size;
    for (; number >= 0x80; number >>= 7)
        *at++ = (uint8_t)(number | 0x80);
    *at++ = (uint8_t)number;
    writer->size = (size_t)(at - writer->bytes);
}

void put_numbers(struct byte_writer *writer, const uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        put_number(writer, numbers[i]);
}

void put_text(struct byte_writer *writer, const char *text)
{
    put_bytes(writer, text ? text : "", text ? strlen(text) + 1 : 1);
}

void byte_writer_free(struct byte_writer *writer)
{
    pages_free(writer->bytes, writer->capacity);
    *writer = (struct byte_writer){0};
}

void reject_bytes(struct byte_reader *reader)
{
    reader->failed = true;
    reader->next = reader->end;
}

const void *take_bytes(struct byte_reader *reader, size_t size)
{
    if (size > (size_t)(reader->end - reader->next)) {
        reject_bytes(reader);
        return NULL;
    }
    reader->next += size;
    return reader->next - size;
}

const char *take_text(struct byte_reader *reader)
{
    const char *text =
        take_bytes(reader, strnlen((const char *)reader->next, (size_t)(reader->end - reader->next)) + 1);
    return text ? text : "";
}

uint64_t take_number(struct byte_reader *reader)
{
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && reader->next < reader->end; shift += 7) {
        uint8_t byte = *reader->next++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    reject_bytes(reader);
    return 0;
}
