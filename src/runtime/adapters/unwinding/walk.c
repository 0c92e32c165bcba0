#include "runtime/adapters/unwinding/walk.h"

#include "base/pages.h"
#include "machine/conventions.h"
#include "machine/instructions.h"

enum { WORD = sizeof(uintptr_t), LONGEST_SEARCH = 256 << 10 };

_Thread_local struct stack_range own_stack;

static READS_STACK inline bool read_word(const struct walk *walk, uintptr_t address, uintptr_t *word)
{
    if (unlikely(address % WORD ||
                 ((address < walk->range.low || address >= walk->range.high) && !is_readable(address))))
        return false;
    *word = *(const uintptr_t *)address;
    return true;
}

static bool leave_signal_frame(struct walk *walk, struct registers *registers)
{
    uintptr_t context = registers->sp + CONTEXT_IN_SIGNAL_FRAME;
    registers->lacks_bp = false;
    return (!HAS_LINK_REGISTER || read_word(walk, context + CONTEXT_LINK, &walk->link_register)) &&
           read_word(walk, context + CONTEXT_PC, &registers->pc) &&
           read_word(walk, context + CONTEXT_BP, &registers->bp) &&
           read_word(walk, context + CONTEXT_SP, &registers->sp);
}

/* Where a function's return address lies, or else a place below the caller's frame. */
ALWAYS_INLINE uintptr_t slot_of(const struct unwind_rule *rule, uintptr_t base)
{
    return base + (uintptr_t)(HAS_LINK_REGISTER && rule->link_offset ? rule->link_offset : -WORD);
}

ALWAYS_INLINE bool find_return_address(const struct walk *walk, const struct unwind_rule *rule, uintptr_t sp,
                                       struct registers *caller)
{
    if (HAS_LINK_REGISTER && !rule->link_offset) {
        caller->pc = plain_address(walk->link_register);
        return caller->pc && caller->sp >= sp;
    }
    if (unlikely(caller->sp <= sp || !read_word(walk, slot_of(rule, caller->sp), &caller->pc)))
        return false;
    caller->pc = plain_address(caller->pc);
    return true;
}

/* Makes them the caller's registers. A failure leaves them as they were. */
ALWAYS_INLINE bool follow_rule(const struct walk *walk, const struct unwind_rule *rule, struct registers *registers)
{
    struct registers caller = *registers;
    caller.sp += (uintptr_t)rule->base_offset;
    if (unlikely(rule->base != BASE_FROM_SP)) {
        caller.sp = registers->bp + (uintptr_t)rule->base_offset;
        if ((rule->base != BASE_FROM_BP && rule->base != BASE_STORED_AT_BP) || registers->lacks_bp ||
            (rule->base == BASE_STORED_AT_BP && !read_word(walk, caller.sp, &caller.sp)))
            return false;
    }
    if (unlikely(!find_return_address(walk, rule, registers->sp, &caller)))
        return false;
    if (rule->bp != BP_KEPT) {
        /* In an epilogue it lies in the red zone, where signals leave it alone. */
        uintptr_t saved = (rule->bp == BP_AT_BASE ? caller.sp : registers->bp) + (uintptr_t)rule->bp_offset;
        caller.bp_source = saved;
        caller.lacks_bp =
            rule->bp == BP_LOST || saved + RED_ZONE < registers->sp || !read_word(walk, saved, &caller.bp);
    }
    *registers = caller;
    return true;
}

static bool follows_call(uintptr_t address)
{
    return is_in_module(address) && is_readable(address - LONGEST_CALL) && is_readable(address - 1) &&
           may_follow_call(address);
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

/* For assembly code without tables, and for a blocked thread, whose frame pointer the kernel does not tell.
 * With a link register, the place of a return address does not tell where the caller's frame begins. */
static COLD bool guess_caller(const struct walk *walk, const struct site *site, struct registers *registers)
{
    if (HAS_LINK_REGISTER || registers->sp < walk->range.low)
        return false;
    struct registers caller = {.lacks_bp = site->rule.base != BASE_FROM_BP};
    uintptr_t first = registers->sp, function = site->rule.function;
    first += site->rule.base == BASE_FROM_BP ? size_of_locals(function, site->address - function) : 0;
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
static READS_STACK void note_evidence(struct walk *walk, const struct unwind_rule *rule, const struct registers *callee,
                                      const struct registers *caller)
{
    if (rule->base != BASE_FROM_SP || rule->bp == BP_AT_BP)
        walk->evidence[walk->evidence_count++] = (struct evidence){callee->bp_source, callee->bp};
    if (rule->base == BASE_STORED_AT_BP)
        walk->evidence[walk->evidence_count++] =
            (struct evidence){callee->bp + (uintptr_t)rule->base_offset, caller->sp};
    /* As it is stored, perhaps with a signature. */
    uintptr_t slot = slot_of(rule, caller->sp);
    walk->evidence[walk->evidence_count++] =
        (struct evidence){slot, HAS_LINK_REGISTER ? *(const uintptr_t *)slot : caller->pc};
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
        uintptr_t slot = has_caller ? slot_of(&site->rule, registers.sp) : registers.sp;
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
        if (HAS_LINK_REGISTER)
            walk->link_register = 0;
        is_call = true;
        callee = site->rule.is_stub ? 0 : site->rule.function;
    }
    walk->count = (uint32_t)(next - walk->steps);
    walk->is_cut = !is_whole;
}
