/* Small tests on texts. They call no library, so the preloaded gate can use them. */
#pragma once

#include "base/compiler.h"

/* What follows the prefix, or NULL. */
static inline const char *after_prefix(const char *text, const char *prefix)
{
    while (*prefix && *text == *prefix)
        text++, prefix++;
    return *prefix ? NULL : text;
}

static inline bool starts_with(const char *text, const char *prefix)
{
    return after_prefix(text, prefix) != NULL;
}

static inline bool is_same_text(const char *text, const char *other)
{
    const char *rest = after_prefix(text, other);
    return rest && !*rest;
}

static inline bool is_in_word(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

/* The text itself if it has none. */
static inline char *after_byte_order_mark(char *text)
{
    return (char *)after_prefix(text, "\xef\xbb\xbf") ?: text;
}
