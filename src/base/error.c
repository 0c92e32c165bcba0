#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"

static const char *message_prefix = "partitur";

void error_format(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void error_add_context(struct error *error, const char *format, ...)
{
    struct error cause = *error, context;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context.message, sizeof context.message, format, arguments);
    va_end(arguments);
    error_format(error, "%s: %s", context.message, cause.message);
}

void set_message_prefix(const char *prefix)
{
    message_prefix = prefix;
}

void print_diagnostic(const char *format, ...)
{
    int saved_errno = errno;
    char line[2048];
    size_t length = (size_t)snprintf(line, sizeof line / 2, "%.200s: ", message_prefix);
    va_list arguments;
    va_start(arguments, format);
    errno = saved_errno;
    vsnprintf(line + length, sizeof line - length - 1, format, arguments);
    va_end(arguments);
    length = strlen(line);
    line[length++] = '\n';
    write_all(STDERR_FILENO, line, length);
    errno = saved_errno;
}
