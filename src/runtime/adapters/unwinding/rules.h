/* How to get from a function to its caller, from the .eh_frame tables of the loaded modules.
 *
 * libunwind and libgcc take the loader's lock or one of their own, and libdw calls malloc; a sample may have
 * interrupted any of those. This takes no lock and allocates nothing. */
#pragma once

#include "base/compiler.h"

/* Where the canonical frame address is: the stack pointer before the call. */
enum frame_base {
    BASE_UNKNOWN,
    BASE_FROM_SP,
    BASE_FROM_BP,
    BASE_STORED_AT_BP, /* in a function that realigns its stack */
    BASE_OF_SIGNAL,    /* the stack pointer is at the kernel's signal frame */
    BASE_OF_THREAD,    /* there is no caller */
};

/* Where the caller's frame pointer is. */
enum bp_place { BP_KEPT, BP_AT_BASE, BP_AT_BP, BP_LOST };

struct unwind_rule {
    int32_t base_offset, bp_offset;
    uint8_t base, bp;
    bool is_stub;        /* in a procedure linkage table */
    int32_t link_offset; /* of the stored link register from the base, or 0 while it holds the return address */
    uintptr_t function;  /* where the code that the rule's table covers begins, or 0 */
};

/* False where the C library is too old to find a module without a lock. The rest then takes the loader's. */
bool can_find_rules(void);

bool is_in_module(uintptr_t address);
bool are_in_one_module(uintptr_t address, uintptr_t other);

struct unwind_rule find_rule(uintptr_t address);

/* With a module's .eh_frame_hdr, or NULL. That and the lengths of the entries are the linker's work, and are trusted.
 * The entries' contents may be anything that an assembler was given. */
struct unwind_rule find_rule_in_index(const uint8_t *index, uintptr_t address);
