/* Growable arrays (arrput, arrlenu, arrfree) and hash maps (shput, hmput), from stb_ds, on our checked allocator. */
#pragma once

#include "base/memory.h"

#define STBDS_REALLOC(context, memory, size) reallocate(memory, size)
#define STBDS_FREE(context, memory) free(memory)
#include <stb_ds.h>

/* Declares `item` as a pointer to each element of a growable array in turn. */
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define for_each(item, array) for (__typeof__(*(array)) *item = (array); item && item < (array) + arrlen(array); item++)
