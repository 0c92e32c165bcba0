#include "support.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/string_pool.h"

static char scratch_directory[] = "/tmp/partitur-test-XXXXXX";
static struct string_pool paths;

/* SplitMix64. */
uint64_t random_next(uint64_t *seed)
{
    uint64_t mixed = *seed += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return mixed ^ mixed >> 31;
}

uint64_t random_below(uint64_t *seed, uint64_t bound)
{
    return random_next(seed) % bound;
}

static const char *join(const char *directory, const char *name)
{
    char *path = format_text("%s/%s", directory, name);
    const char *kept = string_pool_add(&paths, path);
    free(path);
    return kept;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *position)
{
    (void)status, (void)type, (void)position;
    return remove(path);
}

static void remove_scratch_directory(void)
{
    nftw(scratch_directory, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name)
{
    static bool exists;
    if (!exists) {
        assert_non_null(mkdtemp(scratch_directory));
        atexit(remove_scratch_directory);
        exists = true;
    }
    return join(scratch_directory, name);
}

const char *shared_path(const char *name)
{
    if (access(SHARED_DIRECTORY, R_OK) != 0) {
        print_message("%s is absent\n", SHARED_DIRECTORY);
        skip();
    }
    return join(SHARED_DIRECTORY, name);
}
