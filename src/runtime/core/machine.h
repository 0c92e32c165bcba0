/* What C cannot say; see machine_x86_64.S. */
#pragma once

#include "base/compiler.h"

/* Must run before the first call_preserving_registers. */
void machine_start(void);

/* Calls ordinary code from a hook: keeps every register, vector and x87 ones too, and aligns the stack. The caller must
 * be compiled without a red zone. */
ALWAYS_INLINE void call_preserving_registers(void (*function)(const uintptr_t *), const uintptr_t *argument)
{
    __asm__ volatile("call partitur_call_preserving_registers" : : "a"(function), "d"(argument) : "memory", "cc");
}

void call_on_stack(void (*function)(void *), void *argument, void *stack_top) __asm__("partitur_call_on_stack");

/* Whether a function with this return address is a signal handler that the kernel has called. */
bool returns_from_signal(uintptr_t return_address);
