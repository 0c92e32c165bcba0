/* Texts as growable arrays of their parts. */
#pragma once

#include "base/containers.h"

#define BLANKS " \t\r\n"

/* Cuts `text` up at the separators, and appends the parts that are not empty. */
void append_parts(char ***parts, char *text, const char *separators);

/* Copies of the names in a list, without the `blanks` around them. */
char **split_names(const char *list, const char *separators, const char *blanks);

/* For an array that owns its texts. */
void free_texts(char **texts);
