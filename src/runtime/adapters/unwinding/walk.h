/* Reads a thread's stack. Async-signal-safe, and never reads memory that may not be there. */
#pragma once

#include "machine/processor.h"
#include "runtime/adapters/unwinding/sites.h"

enum { DEEPEST_STACK = 2048, MOST_EVIDENCE = 3 * DEEPEST_STACK };

/* Sanitizers must not object to reading another function's frame. */
#define READS_STACK __attribute__((no_sanitize("address", "thread")))

struct registers {
    uintptr_t pc, sp, bp;
    bool lacks_bp;
    uintptr_t bp_source; /* where it was read, or 0 */
};

struct stack_range {
    uintptr_t low, high;
};

/* The calling thread's; empty until begin_unwinding. */
extern _Thread_local struct stack_range own_stack __attribute__((tls_model("initial-exec")));

/* A word that has decided a walk. The address 0 stands for the frame pointer at its start. */
struct evidence {
    uintptr_t address, value;
};

/* A function on the stack, or the tail calls that it went through; `slot` holds the function's return address. */
struct step {
    struct site *site;
    uintptr_t slot;
};

struct walk {
    struct arena *arena;
    struct stack_range range;  /* of the thread's own stack; reading any other is slow */
    uintptr_t limit;           /* functions whose slot is here or above are left out */
    bool may_guess;            /* where the tables do not tell, to look for what seems to be a return address */
    struct step *steps;        /* room for DEEPEST_STACK, the innermost first */
    struct evidence *evidence; /* optional, with room for MOST_EVIDENCE; becomes NULL at a signal handler */
    uintptr_t link_register;   /* of the innermost function, or 0 */
    uint32_t count, evidence_count;
    bool is_cut; /* the outermost functions are missing */
};

void walk_stack(struct walk *walk, struct registers registers);

/* The registers of the function that this is inlined into. */
ALWAYS_INLINE struct registers own_registers(void)
{
    struct registers registers = {0};
    read_own_registers(&registers.pc, &registers.sp, &registers.bp);
    return registers;
}
