#include "runtime/adapters/unwinding/walk.h"

#include <string.h>
#include <ucontext.h>

#include "runtime/core/machine.h"

enum { WORD = sizeof(uintptr_t), RED_ZONE = 128, LONGEST_SEARCH = 256 << 10, LONGEST_CALL = 7 };

_Thread_local struct stack_range own_stack;

static READS_STACK inline bool read_word(const struct walk *walk, uintptr_t address, uintptr_t *word)
{
    if (unlikely(address % WORD ||
                 ((address < walk->range.low || address >= walk->range.high) && !is_readable(address))))
        return false;
    *word = *(const uintptr_t *)address;
    return true;
}

static bool leave_signal_frame(const struct walk *walk, struct registers *registers)
{
    uintptr_t saved = registers->sp + offsetof(ucontext_t, uc_mcontext.gregs);
    registers->lacks_bp = false;
    return read_word(walk, saved + (size_t)REG_RIP * WORD, &registers->pc) &&
           read_word(walk, saved + (size_t)REG_RBP * WORD, &registers->bp) &&
           read_word(walk, saved + (size_t)REG_RSP * WORD, &registers->sp);
}

/* Makes them the caller's registers. A failure leaves them as they were. */
ALWAYS_INLINE bool follow_rule(const struct walk *walk, const struct unwind_rule *rule, struct registers *registers)
{
    struct registers caller = *registers;
    caller.sp += (uintptr_t)rule->base_offset;
    if (unlikely(rule->base != BASE_FROM_RSP)) {
        caller.sp = registers->bp + (uintptr_t)rule->base_offset;
        if ((rule->base != BASE_FROM_RBP && rule->base != BASE_STORED_AT_RBP) || registers->lacks_bp ||
            (rule->base == BASE_STORED_AT_RBP && !read_word(walk, caller.sp, &caller.sp)))
            return false;
    }
    if (unlikely(caller.sp <= registers->sp || !read_word(walk, caller.sp - WORD, &caller.pc)))
        return false;
    if (rule->rbp != RBP_KEPT) {
        /* In an epilogue it lies in the red zone, where signals leave it alone. */
        uintptr_t saved = (rule->rbp == RBP_AT_BASE ? caller.sp : registers->bp) + (uintptr_t)rule->rbp_offset;
        caller.bp_source = saved;
        caller.lacks_bp =
            rule->rbp == RBP_LOST || saved + RED_ZONE < registers->sp || !read_word(walk, saved, &caller.bp);
    }
    *registers = caller;
    return true;
}

static bool follows_call(uintptr_t address)
{
    if (!is_in_module(address) || !is_readable(address - LONGEST_CALL) || !is_readable(address - 1))
        return false;
    const uint8_t *end = (const uint8_t *)address;
    for (int length = 2; length <= LONGEST_CALL; length++)
        if (end[-length] == OPCODE_INDIRECT && (end[1 - length] & 0x38) == 0x10)
            return true;
    return end[-5] == OPCODE_CALL;
}

/* The stack also holds what earlier calls have left. A call that names its callee must name this function; after any
 * other, the next step must lead to a return address too. */
static bool may_be_caller(const struct walk *walk, const struct site *callee, struct registers caller)
{
    const struct site *site = follows_call(caller.pc) ? site_at(walk->arena, caller.pc - 1, 0, true) : NULL;
    if (!site || !site->rule.function)
        return false;
    if (site->callee && callee->rule.function)
        return site->callee == callee->rule.function;
    if (site->callee && (site->callee > callee->address || find_rule(site->callee).function))
        return false;
    return follow_rule(walk, &site->rule, &caller) ? follows_call(caller.pc) : caller.lacks_bp;
}

