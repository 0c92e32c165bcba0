/* What the wrappers of POSIX and stdio calls share. Files and their handles exist only for a trace and for plug-ins. */
#pragma once

#include <otf2/otf2.h>
#include <stdio.h>

#include "runtime/adapters/libc/calls.h"

#define UNKNOWN_SIZE UINT64_MAX

/* A descriptor, or the stream on top of it. */
struct io_target {
    int descriptor;
    bool is_stream;
};

static inline struct io_target descriptor_target(int descriptor)
{
    return (struct io_target){descriptor, false};
}

/* Unlike fileno, this leaves errno alone. */
static inline struct io_target stream_target(const FILE *stream)
{
    return (struct io_target){stream ? stream->_fileno : -1, true};
}

struct io_call {
    const uintptr_t *slot;
    struct recorder *recorder; /* between resume_io and end_io */
    uint64_t time, operation_id;
    uint32_t handle;
    OTF2_IoOperationMode mode;
    int saved_errno;
};

/* Each returns false if the call is not recorded. An offset is negative where the call has none. */
bool begin_io(struct io_call *call, const struct library_function *function, const uintptr_t *slot,
              struct io_target target);
bool begin_transfer(struct io_call *call, const struct library_function *function, const uintptr_t *slot,
                    struct io_target target, OTF2_IoOperationMode mode, uint64_t requested, int64_t offset);

/* A negative count stands for a failure. */
void end_transfer(struct io_call *call, int64_t bytes);

/* Between these two come those of the notes below that apply. */
bool resume_io(struct io_call *call);
void end_io(struct io_call *call);

/* `flags` are those of open. A negative descriptor is ignored. */
void note_opening(const struct io_call *call, struct io_target target, int flags);
void note_duplicate(const struct io_call *call, int descriptor);
void note_closing(const struct io_call *call);
void note_seek(const struct io_call *call, int64_t offset, int whence, int64_t position);
void note_deletion(const struct io_call *call, const char *path, bool is_stream);

/* For every descriptor that is about to be closed, also by a call that is not recorded. */
void forget_descriptor(int descriptor);

#define WRAP_IO(result, symbol, name, role, parameters) \
    WRAP_IN(io_functions, result, symbol, name, role, NULL, parameters)

// NOLINTBEGIN(bugprone-macro-parentheses)
/* `moved` may use `result`. */
#define TRANSFER(type, symbol, name, parameters, arguments, target, mode, requested, offset, moved) \
    WRAP_IO(type, symbol, name, ROLE_FILE_IO, parameters)                                           \
    {                                                                                               \
        if (are_dropped(&symbol##_function.calls))                                                  \
            return WITHOUT_TAIL_CALL(REAL(symbol) arguments);                                       \
        struct io_call call;                                                                        \
        bool is_recorded = begin_transfer(&call, &symbol##_function, OWN_SLOT(), target,            \
                                          OTF2_IO_OPERATION_MODE_##mode, requested, offset);        \
        type result = REAL(symbol) arguments;                                                       \
        if (is_recorded)                                                                            \
            end_transfer(&call, (int64_t)(moved));                                                  \
        return result;                                                                              \
    }

/* `note` runs only if records are wanted, and may use `call` and `result`. */
#define MANAGEMENT(type, symbol, name, parameters, target, real_call, note)         \
    WRAP_IO(type, symbol, name, ROLE_FILE_IO_METADATA, parameters)                  \
    {                                                                               \
        struct io_call call;                                                        \
        bool is_recorded = begin_io(&call, &symbol##_function, OWN_SLOT(), target); \
        type result = real_call;                                                    \
        if (is_recorded && resume_io(&call)) {                                      \
            if (wants_records(call.recorder))                                       \
                note;                                                               \
            end_io(&call);                                                          \
        }                                                                           \
        return result;                                                              \
    }
// NOLINTEND(bugprone-macro-parentheses)

#define NO_TARGET descriptor_target(-1)
