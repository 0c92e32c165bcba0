/* A small trace keeps all its steps. Replaying a part of it from a seek point must give the same ones. */
#include "analysis/replay/revisit.h"
#include "support.h"

enum { SPANS_PER_LOCATION = 25 };

static const struct analysis_options options = {
    .critical_path = true, .late_receivers = true, .time_correction = true, .keeps_details = true, .threads = 1};

static void compare_replays(struct analysis *analysis, const struct timeline *timeline, uint64_t *seed)
{
    struct details *details = timeline->details;
    struct step *all = details->steps;
    for (int i = 0; i < SPANS_PER_LOCATION; i++) {
        size_t first = random_below(seed, arrlenu(all));
        size_t last = minimum(first + random_below(seed, 3000), arrlenu(all) - 1);
        struct span span = {all[first].time - random_below(seed, 2), all[last].time + random_below(seed, 2)};
        struct step *kept = steps_in(analysis, timeline, span);
        details->steps = NULL;
        struct step *replayed = steps_in(analysis, timeline, span);
        details->steps = all;
        assert_int_equal(arrlenu(replayed), arrlenu(kept));
        assert_memory_equal(replayed, kept, arrlenu(kept) * sizeof *kept);
        arrfree(kept);
        arrfree(replayed);
    }
}

static void test_a_second_replay_gives_the_same_steps(void **state)
{
    (void)state;
    static const char *const traces[] = {"conformance/halo-6", "conformance/npb-btmz-2x2", "conformance/npb-cg-4",
                                         "public/otf2/casita-cloverleaf-openacc",
                                         "public/otf2/casita-jacobi-cuda-cpu015"};
    const struct transport transport = SINGLE_PROCESS;
    uint64_t seed = 7;
    bool has_sought_worker = false, has_sought_corrected = false;
    for (size_t i = 0; i < COUNT_OF(traces); i++) {
        struct error error;
        struct analysis *analysis = analyse_trace(shared_path(traces[i]), &options, &transport, &error);
        assert_succeeds(analysis, error);
        for_each_timeline (timeline, analysis) {
            if (!timeline->details->steps)
                continue;
            compare_replays(analysis, timeline, &seed);
            has_sought_worker |= timeline->details->seek_points && timeline->details->forks;
            has_sought_corrected |= timeline->details->seek_points && timeline->details->shifts;
        }
        analysis_free(analysis);
    }
    assert_true(has_sought_worker);
    assert_true(has_sought_corrected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_a_second_replay_gives_the_same_steps)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
