/* Stands between the kernel and the program's signal handlers, unseen by the program.
 *
 * A signal that would end the process first makes it write a checkpoint. One that arrives inside the runtime waits
 * until the event is complete, so that its handler can be measured. */
#pragma once

#include "runtime/core/recorder.h"

void signals_start(void);

/* Lets the calling thread survive an overflow of its stack for long enough, unless it has a signal stack already. */
void use_signal_stack(struct recorder *recorder) RUNTIME_API(use_signal_stack);

/* Until the thread returns or jumps out of it. */
bool is_in_signal_handler(void);
/* True in a handler, unless its signal came from `raise`. */
bool has_interrupted_code(void);
/* The same, unless that code was the program's own, or was waiting in a system call. */
bool has_interrupted_library_code(void);
void note_jump_out_of_handler(void);