/* What the prologue has subtracted from the stack pointer, as far as it is plain to see. */
static uintptr_t size_of_locals(const struct site *site)
{
    enum { LONGEST_PROLOGUE = 48, OPCODE_SIZE = 3 };
    const uint8_t *code = (const uint8_t *)site->rule.function;
    size_t length = site->address - site->rule.function;
    length = length < LONGEST_PROLOGUE ? length : LONGEST_PROLOGUE;
    for (size_t at = 0; at + OPCODE_SIZE + sizeof(int32_t) <= length; at++) {
        int32_t size = code[at + OPCODE_SIZE];
        if (memcmp(code + at, "\x48\x81\xec", OPCODE_SIZE) == 0)
            memcpy(&size, code + at + OPCODE_SIZE, sizeof size);
        else if (memcmp(code + at, "\x48\x83\xec", OPCODE_SIZE) != 0 &&
                 memcmp(code + at, "\x48\x83\xc4\x80", OPCODE_SIZE + 1) != 0)
            continue;
        return size > 0 ? (uintptr_t)size & -(uintptr_t)WORD : 0;
    }
    return 0;
}

/* For assembly code without tables, and for a blocked thread, whose %rbp the kernel does not tell. */
static COLD bool guess_caller(const struct walk *walk, const struct site *site, struct registers *registers)
{
    if (registers->sp < walk->range.low)
        return false;
    struct registers caller = {.lacks_bp = site->rule.base != BASE_FROM_RBP};
    uintptr_t first = registers->sp + (site->rule.base == BASE_FROM_RBP ? size_of_locals(site) : 0);
    for (uintptr_t slot = first; slot < walk->range.high && slot - first < LONGEST_SEARCH; slot += WORD) {
        caller.sp = slot + WORD;
        if (read_word(walk, slot, &caller.pc) && read_word(walk, slot - WORD, &caller.bp) &&
            may_be_caller(walk, site, caller)) {
            *registers = caller;
            return true;
        }
    }
    return false;
}

/* `callee` has the registers before the rule was followed. */
static void note_evidence(struct walk *walk, const struct unwind_rule *rule, const struct registers *callee,
                          const struct registers *caller)
{
    if (rule->base != BASE_FROM_RSP || rule->rbp == RBP_AT_RBP)
        walk->evidence[walk->evidence_count++] = (struct evidence){callee->bp_source, callee->bp};
    if (rule->base == BASE_STORED_AT_RBP)
        walk->evidence[walk->evidence_count++] =
            (struct evidence){callee->bp + (uintptr_t)rule->base_offset, caller->sp};
    walk->evidence[walk->evidence_count++] = (struct evidence){caller->sp - WORD, caller->pc};
}

void walk_stack(struct walk *walk, struct registers registers)
{
    struct step *next = walk->steps, *last = next + DEEPEST_STACK - 2;
    uintptr_t callee = 0;
    bool is_whole = false;
    for (bool is_call = false; next < last;) {
        struct site *site = site_at(walk->arena, registers.pc - is_call, 0, is_call);
        if (unlikely(!site))
            break;
        if (unlikely(site->rule.base >= BASE_OF_SIGNAL)) {
            is_whole = site->rule.base == BASE_OF_THREAD;
            if (is_whole || !leave_signal_frame(walk, &registers))
                break;
            walk->evidence = NULL;
            is_call = false;
            callee = 0;
            *next++ = (struct step){site, registers.sp - WORD};
            continue;
        }
        struct registers before = registers;
        bool has_caller = likely(follow_rule(walk, &site->rule, &registers)) ||
                          (walk->may_guess && guess_caller(walk, site, &registers));
        if (walk->evidence && has_caller)
            note_evidence(walk, &site->rule, &before, &registers);
        uintptr_t slot = has_caller ? registers.sp - WORD : registers.sp;
        if (unlikely(site->callee != callee && site->callee && callee)) {
            struct site *tail_calls = site_at(walk->arena, site->address, callee, true);
            if (tail_calls)
                *next++ = (struct step){tail_calls, slot};
        }
        *next++ = (struct step){site, slot};
        /* One step may be too many, and is dropped later. */
        is_whole = has_caller && (slot + WORD >= walk->limit || !registers.pc);
        if (unlikely(is_whole || !has_caller))
            break;
        is_call = true;
        callee = site->rule.is_stub ? 0 : site->rule.function;
    }
    walk->count = (uint32_t)(next - walk->steps);
    walk->is_cut = !is_whole;
}
