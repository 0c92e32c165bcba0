/* Names from users' programs may hold any bytes. Output keeps printable UTF-8, and spells other bytes as \xNN. */
#pragma once

#include "base/compiler.h"

enum { SPELLED_BYTE_SIZE = 4 };

/* The number of bytes at the start of `text` that are printable UTF-8, in any locale. */
size_t printable_span(const char *text, size_t size);

void spell_byte(char byte, char spelling[SPELLED_BYTE_SIZE]);

/* To be freed. */
char *printable_copy(const char *text);
