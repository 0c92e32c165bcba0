/* How failures travel and how users hear of them.
 *
 * A function that can fail takes a `struct error *` last and returns false or NULL. Only a subcommand or the
 * runtime prints the error. */
#pragma once

#include "base/compiler.h"

struct error {
    char message[1024];
};

void error_format(struct error *error, const char *format, ...) PRINTF_LIKE(2);

/* Puts "<context>: " before the message that is already there. */
void error_add_context(struct error *error, const char *format, ...) PRINTF_LIKE(2);

/* Both are false, for `return failure(error, ...)`. Macros, so that static analysis sees that too. */
#define failure(error, ...) (error_format(error, __VA_ARGS__), false)
#define failure_in(error, ...) (error_add_context(error, __VA_ARGS__), false)

/* Sets the word that starts each message; "partitur" by default. */
void set_message_prefix(const char *prefix);

/* Prints one line to standard error in one write, so that ranks do not interleave. Keeps errno. */
void print_diagnostic(const char *format, ...) PRINTF_LIKE(1);
