/* A thread that samples those that sleep or block, without disturbing them, and names the sites that signal handlers
 * have found. */
#pragma once

#include "base/compiler.h"

bool onlooker_start(uint64_t period_in_nanoseconds);

/* Waits until it has ended. */
void onlooker_stop(void);
