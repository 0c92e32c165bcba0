/* Reads and changes machine code. Addresses are those in this process, and must be readable. */
#pragma once

#include "base/compiler.h"

/* Whether the bytes before the address may be a call of any kind. */
bool may_follow_call(uintptr_t address);

/* Where the call before this return address leads, if the instruction itself says so; else 0. */
uintptr_t direct_callee(uintptr_t return_address);

/* The entry of the global offset table that a stub of the procedure linkage table jumps through; 0 for other code.
 * Reads up to LONGEST_STUB bytes. */
uintptr_t slot_of_stub(uintptr_t stub);

/* Where the call before this return address reads its target, itself or through a stub; 0 if it was not such a call. */
uintptr_t import_slot(uintptr_t return_address, bool (*may_read)(uintptr_t));

/* The function in another module that the call before this return address went to; 0 if it was not such a call. It
 * differs from the running function if that was reached by a tail call. */
static inline uintptr_t imported_callee(uintptr_t return_address, bool (*may_read)(uintptr_t))
{
    uintptr_t slot = import_slot(return_address, may_read), callee = 0;
    if (slot)
        __builtin_memcpy(&callee, (const void *)slot, sizeof callee);
    return callee;
}

/* If the four bytes at this offset of a function may end a call or jump: where that leads, or the entry of the global
 * offset table that it goes through. Else 0. */
uintptr_t possible_branch_target(uintptr_t function, size_t offset);

/* What the first bytes of a function subtract from the stack pointer, as far as it is plain to see. */
size_t size_of_locals(uintptr_t function, size_t length);

/* Between a function's return address and that of the entry hook which returns to `site`. */
unsigned bytes_pushed_around_hook(uintptr_t site);

/* Whether the program's first instructions pass this function to the C library as `main`. */
bool is_passed_as_main(uintptr_t entry, uintptr_t function);

/* Code that has no table for unwinding, but is known by its instructions. The address need not be readable. */
enum bare_code { BARE_UNKNOWN, BARE_STUB, BARE_SIGNAL_RETURN };
enum bare_code recognise_bare_code(uintptr_t address);

/* The one store that disables a call. A thread that runs the code sees it as it was or as it will be, never a mix. */
struct patch {
    void *at; /* NULL if the call is of a kind that cannot be disabled */
    uint32_t value;
};

struct patch plan_call_removal(uintptr_t return_address);

/* The code must be writable. */
void apply_patch(struct patch patch);

/* The same for a call or jump in an object file, whose four bytes at `operand` have a relocation of that type. The
 * jump becomes a return. False for other ways to call, as in the large code model. */
bool remove_relocated_call(uint8_t *operand, unsigned type);
