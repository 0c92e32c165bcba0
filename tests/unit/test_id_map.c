#include "base/id_map.h"
#include "support.h"

static void agrees_with_an_array(void **state)
{
    (void)state;
    enum { KEYS = 500 };
    uint32_t expected[KEYS];
    uint64_t keys[KEYS], seed = 1;
    for (uint32_t i = 0; i < KEYS; i++) {
        keys[i] = i % 2 ? random_next(&seed) : pair_key(i, 0);
        expected[i] = NO_ID;
    }
    struct id_map map = {0};
    for (uint32_t step = 0; step < 100000; step++) {
        size_t i = random_below(&seed, KEYS);
        assert_int_equal(id_map_get(&map, keys[i]), expected[i]);
        if (random_below(&seed, 2)) {
            id_map_put(&map, keys[i], expected[i] = step);
        } else {
            assert_int_equal(id_map_remove(&map, keys[i]), expected[i]);
            expected[i] = NO_ID;
        }
    }
    assert_true(map.mask < 4 * KEYS);
    id_map_free(&map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_an_array)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
