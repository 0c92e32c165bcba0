#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"

_Thread_local void (*out_of_memory_handler)(void);

static void *checked(void *memory)
{
    if (likely(memory))
        return memory;
    if (out_of_memory_handler)
        out_of_memory_handler();
    print_diagnostic("out of memory");
    _exit(EXIT_FAILURE);
}

void *allocate(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size ? size : 1));
}

uint32_t *allocate_ids(size_t count)
{
    return memset(allocate(count, sizeof(uint32_t)), 0xff, count * sizeof(uint32_t));
}

void *reallocate(void *memory, size_t size)
{
    return checked(realloc(memory, size ? size : 1));
}

char *copy_text(const char *text)
{
    return checked(strdup(text));
}

static char *format_list(const char *format, va_list arguments)
{
    char *text;
    return checked(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *format_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    return text;
}

void extend_text(char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *addition = format_list(format, arguments), *longer = format_text("%s%s", *text, addition);
    va_end(arguments);
    free(addition);
    free(*text);
    *text = longer;
}
