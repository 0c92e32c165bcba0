/* Makes filtered functions free, by changing the program's code in memory. */
#pragma once

#include <stdatomic.h>

#include "base/compiler.h"

/* Once it is true, hooks of filtered functions go on being called, and return early. */
extern atomic_bool patching_has_failed;

/* Disables the call that returns to `site`. Safe while other threads run it. */
void remove_hook_call(uintptr_t site);
