/* Turns what the recorders hold into a piece. They must be stopped. Async-signal-safe. */
#pragma once

#include "base/byte_stream.h"

/* `begin` and `end` are times on the process's own clock. Check `piece->failed`. */
void take_snapshot(struct byte_writer *piece, uint64_t begin, uint64_t end);
