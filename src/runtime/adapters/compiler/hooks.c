/* The fast paths. On x86-64, this file is compiled without vector registers and without a red zone. */
#include "runtime/adapters/compiler/hooks.h"

#include "machine/conventions.h"
#include "runtime/adapters/compiler/patch.h"
#include "runtime/adapters/counters/counters.h"
#include "runtime/core/events.h"

/* Each returns false if the slow path must do the work instead. */
ALWAYS_INLINE bool try_enter(struct recorder *recorder, unsigned mode, uintptr_t site, const uintptr_t *slot)
{
    child_entry entry = find_child(&recorder->top->node->children, site);
    /* The tag marks a function that pushes a register around the hook, and is that register's size. */
    slot = (const uintptr_t *)((const char *)slot + (entry & CHILD_TAG));
    if (unlikely(entry <= CHILD_IGNORED))
        return entry == CHILD_IGNORED;
    if (unlikely(!top_frame_encloses(recorder, slot) || recorder->top == recorder->last_frame ||
                 !trace_has_room(recorder, mode)))
        return false;
    struct frame *frame = push_frame(recorder, entry_node(entry), slot);
    record_enter(recorder, mode, frame, read_clock(mode));
    return true;
}

ALWAYS_INLINE bool try_leave(struct recorder *recorder, unsigned mode, uintptr_t site, const uintptr_t *slot)
{
    /* The hook of an inlined function has the slot of the function that it is in. */
    child_entry entry = HOOKS_ARE_INLINED ? find_child(&recorder->known_keys, site) : 0;
    if (HOOKS_ARE_INLINED && unlikely(entry <= CHILD_IGNORED))
        return entry == CHILD_IGNORED;
    struct frame *frame = recorder->top;
    if (unlikely(frame->slot != slot))
        return patching_has_failed && frame->slot > slot && frame->slot != lasting_slot;
    if (unlikely(!trace_has_room(recorder, mode)))
        return false;
    recorder->top = frame - 1;
    record_leave(recorder, mode, frame, read_clock(mode));
    return true;
}

ALWAYS_INLINE bool try_hook(unsigned mode, bool enters, uintptr_t site, const uintptr_t *slot)
{
    struct recorder *recorder = current_recorder;
    if (unlikely(state_of(recorder) != RECORDER_FREE))
        return state_of(recorder) != RECORDER_UNBORN;
    if (mode & MODE_SYSTEM_CLOCK)
        mode |= recorder->mode;
    set_state(recorder, RECORDER_BUSY);
    bool done = likely(!detours_of(recorder)) && (!(mode & MODE_OBSERVED) || count_quickly(recorder)) &&
                (enters ? try_enter(recorder, mode, site, slot) : try_leave(recorder, mode, site, slot));
    set_state(recorder, RECORDER_FREE);
    if (unlikely(detours_of(recorder) & DETOUR_SIGNAL) && done)
        call_preserving_registers(hook_was_interrupted, NULL);
    return done;
}

/* On x86-64, GCC calls these before the prologue and after the epilogue, where arguments and results are in
 * registers. */
ALWAYS_INLINE void gcc_hook(unsigned mode, bool enters, const uintptr_t *stack)
{
    if (unlikely(!try_hook(mode, enters, stack[0], stack + 1)))
        call_preserving_registers(enters ? enter_hook_slowly : leave_hook_slowly, stack);
}

/* Those of -finstrument-functions are ordinary calls from a function with a frame pointer, above which its return
 * address lies. One that was made as a tail call returns to the function's caller, whose call must never be patched. */
ALWAYS_INLINE void portable_hook(unsigned mode, bool enters, const uintptr_t *frame, uintptr_t function,
                                 uintptr_t call_site)
{
    uintptr_t site = frame[1];
    const uintptr_t *slot = site == call_site ? frame + 1 : (const uintptr_t *)frame[0] + 1;
    if (likely(try_hook(mode, enters, site, slot)))
        return;
    if (HOOKS_ARE_INLINED && site != call_site && pass_over_inlined_hook(site, function))
        return;
    if (enters)
        enter_function_slowly(site, slot, 0);
    else
        leave_function_slowly(site, slot, site != call_site);
}

#define DEFINE_HOOKS(name, mode)                                                                           \
    KEEPS_REGISTERS static void enter_##name(void)                                                         \
    {                                                                                                      \
        gcc_hook(mode, true, OWN_SLOT());                                                                  \
    }                                                                                                      \
    KEEPS_REGISTERS static void leave_##name(void)                                                         \
    {                                                                                                      \
        gcc_hook(mode, false, OWN_SLOT());                                                                 \
    }                                                                                                      \
    static void function_enter_##name(void *function, void *call_site)                                     \
    {                                                                                                      \
        portable_hook(mode, true, __builtin_frame_address(0), (uintptr_t)function, (uintptr_t)call_site);  \
    }                                                                                                      \
    static void function_exit_##name(void *function, void *call_site)                                      \
    {                                                                                                      \
        portable_hook(mode, false, __builtin_frame_address(0), (uintptr_t)function, (uintptr_t)call_site); \
    }                                                                                                      \
    static const struct hooks name = {(void (*)(void))enter_##name, (void (*)(void))leave_##name,          \
                                      function_enter_##name, function_exit_##name, recorder_note_unwinding}

DEFINE_HOOKS(profiling, MODE_PROFILE);
DEFINE_HOOKS(tracing, MODE_TRACE);
DEFINE_HOOKS(profiling_and_tracing, MODE_PROFILE | MODE_TRACE);
DEFINE_HOOKS(with_system_clock, MODE_SYSTEM_CLOCK);
DEFINE_HOOKS(observed, MODE_PROFILE | MODE_OBSERVED);

struct hooks hooks_for_mode(unsigned mode)
{
    if (mode & MODE_OBSERVED)
        return observed;
    if (mode & MODE_SYSTEM_CLOCK)
        return with_system_clock;
    return mode == MODE_PROFILE ? profiling : mode == MODE_TRACE ? tracing : profiling_and_tracing;
}
