/* What every unit test needs: cmocka, seeded random numbers, scratch space and the shared test files. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Stops the test with the error's text when the call fails. */
#define assert_succeeds(call, error)         \
    do {                                     \
        if (!(call))                         \
            fail_msg("%s", (error).message); \
    } while (0)

uint64_t random_next(uint64_t *seed);
uint64_t random_below(uint64_t *seed, uint64_t bound);

/* A path in a folder that is removed at exit. The text stays valid until then. */
const char *scratch_path(const char *name);

/* A path below ../shared, valid until exit. Skips the running test where that folder is absent. */
const char *shared_path(const char *name);
