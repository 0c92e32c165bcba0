/* Checkpoints: the process's piece on disk, replacing the last one atomically, while the measurement goes on. A process
 * that ends without the others leaves one as its result. Everything here is async-signal-safe. */
#pragma once

#include "runtime/core/api.h"

/* Before this, after checkpoints_end, and in a child process, the functions below write nothing. */
void checkpoints_start(void);

/* Returns how long the threads were held up, in ticks. They record that as a call if `shows_pause`. */
uint64_t write_checkpoint(bool shows_pause);

enum fate { MAY_GO_ON, IS_ENDING, IS_DYING };

/* Also makes the other ranks write theirs, and waits for them briefly: the launcher is about to kill them. Once a
 * thread IS_DYING, the others get no further than their next event. */
void write_last_checkpoint(const char *how, enum fate fate) RUNTIME_API(write_last_checkpoint);

/* Never returns if another thread is dying, so that the process ends as it would have. */
void yield_to_dying_thread(void);

/* For changing what a checkpoint reads while the recorders are stopped. Signals wait meanwhile. */
void exclude_checkpoints(void);
void allow_checkpoints(void);

/* When the results are safe: removes the piece. */
void checkpoints_end(void);

/* For a process that ends because it has run out of memory or descriptors. */
void make_room_for_results(void);

/* Gives back the disk space that was set aside for the results. */
void release_reserve(void);
