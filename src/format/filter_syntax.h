/* Splits the text of a filter file into rules. */
#pragma once

#include "base/error.h"

enum rule_subject { RULE_FILE, RULE_NAME, RULE_SYMBOL, RULE_SUBJECT_COUNT };

struct filter_rule {
    const char *pattern; /* points into the text */
    uint32_t line;
    enum rule_subject subject;
    bool excludes;
};

/* Cuts `text` up, and appends to the growable array `rules`. An error starts with "path:line". */
bool filter_parse(const char *path, char *text, struct filter_rule **rules, struct error *error);

/* A pattern that matches this text and no other, as one token of a filter file. To be freed. */
char *filter_quote(const char *text);
