/* Short lists of region names for tables. */
#pragma once

#include "base/compiler.h"

/* Whether `name` is `prefix` followed by one of the blank-separated `words`. A word may start or end with a star. */
bool name_is_listed(const char *name, const char *prefix, const char *words);
