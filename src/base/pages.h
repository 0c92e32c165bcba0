/* Memory straight from the kernel, for code that cannot call malloc: hooks may run in signal handlers, and inside the
 * program's own allocator. All of it is zeroed, and NULL means that there is none left. */
#pragma once

#include "base/compiler.h"

void *pages_allocate(size_t size);

/* May move the contents. `pages` may be NULL. A failure leaves them as they were. */
void *pages_grow(void *pages, size_t size, size_t new_size);

void pages_free(void *pages, size_t size);

/* For any large array that is yet to be touched: first-touch faults cost more than the work on it. Returns it. */
void *prefer_huge_pages(void *memory, size_t size);

/* Without a fault, and without changing errno. */
bool is_readable(uintptr_t address);

/* Small allocations that live as long as the process, aligned to 16 bytes. A zeroed arena is empty. */
struct arena {
    char *next;
    size_t left, block_size;
};

void *arena_allocate(struct arena *arena, size_t size);
const char *arena_copy_text(struct arena *arena, const char *text);
