/* Seeded round trips through the encoder, in both byte orders, whole and damaged. */
#include "support.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/containers.h"
#include "format/otf2/decoder.h"
#include "format/otf2/encoder.h"

enum { CHUNK_SIZE = 256 << 10, UNKNOWN_RECORD = 200 };

static const enum record known_records[] = {
#define X(name, id, has_length, fields) RECORD_##name,
    TRACE_RECORDS(X)
#undef X
};

struct written_file {
    uint8_t *bytes;
    struct event *events;
    size_t *event_ends;
};

static void reverse(uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size / 2; i++) {
        uint8_t kept = bytes[i];
        bytes[i] = bytes[size - 1 - i];
        bytes[size - 1 - i] = kept;
    }
}

static void make_big_endian(uint8_t *at, enum record record)
{
    reverse(at + 1, 8);
    struct record_layout layout = record_layout(record);
    at += TIMESTAMP_SIZE + 1 + layout.has_length;
    for (const char *kind = layout.fields; *kind; kind++) {
        size_t size = *kind == 'b' ? 1 : *kind == 'T' ? 8 : *at++;
        size = size == 0xff ? 0 : size;
        reverse(at, size);
        at += size;
    }
}

static struct event random_event(uint64_t *seed, uint64_t time)
{
    struct event event = {known_records[random_below(seed, COUNT_OF(known_records))], time};
    if (random_below(seed, 2))
        event.record = random_below(seed, 2) ? RECORD_ENTER : RECORD_LEAVE;
    if (random_below(seed, 50) == 0)
        event.record = (enum record)UNKNOWN_RECORD;
    struct record_layout layout = record_layout(event.record);
    for (size_t i = 0; layout.fields[i]; i++) {
        uint64_t value = random_below(seed, 10) ? random_next(seed) >> random_below(seed, 64) : UINT64_MAX;
        char kind = layout.fields[i];
        event.fields[i] = kind == 'b' ? (uint8_t)value : strchr("CST", kind) ? value : (uint32_t)value;
    }
    if (event.record == RECORD_METRIC || event.record == RECORD_PROGRAM_BEGIN)
        event.fields[1] = 0;
    return event;
}

static struct written_file write_events(uint64_t seed, size_t count, bool is_big_endian)
{
    struct written_file file = {0};
    uint64_t time = random_next(&seed) >> 8;
    for (size_t i = 0; i < count; i++) {
        uint8_t record[2 * MAX_EVENT_SIZE];
        while (arrlenu(file.bytes) % CHUNK_SIZE > CHUNK_SIZE - sizeof record)
            arrput(file.bytes, 0);
        if (arrlenu(file.bytes) % CHUNK_SIZE == 0) {
            encode_chunk_header(arraddnptr(file.bytes, CHUNK_HEADER_SIZE), 0, 0);
            file.bytes[arrlen(file.bytes) - CHUNK_HEADER_SIZE + 1] =
                is_big_endian ? CHUNK_BIG_ENDIAN : CHUNK_LITTLE_ENDIAN;
        }
        struct event event = random_event(&seed, time += random_below(&seed, 1000));
        uint8_t *start = encode_timestamp(record, time), *end = encode_record(start, event.record, event.fields);
        if (is_big_endian)
            make_big_endian(record, event.record);
        /* Fields of a later version of the format. */
        if (record_layout(event.record).has_length && random_below(&seed, 4) == 0) {
            end = mempcpy(end, "new", 3);
            start[1] += 3;
        }
        memcpy(arraddnptr(file.bytes, end - record), record, (size_t)(end - record));
        arrput(file.events, event);
        arrput(file.event_ends, arrlenu(file.bytes));
    }
    encode_end_of_file(arraddnptr(file.bytes, 2));
    return file;
}

static void free_file(struct written_file *file)
{
    arrfree(file->bytes);
    arrfree(file->events);
    arrfree(file->event_ends);
}

/* Decodes the first `size` bytes, and checks the first `sound_count` events. Returns how many there were. */
static size_t decode(const struct written_file *file, size_t size, size_t sound_count, bool *is_damaged)
{
    FILE *stream = fopen(scratch_path("7.evt"), "w");
    assert_int_equal(fwrite(file->bytes, 1, size, stream), size);
    fclose(stream);
    struct trace trace = {.folder = (char *)scratch_path("."), .event_chunk_size = CHUNK_SIZE};
    add_location(&trace.definitions, (struct location){.trace_id = 7});
    struct decoder decoder;
    struct error error;
    assert_succeeds(decoder_open(&decoder, &trace, 0, &error), error);
    size_t count = 0;
    for (struct event event; decode_event(&decoder, &event); count++) {
        if (count % 1001 == 1000)
            record_stream_pause(&decoder.stream);
        if (count >= sound_count)
            continue;
        assert_int_equal(event.record, file->events[count].record);
        assert_int_equal(event.time, file->events[count].time);
        assert_memory_equal(event.fields, file->events[count].fields, 8 * strlen(record_layout(event.record).fields));
    }
    *is_damaged = decoder.stream.damage;
    decoder_close(&decoder);
    definitions_free(&trace.definitions);
    return count;
}

static size_t events_before(const struct written_file *file, size_t offset)
{
    size_t count = 0;
    while (count < arrlenu(file->events) && file->event_ends[count] <= offset)
        count++;
    return count;
}

static void events_come_back_in_either_byte_order(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 6; seed++) {
        struct written_file file = write_events(seed, 50000, seed % 2);
        bool is_damaged;
        assert_int_equal(decode(&file, arrlenu(file.bytes), 50000, &is_damaged), 50000);
        assert_false(is_damaged);
        free_file(&file);
    }
}

static void a_cut_file_gives_exactly_its_whole_events(void **state)
{
    (void)state;
    uint64_t seed = 7;
    struct written_file file = write_events(seed, 20000, false);
    for (size_t i = 0; i < 300; i++) {
        size_t size = i < 100 ? i : i < 200 ? CHUNK_SIZE - 150 + i : random_below(&seed, arrlenu(file.bytes) - 1);
        size_t whole = events_before(&file, size);
        bool is_damaged;
        assert_int_equal(decode(&file, size, whole, &is_damaged), whole);
        assert_true(is_damaged);
    }
    free_file(&file);
}

static void a_hole_is_not_taken_for_the_end_of_a_chunk(void **state)
{
    (void)state;
    struct written_file file = write_events(8, 20000, false);
    memset(file.bytes + file.event_ends[99], 0, 4096);
    bool is_damaged;
    assert_int_equal(decode(&file, arrlenu(file.bytes), 100, &is_damaged), 100);
    assert_true(is_damaged);
    free_file(&file);
}

static void events_before_garbage_are_kept(void **state)
{
    (void)state;
    for (uint64_t round = 1; round <= 300; round++) {
        uint64_t seed = round;
        struct written_file file = write_events(seed, 300, round % 2);
        size_t first = random_below(&seed, arrlenu(file.bytes)), sound = events_before(&file, first);
        for (size_t at = first; at < arrlenu(file.bytes); at += 1 + random_below(&seed, 20))
            file.bytes[at] = (uint8_t)random_next(&seed);
        bool is_damaged;
        assert_true(decode(&file, arrlenu(file.bytes), sound, &is_damaged) >= sound);
        free_file(&file);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_come_back_in_either_byte_order),
        cmocka_unit_test(a_cut_file_gives_exactly_its_whole_events),
        cmocka_unit_test(a_hole_is_not_taken_for_the_end_of_a_chunk),
        cmocka_unit_test(events_before_garbage_are_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
