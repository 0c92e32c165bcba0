/* Calls on descriptors. The large-file and fortified forms appear under their plain names. */
#include <fcntl.h>
#include <sys/uio.h>

#include "runtime/adapters/libc/io.h"

#define TARGET descriptor_target(descriptor)

// NOLINTBEGIN(bugprone-macro-parentheses)
#define PLAIN(symbol, name, mode)                                                             \
    TRANSFER(ssize_t, symbol, name, (int descriptor, void *buffer, size_t size, size_t room), \
             (descriptor, buffer, size, room), TARGET, mode, size, -1, result)
#define AT_OFFSET(symbol, name, mode)                                                                       \
    TRANSFER(ssize_t, symbol, name, (int descriptor, void *buffer, size_t size, off_t offset, size_t room), \
             (descriptor, buffer, size, offset, room), TARGET, mode, size, offset, result)
/* A list that the kernel would refuse must not be read, so the request's size stays unknown. */
#define VECTORED(symbol, name, mode, has_offset)                                                                    \
    TRANSFER(ssize_t, symbol, name, (int descriptor, const struct iovec *list, int count, off_t offset, int flags), \
             (descriptor, list, count, offset, flags), TARGET, mode, UNKNOWN_SIZE, has_offset ? offset : -1, result)

/* The last parameters are those of the longest form. They are in registers, so passing them on does no harm. */
PLAIN(read, "read", READ)
PLAIN(__read_chk, "read", READ)
PLAIN(write, "write", WRITE)
AT_OFFSET(pread, "pread", READ)
AT_OFFSET(pread64, "pread", READ)
AT_OFFSET(__pread_chk, "pread", READ)
AT_OFFSET(__pread64_chk, "pread", READ)
AT_OFFSET(pwrite, "pwrite", WRITE)
AT_OFFSET(pwrite64, "pwrite", WRITE)
VECTORED(readv, "readv", READ, false)
VECTORED(writev, "writev", WRITE, false)
VECTORED(preadv, "preadv", READ, true)
VECTORED(preadv64, "preadv", READ, true)
VECTORED(preadv2, "preadv2", READ, true)
VECTORED(preadv64v2, "preadv2", READ, true)
VECTORED(pwritev, "pwritev", WRITE, true)
VECTORED(pwritev64, "pwritev", WRITE, true)
VECTORED(pwritev2, "pwritev2", WRITE, true)
VECTORED(pwritev64v2, "pwritev2", WRITE, true)
TRANSFER(int, fsync, "fsync", (int descriptor), (descriptor), TARGET, FLUSH, UNKNOWN_SIZE, -1, 0)
TRANSFER(int, fdatasync, "fdatasync", (int descriptor), (descriptor), TARGET, FLUSH, UNKNOWN_SIZE, -1, 0)

#define OPEN(symbol)                                                                       \
    MANAGEMENT(int, symbol, "open", (const char *path, int flags, mode_t mode), NO_TARGET, \
               REAL(symbol)(path, flags, mode), note_opening(&call, descriptor_target(result), flags))
#define OPEN_AT(symbol)                                                                                     \
    MANAGEMENT(int, symbol, "openat", (int directory, const char *path, int flags, mode_t mode), NO_TARGET, \
               REAL(symbol)(directory, path, flags, mode), note_opening(&call, descriptor_target(result), flags))
#define CREATE(symbol)                                                                                     \
    MANAGEMENT(int, symbol, "creat", (const char *path, mode_t mode), NO_TARGET, REAL(symbol)(path, mode), \
               note_opening(&call, descriptor_target(result), O_WRONLY | O_CREAT | O_TRUNC))
#define SEEK(symbol)                                                                       \
    MANAGEMENT(off_t, symbol, "lseek", (int descriptor, off_t offset, int whence), TARGET, \
               REAL(symbol)(descriptor, offset, whence), note_seek(&call, offset, whence, result))
#define DUPLICATE(symbol)                                                             \
    MANAGEMENT(int, symbol, #symbol, (int descriptor, int wanted, int flags), TARGET, \
               REAL(symbol)(descriptor, wanted, flags), note_duplicate(&call, result))
// NOLINTEND(bugprone-macro-parentheses)

OPEN(open)
OPEN(open64)
OPEN(__open_2)
OPEN(__open64_2)
OPEN_AT(openat)
OPEN_AT(openat64)
OPEN_AT(__openat_2)
OPEN_AT(__openat64_2)
CREATE(creat)
CREATE(creat64)
SEEK(lseek)
SEEK(lseek64)
DUPLICATE(dup)
DUPLICATE(dup2)
DUPLICATE(dup3)
MANAGEMENT(int, close, "close", (int descriptor), TARGET, (forget_descriptor(descriptor), REAL(close)(descriptor)),
           note_closing(&call))
MANAGEMENT(int, unlink, "unlink", (const char *path), NO_TARGET, REAL(unlink)(path),
           note_deletion(&call, result == 0 ? path : NULL, false))
