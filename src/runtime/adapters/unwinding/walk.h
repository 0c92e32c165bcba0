/* Reads a thread's stack. Async-signal-safe, and never reads memory that may not be there. */
#pragma once

#include "runtime/adapters/unwinding/sites.h"

enum { DEEPEST_STACK = 2048 };

struct registers {
    uintptr_t pc, sp, bp;
    bool lacks_bp;
};

struct stack_range {
    uintptr_t low, high;
};

/* A function on the stack, or the tail calls that it went through; `slot` holds the function's return address. */
struct step {
    struct site *site;
    uintptr_t slot;
};

struct walk {
    struct arena *arena;
    struct stack_range range; /* of the thread's own stack; reading any other is slow */
    uintptr_t limit;          /* functions whose slot is here or above are left out */
    bool may_guess;           /* where the tables do not tell, to look for what seems to be a return address */
    struct step *steps;       /* room for DEEPEST_STACK, the innermost first */
    uint32_t count;
    bool is_cut; /* the outermost functions are missing */
};

void walk_stack(struct walk *walk, struct registers registers);

/* The registers of the function that this is inlined into. */
ALWAYS_INLINE struct registers own_registers(void)
{
    struct registers registers = {0};
    __asm__ volatile("mov %%rbp, %%rdx; mov %%rsp, %%rcx; lea 0(%%rip), %%rax"
                     : "=a"(registers.pc), "=c"(registers.sp), "=d"(registers.bp));
    return registers;
}
