/* The one table of settings. It feeds the parser, scorep.cfg, scorep-info and docs/settings.md. */
#pragma once

#include "base/compiler.h"

/* A field is a bool, a const char * for a text, a double for seconds or percent, and otherwise a uint64_t. */
enum setting_type {
    SETTING_BOOLEAN,
    SETTING_TEXT,
    SETTING_NUMBER,
    SETTING_SIZE,
    SETTING_SECONDS,
    SETTING_PERCENT,
    SETTING_CHOICE,
    SETTING_SET,
};

enum setting_effect {
    SETTING_WORKS,
    SETTING_NEEDLESS, /* tunes something that Score-P needs and we do not */
    SETTING_LACKING,  /* asks for something that we cannot do */
};

struct setting_word {
    const char *name;
    uint64_t value;
};

struct setting {
    const char *name;
    enum setting_type type;
    struct {
        enum setting_effect effect;
        size_t offset; /* in struct settings, if it works */
    };
    const char *default_text;
    const char *help;
    const struct setting_word *words; /* of a choice or set; ends with a NULL name */
};

/* Ends with a NULL name. */
extern const struct setting setting_table[];

/* Such as "one of: tsc, gettimeofday". To be freed. */
char *setting_accepted_values(const struct setting *setting);
