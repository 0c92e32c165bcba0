#include <string.h>

#include "format/otf2/condense.h"
#include "format/otf2/encoder.h"
#include "format/otf2/record_stream.h"
#include "support.h"

/* A call path is a number with a digit for each region, from 1 to REGIONS. */
enum { REGIONS = 2, BASE = REGIONS + 1, PATHS = BASE * BASE * BASE * BASE, FIRST_PATH = 1 * BASE + 2, START = 1000 };

static bool is_not(void *excluded, uint32_t region)
{
    return region != (uintptr_t)excluded;
}

static void step(struct stretch *stretch, unsigned *path, unsigned region, uint64_t *time, uint64_t ticks)
{
    if (ticks)
        stretch->end = encode_timestamp(stretch->end, *time += ticks);
    stretch->end = encode_record(stretch->end, region ? RECORD_ENTER : RECORD_LEAVE,
                                 (uint64_t[MAX_RECORD_FIELDS]){region ? region : *path % BASE});
    *path = region ? *path * BASE + region : *path / BASE;
    stretch->event_count++;
}

static struct stretch random_round_trip(uint8_t *bytes, uint64_t *seed)
{
    struct stretch stretch = {bytes, bytes, START};
    uint64_t time = START;
    unsigned path = FIRST_PATH;
    for (uint64_t left = random_below(seed, 60); left > 0; left--) {
        bool enters = path == 0 || (path < PATHS / BASE && random_below(seed, 2));
        step(&stretch, &path, enters ? 1 + (unsigned)random_below(seed, REGIONS) : 0, &time, random_below(seed, 4));
    }
    while (path)
        step(&stretch, &path, 0, &time, random_below(seed, 4));
    step(&stretch, &path, FIRST_PATH / BASE, &time, 1);
    step(&stretch, &path, FIRST_PATH % BASE, &time, 0);
    return stretch;
}

struct totals {
    uint64_t ticks[PATHS], visits[PATHS];
};

static struct totals add_up(const struct stretch *stretch)
{
    struct totals totals = {0};
    struct payload rest = {stretch->begin, stretch->end};
    uint64_t time = START, count = 0;
    unsigned path = FIRST_PATH;
    while (rest.at < rest.end) {
        uint8_t record = *rest.at++;
        uint64_t field = take_field(&rest, record == RECORD_TIMESTAMP ? 'T' : 'c');
        if (record == RECORD_TIMESTAMP) {
            assert_true(field > time);
            totals.ticks[path] += field - time;
            time = field;
            continue;
        }
        count++;
        if (record == RECORD_ENTER) {
            path = path * BASE + (unsigned)field;
            assert_in_range(path, 1, PATHS - 1);
            totals.visits[path]++;
        } else {
            assert_int_equal(field, path % BASE);
            path /= BASE;
        }
    }
    assert_int_equal(path, FIRST_PATH);
    assert_int_equal(count, stretch->event_count);
    return totals;
}

static void keeps_each_paths_time_in_one_visit(void **state)
{
    (void)state;
    uint8_t bytes[2048] = {0};
    for (uint64_t round = 0, seed = 1; round < 2000; round++) {
        struct stretch original = random_round_trip(bytes, &seed), condensed = original;
        struct totals before = add_up(&original);
        assert_true(condense_stretch(&condensed, is_not, NULL));
        struct totals after = add_up(&condensed);
        assert_true(condensed.end <= original.end);
        assert_memory_equal(before.ticks, after.ticks, sizeof before.ticks);
        for (unsigned path = 0; path < PATHS; path++)
            assert_int_equal(after.visits[path], before.visits[path] > 0);
    }
}

static void leaves_other_stretches_alone(void **state)
{
    (void)state;
    uint8_t bytes[2048] = {0}, copy[sizeof bytes];
    struct stretch whole = random_round_trip(bytes, &(uint64_t){7}), open = whole, with_message = whole;
    open.end -= 3;
    with_message.end = encode_record(whole.end, RECORD_MPI_ISEND_COMPLETE, (uint64_t[MAX_RECORD_FIELDS]){1});
    memcpy(copy, bytes, sizeof bytes);
    assert_false(condense_stretch(&whole, is_not, (void *)1));
    assert_false(condense_stretch(&open, is_not, NULL));
    assert_false(condense_stretch(&with_message, is_not, NULL));
    assert_memory_equal(copy, bytes, sizeof bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(keeps_each_paths_time_in_one_visit),
                                       cmocka_unit_test(leaves_other_stretches_alone)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
