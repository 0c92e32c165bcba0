/* What C cannot say. The processor's own header has the inline functions and macros:
 *
 * OWN_SLOT()                  where the running function's return address lies
 * call_preserving_registers   calls ordinary code from a hook, keeping every argument and result register
 * direct_system_call          touches neither errno nor vector registers, and is no cancellation point; a failure
 *                             gives the negated error
 * direct_readlink             likewise
 * read_cycle_counter
 * read_own_registers          the program counter, stack pointer and frame pointer of the function that it is in
 * plain_address               a return address without its signature
 */
#pragma once

#include <ucontext.h>

#include "base/compiler.h"

#if defined __x86_64__
#include "machine/x86_64/processor.h"
#elif defined __aarch64__
#include "machine/aarch64/processor.h"
#endif

/* A register of the interrupted code, by one of the offsets CONTEXT_PC, CONTEXT_SP, CONTEXT_BP and CONTEXT_LINK. */
static inline uintptr_t context_register(const ucontext_t *context, size_t offset)
{
    return *(const uintptr_t *)((const char *)context + offset);
}

/* Must run before the first call_preserving_registers. */
void processor_start(void);

void call_on_stack(void (*function)(void *), void *argument, void *stack_top) __asm__("partitur_call_on_stack");

/* Whether it ticks evenly, and alike on all cores. The texts are the kernel's clock source and those that it offers. */
bool is_cycle_counter_invariant(const char *current_source, const char *available_sources);

/* Whether the signal has broken off a system call, or one is about to be made again. */
bool was_in_system_call(const ucontext_t *interrupted);

/* No caller of the function whose return address is in `slot` has its own below the result. */
const uintptr_t *lowest_slot_of_callers(const uintptr_t *slot);
