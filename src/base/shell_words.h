/* Prints words so that a shell would read them back unchanged. */
#pragma once

#include <stdio.h>

/* Always in single quotes. */
void print_quoted(FILE *stream, const char *word);

/* With quotes only if they are needed. */
void print_word(FILE *stream, const char *word);

/* One line of such words. The list ends with NULL. */
void print_command(FILE *stream, char *const *words);
