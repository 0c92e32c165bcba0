/* How to get from a function to its caller, from the .eh_frame tables of the loaded modules.
 *
 * libunwind and libgcc take the loader's lock or one of their own, and libdw calls malloc; a sample may have
 * interrupted any of those. This takes no lock and allocates nothing. */
#pragma once

#include "base/compiler.h"

/* Where the canonical frame address is: the stack pointer before the call, just above the return address. */
enum frame_base {
    BASE_UNKNOWN,
    BASE_FROM_RSP,
    BASE_FROM_RBP,
    BASE_STORED_AT_RBP, /* in a function that realigns its stack */
    BASE_OF_SIGNAL,     /* the stack pointer is at a ucontext_t */
    BASE_OF_THREAD,     /* there is no caller */
};

/* Where the caller's %rbp is. */
enum rbp_place { RBP_KEPT, RBP_AT_BASE, RBP_AT_RBP, RBP_LOST };

struct unwind_rule {
    int32_t base_offset, rbp_offset;
    uint8_t base, rbp;
    bool is_stub;       /* in a procedure linkage table */
    uintptr_t function; /* where the code that the rule's table covers begins, or 0 */
};

/* False where the C library is too old to find a module without a lock. */
bool can_find_rules(void);

bool is_in_module(uintptr_t address);

struct unwind_rule find_rule(uintptr_t address);

/* With a module's .eh_frame_hdr, or NULL. That and the lengths of the entries are the linker's work, and are trusted.
 * The entries' contents may be anything that an assembler was given. */
struct unwind_rule find_rule_in_index(const uint8_t *index, uintptr_t address);
