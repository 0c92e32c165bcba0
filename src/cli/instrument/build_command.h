/* What a compile or link command asks for. */
#pragma once

#include "base/string_pool.h"

struct input {
    size_t index;         /* in `expanded` */
    const char *language; /* from -x, or "none" */
    bool is_source;       /* C, C++ or Fortran, and no header */
};

struct build_command {
    char **prefix;        /* growable array: the compiler, after any launcher such as ccache */
    char **arguments;     /* growable array: the rest, without what would strip or merge symbols */
    char **expanded;      /* growable array: the same with response files read */
    struct input *inputs; /* growable array */
    const char *output;   /* from -o, or NULL */
    bool preprocesses;    /* anything that may include our headers */
    bool compiles;        /* source code that can be instrumented */
    bool links;           /* an executable or shared library */
    bool is_static, has_debug_info;
    bool is_nvcc;
    bool is_probe; /* a trial by CMake, autoconf or Meson */

    /* The words that were not given. */
    char **words_of_files;
    struct string_pool texts;
};

/* The command keeps pointers into `words`. */
struct build_command read_build_command(int count, char **words);
void build_command_free(struct build_command *command);

/* Whether the next word belongs to this option. */
bool takes_value(const char *option);

/* The list of patterns ends with NULL. */
bool has_argument(const struct build_command *command, const char *const *patterns);
#define HAS_ARGUMENT(command, ...) has_argument(command, (const char *const[]){__VA_ARGS__, NULL})
