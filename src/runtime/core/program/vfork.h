/* The child of a vfork runs in its parent's memory, thread variables included. Our vfork, in the machine's runtime.S,
 * keeps it from recording there. */
#pragma once

#include "runtime/core/recorder.h"

/* The child's `current_recorder`. */
extern struct recorder recorder_after_vfork __asm__("partitur_recorder_after_vfork");

/* Sets errno from the system call's result, and returns -1. */
int vfork_has_failed(int result) __asm__("partitur_vfork_has_failed");
