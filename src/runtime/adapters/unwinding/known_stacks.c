#include "runtime/adapters/unwinding/known_stacks.h"

#include <string.h>

#include "runtime/adapters/unwinding/naming.h"

/* The words are compared from the innermost on, so none is read unless the walk would have read it too. */
READS_STACK static inline bool still_holds(const struct known_stack *stack, struct registers registers, uintptr_t limit)
{
    if (stack->sp != registers.sp || stack->limit != limit ||
        stack->generation != atomic_load_explicit(&code_generation, memory_order_relaxed))
        return false;
    for (const struct evidence *word = stack->evidence; word < stack->evidence + stack->evidence_count; word++)
        if ((likely(word->address) ? *(const uintptr_t *)word->address : registers.bp) != word->value)
            return false;
    return true;
}

static void keep(struct known_stack *kept, const struct known_stack *stack, struct arena *arena)
{
    size_t evidence_size = stack->evidence_count * sizeof *stack->evidence,
           path_size = stack->path.count * sizeof *stack->path.entries, size = evidence_size + path_size;
    size_t room = size <= kept->room ? kept->room : size + kept->room;
    char *memory = size <= kept->room ? (char *)kept->evidence : arena_allocate(arena, room);
    if (!memory)
        return;
    *kept = *stack;
    kept->room = room;
    kept->evidence = memcpy(memory, stack->evidence, evidence_size);
    kept->path.entries = memcpy(memory + evidence_size, stack->path.entries, path_size);
}

/* Returns whether it may be kept. */
static COLD bool walk_anew(struct known_stacks *known, struct arena *arena, struct registers registers,
                           const uintptr_t *slot, uintptr_t limit)
{
    uint32_t generation = code_generation;
    struct walk walk = {arena, own_stack, limit, false, known->steps, known->evidence};
    walk_stack(&walk, registers);
    known->walked_steps += walk.count;
    /* The function that is being called gets a frame of its own. */
    for (; walk.count > 0 && walk.steps->slot <= (uintptr_t)slot; walk.count--)
        walk.steps++;
    struct known_stack *stack = &known->newest;
    *stack =
        (struct known_stack){registers.sp, limit, generation, walk.evidence_count, known->evidence, {known->entries}};
    bool may_name = may_name_sites();
    make_path(&stack->path, walk.steps, walk.count, walk.is_cut, limit, may_name);
    for (uint32_t i = 0; i < walk.count; i++)
        stack->context = mix_hash(stack->context, (uintptr_t)walk.steps[i].site);
    /* A coroutine's stack may be freed. */
    return may_name && !walk.is_cut && walk.evidence && registers.sp >= own_stack.low && registers.sp < own_stack.high;
}

__attribute__((noinline)) const struct known_stack *find_callers(struct known_stacks *known, struct arena *arena,
                                                                 const uintptr_t *slot, uintptr_t limit, uint64_t hint)
{
    struct registers registers = own_registers();
    uint64_t hash = mix_hash(mix_hash(hint, *slot), registers.sp);
    struct known_stack *first = &known->stacks[(hash >> 32) % KNOWN_STACK_COUNT],
                       *second = &known->stacks[(hash >> 48) % KNOWN_STACK_COUNT];
    if (likely(still_holds(first, registers, limit)))
        return first;
    if (still_holds(second, registers, limit))
        return second;
    if (walk_anew(known, arena, registers, slot, limit))
        keep(!first->sp || (second->sp && known->walked_steps * 0x9e3779b97f4a7c15 >> 63) ? first : second,
             &known->newest, arena);
    return &known->newest;
}
