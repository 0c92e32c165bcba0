/* Turns what the recorders hold into a piece. They must be stopped or held. Async-signal-safe. */
#pragma once

#include "format/piece/state.h"
#include "runtime/core/recorder.h"

/* Calls that are open count as ending now. With an `ending`, which may be empty, the piece also gets its state; see
 * format/piece/state.h. Check `piece->failed`. */
void take_snapshot(struct byte_writer *piece, const char *ending);

/* The MPI adapter sets this. It puts what the thread's innermost call is waiting for. */
typedef void awaited_message_writer(struct byte_writer *piece, struct awaited_message message);
extern void (*put_awaited_messages)(struct byte_writer *piece, const struct recorder *recorder,
                                    awaited_message_writer *put) RUNTIME_API(put_awaited_messages);
