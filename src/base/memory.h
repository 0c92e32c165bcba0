/* Heap allocation that never returns NULL. Release with free(). */
#pragma once

#include <stdlib.h>

#include "base/compiler.h"

#define RETURNS_MEMORY __attribute__((returns_nonnull, warn_unused_result))

/* Zeroed. */
RETURNS_MEMORY void *allocate(size_t count, size_t size);
/* All NO_ID. */
RETURNS_MEMORY uint32_t *allocate_ids(size_t count);
RETURNS_MEMORY void *reallocate(void *memory, size_t size);
RETURNS_MEMORY char *copy_text(const char *text);
RETURNS_MEMORY char *format_text(const char *format, ...) PRINTF_LIKE(1);
/* Replaces a text from the heap with a longer one. It copies, so a long list is better printed to a stream. */
void extend_text(char **text, const char *format, ...) PRINTF_LIKE(2);

/* When the heap runs out, this thread's handler is called and must not return. Without one, the process says so and
 * exits with status 1; the runtime sets one, because it must not end the measured program. */
extern _Thread_local void (*out_of_memory_handler)(void);
