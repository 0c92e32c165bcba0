/* Short names for compiler attributes and idioms. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

#define ALWAYS_INLINE __attribute__((always_inline)) static inline
#define COLD __attribute__((cold, noinline))
#define EXPORTED __attribute__((visibility("default")))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* -1, 0 or 1. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Defines `symbol` as the contents of a file at build time, with a NUL after them. */
#define EMBED_TEXT(symbol, path)                                       \
    extern const char(symbol)[] __attribute__((visibility("hidden"))); \
    __asm__(".pushsection .rodata." #symbol ", \"a\"\n" #symbol ":\n.incbin \"" path "\"\n.byte 0\n.popsection")

/* The index of nothing, as OTF2 spells an undefined reference. */
#define NO_ID UINT32_MAX
