#include "base/patterns.h"

#include <fnmatch.h>
#include <string.h>

/* Most texts lack the pattern's first plain characters, which is far quicker to see than fnmatch's answer. */
static bool may_match(const char *text, const char *pattern)
{
    static const char special[] = "*?[\\";
    if (*pattern == '*')
        return memmem(text, strlen(text), pattern + 1, strcspn(pattern + 1, special)) != NULL;
    return strncmp(text, pattern, strcspn(pattern, special)) == 0;
}

bool matches_any(const char *text, const char *const *patterns)
{
    while (*patterns && !(may_match(text, *patterns) && fnmatch(*patterns, text, 0) == 0))
        patterns++;
    return *patterns;
}
