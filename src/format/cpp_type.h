/* Compares C++ types as a filter pattern spells them with types as the demangler does. */
#pragma once

#include <string.h>

#include "base/text.h"

struct span {
    const char *start, *end;
};

static inline bool span_is(struct span span, const char *text)
{
    return (size_t)(span.end - span.start) == strlen(text) && memcmp(span.start, text, strlen(text)) == 0;
}

static inline bool is_identifier_character(char c)
{
    return is_in_word(c) || c & 0x80;
}

/* The first of the characters in `set` outside any brackets that open within the span, or its end. */
const char *find_outside_brackets(struct span span, const char *set);

/* Takes the next item off a list that has commas or semicolons between items. False when none is left. */
bool take_item(struct span *list, struct span *item);

bool is_builtin_type_word(struct span word);

/* An unknown name in the pattern may be a typedef, and in a template also a type parameter. */
bool types_may_agree(struct span pattern, struct span type, bool in_template);
