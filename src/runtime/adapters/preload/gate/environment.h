/* Texts and variables, without the C library. An environment is a list of NAME=VALUE that ends with NULL. */
#pragma once

#include "base/compiler.h"

/* Leaves `next` at NULL once it has run out of room. */
struct text_builder {
    char *next, *end;
};

void append(struct text_builder *builder, const char *text);
void append_part(struct text_builder *builder, const char *begin, const char *end);

const char *file_name_of(const char *path);

/* Of any list that ends with NULL. */
size_t count_entries(char **list);

/* The entry of the variable, or NULL. */
char **find_variable(char **environment, const char *name);
const char *variable_value(char **environment, const char *name);

/* Takes Partitur's libraries out of LD_PRELOAD, in place. */
void stop_preloading(char **environment, bool keeps_gate);
