/* What instrumented functions call on entry and return. */
#pragma once

#include "runtime/adapters/compiler/module_link.h"

/* hooks.c has the fast paths. */
struct hooks hooks_for_mode(unsigned mode);

/* slow_hooks.c has the rest. `slot` holds the function's return address, and `site` is where the hook returns to. */
void enter_function_slowly(uintptr_t site, const uintptr_t *slot, unsigned tag);
void leave_function_slowly(uintptr_t site, const uintptr_t *slot, bool may_patch);

/* Whether the hook belongs to a copy of `function` that was inlined into another. It is then never called again. */
bool pass_over_inlined_hook(uintptr_t site, uintptr_t function);

/* For GCC's hooks on x86-64, from the stack pointer that they were called with. */
void enter_hook_slowly(const uintptr_t *stack);
void leave_hook_slowly(const uintptr_t *stack);

/* After a fast path during which a signal has arrived. */
void hook_was_interrupted(const uintptr_t *stack);
