/* What the fuzz targets share. The parsers read files, so a target first lays its input out in a scratch folder. */
#pragma once

#include <stdio.h>

#include "base/files.h"

/* tests/fuzz/run.py puts this between the files of one input. */
#define PART_SEPARATOR "\n=next=\n"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* Takes the bytes up to the next separator off `rest`. */
struct mapped_file take_part(struct mapped_file *rest);

/* Makes an empty scratch folder the working directory. It is removed at exit. */
void enter_empty_folder(void);

void put_file(const char *path, struct mapped_file contents);

/* A copy with a NUL after it, to be freed. */
char *part_as_text(struct mapped_file part);

FILE *discarding_stream(void);

/* Reads all of the text, so that a sanitizer sees it. */
void touch_text(const char *text);

/* Declares the function that the linker, with --wrap, puts in the place of another. */
#define STAND_IN_FOR(original, name) __typeof__(original)(name) __asm__("__wrap_" #original)

/* A refusal must name the file. */
void require_mention(const struct error *error, const char *name);

#define REQUIRE(condition) ((condition) ? (void)0 : fail_requirement(#condition, __FILE__, __LINE__))
_Noreturn void fail_requirement(const char *what, const char *file, int line);
