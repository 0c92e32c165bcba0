#include "base/pages.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { ALIGNMENT = 16, SMALLEST_BLOCK = 16 << 10, LARGEST_BLOCK = 4 << 20 };

void *pages_allocate(size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void *pages_grow(void *pages, size_t size, size_t new_size)
{
    if (!pages)
        return pages_allocate(new_size);
    void *moved = mremap(pages, size, new_size, MREMAP_MAYMOVE);
    return moved == MAP_FAILED ? NULL : moved;
}

void pages_free(void *pages, size_t size)
{
    if (pages)
        munmap(pages, size);
}

void *prefer_huge_pages(void *memory, size_t size)
{
    size_t before_page = -(uintptr_t)memory % (size_t)getpagesize();
    if (size > before_page)
        madvise((char *)memory + before_page, size - before_page, MADV_HUGEPAGE);
    return memory;
}

/* The kernel reads the new mask before it looks at the first argument, which makes no sense. */
bool is_readable(uintptr_t address)
{
    int saved_errno = errno;
    bool is_fault =
        syscall(SYS_rt_sigprocmask, -1, address & -sizeof(uint64_t), NULL, sizeof(uint64_t)) != 0 && errno == EFAULT;
    errno = saved_errno;
    return !is_fault && address >= sizeof(uint64_t);
}

void *arena_allocate(struct arena *arena, size_t size)
{
    size = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (size > arena->left) {
        if (arena->block_size < LARGEST_BLOCK)
            arena->block_size = arena->block_size ? 2 * arena->block_size : SMALLEST_BLOCK;
        if (size > arena->block_size / 4)
            return pages_allocate(size);
        char *block = pages_allocate(arena->block_size);
        if (!block)
            return NULL;
        if (arena->block_size == LARGEST_BLOCK)
            prefer_huge_pages(block, LARGEST_BLOCK);
        arena->next = block;
        arena->left = arena->block_size;
    }
    arena->left -= size;
    arena->next += size;
    return arena->next - size;
}

const char *arena_copy_text(struct arena *arena, const char *text)
{
    if (!text || !*text)
        return "";
    size_t size = strlen(text) + 1;
    char *copy = arena_allocate(arena, size);
    return copy ? memcpy(copy, text, size) : NULL;
}
