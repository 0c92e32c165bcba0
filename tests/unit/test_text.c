#include <fnmatch.h>
#include <string.h>

#include "base/patterns.h"
#include "base/printable.h"
#include "support.h"

static void fill_at_random(char *text, size_t longest, const char *alphabet, uint64_t *seed)
{
    size_t length = random_below(seed, longest + 1);
    for (size_t i = 0; i < length; i++)
        text[i] = alphabet[random_below(seed, strlen(alphabet))];
    text[length] = '\0';
}

static void patterns_match_as_fnmatch_says(void **state)
{
    (void)state;
    uint64_t seed = 1;
    size_t match_count = 0;
    for (int round = 0; round < 200000; round++) {
        char pattern[7], text[5];
        fill_at_random(pattern, sizeof pattern - 1, "aabb**?[]\\!", &seed);
        fill_at_random(text, sizeof text - 1, "aaabbb*[\\", &seed);
        bool matches = fnmatch(pattern, text, 0) == 0;
        assert_int_equal(MATCHES(text, pattern), matches);
        match_count += matches;
    }
    assert_true(match_count > 1000);
}

static void a_printable_span_ends_at_any_other_byte_in_any_place(void **state)
{
    (void)state;
    for (const char *filler = " ~"; *filler; filler++)
        for (int byte = 0; byte <= UINT8_MAX; byte++)
            for (size_t place = 0; place < 20; place++) {
                char text[20];
                memset(text, *filler, sizeof text);
                text[place] = (char)byte;
                assert_int_equal(printable_span(text, sizeof text), byte >= ' ' && byte <= '~' ? sizeof text : place);
            }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(patterns_match_as_fnmatch_says),
                                       cmocka_unit_test(a_printable_span_ends_at_any_other_byte_in_any_place)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
