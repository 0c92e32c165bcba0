/* What a compile or link command asks for. */
#pragma once

#include "base/compiler.h"

struct build_command {
    char **prefix;    /* growable array: the compiler, after any launcher such as ccache */
    char **arguments; /* growable array: the rest, without what would strip or merge symbols */
    char **expanded;  /* growable array: the same with response files read */
    bool compiles;    /* source code that can be instrumented */
    bool links;       /* an executable or shared library */
    bool is_static, has_debug_info;
};

/* The command keeps pointers into `words`. */
struct build_command read_build_command(int count, char **words);
