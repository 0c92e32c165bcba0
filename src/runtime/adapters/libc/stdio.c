/* Calls on streams. The large-file and fortified forms appear under their plain names. */
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>

#include "runtime/adapters/libc/io.h"

#define TARGET stream_target(stream)

// NOLINTBEGIN(bugprone-macro-parentheses)
#define BLOCKS(symbol, mode)                                                                   \
    TRANSFER(size_t, symbol, #symbol, (void *buffer, size_t size, size_t count, FILE *stream), \
             (buffer, size, count, stream), TARGET, mode, (size * count), -1, (size * result))
#define GET_CHARACTER(symbol) \
    TRANSFER(int, symbol, #symbol, (FILE * stream), (stream), TARGET, READ, 1, -1, result != EOF)
#define PUT_CHARACTER(symbol)                                                                                \
    TRANSFER(int, symbol, #symbol, (int character, FILE *stream), (character, stream), TARGET, WRITE, 1, -1, \
             result != EOF)
#define GET_UP_TO(symbol, name)                                                               \
    TRANSFER(ssize_t, symbol, name, (char **line, size_t *room, int delimiter, FILE *stream), \
             (line, room, delimiter, stream), TARGET, READ, UNKNOWN_SIZE, -1, result)
/* Each of these has a twin that takes no lock. */
#define BASIC_CALLS(suffix)                                                                                          \
    BLOCKS(fread##suffix, READ)                                                                                      \
    BLOCKS(fwrite##suffix, WRITE)                                                                                    \
    GET_CHARACTER(fgetc##suffix)                                                                                     \
    GET_CHARACTER(getc##suffix)                                                                                      \
    PUT_CHARACTER(fputc##suffix)                                                                                     \
    PUT_CHARACTER(putc##suffix)                                                                                      \
    TRANSFER(size_t, __fread##suffix##_chk, "fread" #suffix,                                                         \
             (void *buffer, size_t room, size_t size, size_t count, FILE *stream),                                   \
             (buffer, room, size, count, stream), TARGET, READ, (size * count), -1, (size * result))                 \
    TRANSFER(char *, fgets##suffix, "fgets" #suffix, (char *text, int size, FILE *stream), (text, size, stream),     \
             TARGET, READ, (uint64_t)size, -1, result ? strlen(result) : 0)                                          \
    TRANSFER(char *, __fgets##suffix##_chk, "fgets" #suffix, (char *text, size_t room, int size, FILE *stream),      \
             (text, room, size, stream), TARGET, READ, (uint64_t)size, -1, result ? strlen(result) : 0)              \
    TRANSFER(int, getchar##suffix, "getchar" #suffix, (void), (), stream_target(stdin), READ, 1, -1, result != EOF)  \
    TRANSFER(int, putchar##suffix, "putchar" #suffix, (int character), (character), stream_target(stdout), WRITE, 1, \
             -1, result != EOF)                                                                                      \
    TRANSFER(int, fputs##suffix, "fputs" #suffix, (const char *text, FILE *stream), (text, stream), TARGET, WRITE,   \
             strlen(text), -1, result == EOF ? 0 : strlen(text))                                                     \
    TRANSFER(int, fflush##suffix, "fflush" #suffix, (FILE * stream), (stream), TARGET, FLUSH, UNKNOWN_SIZE, -1, 0)

BASIC_CALLS()
BASIC_CALLS(_unlocked)
GET_UP_TO(getdelim, "getdelim")
GET_UP_TO(__getdelim, "getline")
TRANSFER(ssize_t, getline, "getline", (char **line, size_t *room, FILE *stream), (line, room, stream), TARGET, READ,
         UNKNOWN_SIZE, -1, result)
TRANSFER(int, puts, "puts", (const char *text), (text), stream_target(stdout), WRITE, strlen(text) + 1, -1,
         result == EOF ? 0 : strlen(text) + 1)
TRANSFER(int, vfprintf, "vfprintf", (FILE * stream, const char *format, va_list list), (stream, format, list), TARGET,
         WRITE, UNKNOWN_SIZE, -1, result)
TRANSFER(int, __vfprintf_chk, "vfprintf", (FILE * stream, int level, const char *format, va_list list),
         (stream, level, format, list), TARGET, WRITE, UNKNOWN_SIZE, -1, result)
TRANSFER(int, vprintf, "vprintf", (const char *format, va_list list), (format, list), stream_target(stdout), WRITE,
         UNKNOWN_SIZE, -1, result)

int __vfprintf_chk(FILE *stream, int level, const char *format, va_list list);

#define PRINT(symbol, name, parameters, destination, real_call)                                              \
    WRAP_IO(int, symbol, name, ROLE_FILE_IO, parameters)                                                     \
    {                                                                                                        \
        struct io_call call;                                                                                 \
        bool is_recorded = begin_transfer(&call, &symbol##_function, OWN_SLOT(), stream_target(destination), \
                                          OTF2_IO_OPERATION_MODE_WRITE, UNKNOWN_SIZE, -1);                   \
        va_list list;                                                                                        \
        va_start(list, format);                                                                              \
        int result = real_call;                                                                              \
        va_end(list);                                                                                        \
        if (is_recorded)                                                                                     \
            end_transfer(&call, result);                                                                     \
        return result;                                                                                       \
    }

PRINT(printf, "printf", (const char *format, ...), stdout, vfprintf(stdout, format, list))
PRINT(fprintf, "fprintf", (FILE * stream, const char *format, ...), stream, vfprintf(stream, format, list))
PRINT(__printf_chk, "printf", (int level, const char *format, ...), stdout, __vfprintf_chk(stdout, level, format, list))
PRINT(__fprintf_chk, "fprintf", (FILE * stream, int level, const char *format, ...), stream,
      __vfprintf_chk(stream, level, format, list))

/* Negative for a pipe or a terminal. */
static int64_t position_of(FILE *stream)
{
    int saved_errno = errno;
    int64_t position = ftello(stream);
    errno = saved_errno;
    return position;
}

static int scan(const struct library_function *function, const uintptr_t *slot, void *real, FILE *stream,
                const char *format, va_list list)
{
    struct io_call call;
    bool is_recorded = begin_transfer(&call, function, slot, TARGET, OTF2_IO_OPERATION_MODE_READ, UNKNOWN_SIZE, -1);
    int64_t before = is_recorded ? position_of(stream) : -1;
    int result = ((__typeof__(vfscanf) *)real)(stream, format, list);
    if (is_recorded)
        end_transfer(&call, before < 0 ? 0 : position_of(stream) - before);
    return result;
}

#define SCAN(prefix, symbol, parameters, source)                                                               \
    WRAP_IO(int, prefix##symbol, #symbol, ROLE_FILE_IO, parameters)                                            \
    {                                                                                                          \
        va_list list;                                                                                          \
        va_start(list, format);                                                                                \
        int result =                                                                                           \
            scan(&prefix##symbol##_function, OWN_SLOT(), prefix##vfscanf_function.real, source, format, list); \
        va_end(list);                                                                                          \
        return result;                                                                                         \
    }

/* Each edition of C has its own. */
#define SCANNERS(prefix)                                                                                         \
    WRAP_IO(int, prefix##vfscanf, "vfscanf", ROLE_FILE_IO, (FILE * stream, const char *format, va_list list))    \
    {                                                                                                            \
        return scan(&prefix##vfscanf_function, OWN_SLOT(), prefix##vfscanf_function.real, stream, format, list); \
    }                                                                                                            \
    SCAN(prefix, fscanf, (FILE * stream, const char *format, ...), stream)                                       \
    SCAN(prefix, scanf, (const char *format, ...), stdin)

SCANNERS(__isoc99_)
SCANNERS(__isoc23_)

static void note_stream(const struct io_call *call, const FILE *stream, const char *mode)
{
    int access = strchr(mode, '+') ? O_RDWR : *mode == 'r' ? O_RDONLY : O_WRONLY;
    note_closing(call);
    note_opening(call, TARGET, access | (*mode == 'w' ? O_CREAT | O_TRUNC : *mode == 'a' ? O_CREAT | O_APPEND : 0));
}

#define OPEN(symbol)                                                                                               \
    MANAGEMENT(FILE *, symbol, "fopen", (const char *path, const char *mode), NO_TARGET, REAL(symbol)(path, mode), \
               note_stream(&call, result, mode))
#define REOPEN(symbol)                                                                                \
    MANAGEMENT(FILE *, symbol, "freopen", (const char *path, const char *mode, FILE *stream), TARGET, \
               (forget_descriptor(TARGET.descriptor), REAL(symbol)(path, mode, stream)),              \
               note_stream(&call, result, mode))
#define SEEK(symbol, name)                                                           \
    MANAGEMENT(int, symbol, name, (FILE * stream, off_t offset, int whence), TARGET, \
               REAL(symbol)(stream, offset, whence),                                 \
               note_seek(&call, offset, whence, result ? -1 : position_of(stream)))
// NOLINTEND(bugprone-macro-parentheses)

OPEN(fopen)
OPEN(fopen64)
REOPEN(freopen)
REOPEN(freopen64)
SEEK(fseek, "fseek")
SEEK(fseeko, "fseeko")
SEEK(fseeko64, "fseeko")
MANAGEMENT(int, rewind, "rewind", (FILE * stream), TARGET, (REAL(rewind)(stream), 0), note_seek(&call, 0, SEEK_SET, 0))
MANAGEMENT(FILE *, fdopen, "fdopen", (int descriptor, const char *mode), NO_TARGET, REAL(fdopen)(descriptor, mode),
           note_stream(&call, result, mode))
MANAGEMENT(int, fclose, "fclose", (FILE * stream), TARGET, (forget_descriptor(TARGET.descriptor), REAL(fclose)(stream)),
           note_closing(&call))
MANAGEMENT(int, remove, "remove", (const char *path), NO_TARGET, REAL(remove)(path),
           note_deletion(&call, result == 0 ? path : NULL, true))
