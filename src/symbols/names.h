/* From the names of symbols to the names that users wrote. Results are to be freed. */
#pragma once

#include "base/compiler.h"

/* Without what the compiler adds to clones and local copies: ".isra.0", ".cold", ".lto_priv.1", "@VERSION". The
 * body of a coroutine gets the coroutine's name. */
char *original_symbol_name(const char *symbol);

/* `source_name` is what the debug information calls a Fortran procedure, and NULL for other languages. */
char *display_name(const char *symbol, const char *source_name);

/* A C++ thunk, which adjusts `this` and calls the function that it is named after. */
bool is_thunk_name(const char *symbol);

/* Static initialisers, outlined OpenMP bodies and the like. */
bool is_generated_name(const char *symbol);

/* Of the system's headers or the C++ library, which count as part of their callers. */
struct function;
bool is_library_function(const struct function *function);
