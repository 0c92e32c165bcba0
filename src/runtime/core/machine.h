/* What C cannot say; see machine_x86_64.S. */
#pragma once

#include "runtime/core/api.h"

/* Must run before the first call_preserving_registers. */
void machine_start(void);

/* Calls ordinary code from a hook: keeps every argument and result register, and aligns the stack. The caller must
 * be compiled without a red zone. */
ALWAYS_INLINE void call_preserving_registers(void (*function)(const uintptr_t *), const uintptr_t *argument)
{
    __asm__ volatile("call partitur_call_preserving_registers" : : "a"(function), "d"(argument) : "memory", "cc");
}

/* Touches neither errno nor vector registers, and is no cancellation point. A failure gives the negated error. */
ALWAYS_INLINE long direct_system_call(long number, long first, void *second, long third)
{
    __asm__ volatile("syscall" : "+a"(number) : "D"(first), "S"(second), "d"(third) : "rcx", "r11", "memory");
    return number;
}

void call_on_stack(void (*function)(void *), void *argument, void *stack_top) __asm__("partitur_call_on_stack");

enum { OPCODE_CALL = 0xe8, OPCODE_INDIRECT = 0xff };

/* Five bytes from OPCODE_CALL on, six from OPCODE_INDIRECT on, or something else. */
enum call_form { CALL_RELATIVE, CALL_THROUGH_POINTER, CALL_OTHER };
enum call_form call_form_before(uintptr_t return_address);

/* For an instruction that ends in a 32-bit displacement. */
uintptr_t relative_target(uintptr_t end);

/* Where the call before this return address reads its target, itself or through a stub; 0 if it was not such a call. */
uintptr_t import_slot(uintptr_t return_address, bool (*is_readable)(uintptr_t));

/* The function in another module that the call before this return address went to; 0 if it was not such a call. It
 * differs from the running function if that was reached by a tail call. */
uintptr_t imported_callee(uintptr_t return_address, bool (*is_readable)(uintptr_t)) RUNTIME_API(imported_callee);
