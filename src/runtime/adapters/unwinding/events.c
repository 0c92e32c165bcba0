/* What happens at an event. */
#include "runtime/adapters/sampling/threads.h"
#include "runtime/core/signals.h"
#include "runtime/core/unwinding.h"

static uint64_t mix(uint64_t hash, uintptr_t word)
{
    return (hash ^ hash >> 29 ^ word) * 0x9e3779b97f4a7c15;
}

/* Reading symbols calls malloc, which a signal may have interrupted. */
static bool may_name(void)
{
    return !is_in_signal_handler();
}

static void give_last_call_its_line(struct recorder *recorder, struct unwinding *unwinding)
{
    if (unwinding->last_call && unwinding->event_path.place && recorder->last_event_at > unwinding->last_call_began_at)
        add_time_to_line(recorder, unwinding->last_call, unwinding->event_path.place,
                         recorder->last_event_at - unwinding->last_call_began_at);
    unwinding->last_call = NULL;
}

/* `context` is that of the event that ends it. */
static void end_gap(struct recorder *recorder, const struct footing *footing, uint64_t context, uint64_t time)
{
    struct unwinding *unwinding = recorder->unwinding;
    record_gap(recorder, footing, mix(mix(unwinding->context, 0), context), time, may_name());
    unwinding->context = context;
}

void leave_unwound_frames(struct recorder *recorder, uint64_t time)
{
    struct unwinding *unwinding = recorder->unwinding;
    if (!runs_program_code(base_frame(recorder)))
        return;
    give_last_call_its_line(recorder, unwinding);
    struct footing footing = find_footing(recorder);
    end_gap(recorder, &footing, mix(0, (uintptr_t)recorder->frames[footing.base].node), time);
    move_to_path(recorder, &footing, &(struct path){0}, time > recorder->last_event_at ? time : recorder->last_event_at,
                 time);
}

static void enter_callers(struct recorder *recorder, struct unwinding *unwinding, const uintptr_t *slot)
{
    give_last_call_its_line(recorder, unwinding);
    struct footing footing = find_footing(recorder);
    struct walk walk = {&recorder->arena, own_stack, footing.limit, false, unwinding->own_steps};
    walk_stack(&walk, own_registers());
    unwinding->walked_steps += walk.count;
    /* The function that is being called gets a frame of its own. */
    for (; walk.count > 0 && walk.steps->slot <= (uintptr_t)slot; walk.count--)
        walk.steps++;
    make_path(&unwinding->event_path, walk.steps, walk.count, walk.is_cut, footing.limit, may_name());
    uint64_t context = (uintptr_t)recorder->frames[footing.base].node, now = recorder_now(recorder);
    for (uint32_t i = 0; i < walk.count; i++)
        context = mix(context, (uintptr_t)walk.steps[i].site);
    end_gap(recorder, &footing, context, now);

    /* What no sample accounts for belongs to the function that both events have in common. For a short gap that is not
     * worth a timestamp. */
    uint64_t last = recorder->last_event_at;
    move_to_path(recorder, &footing, &unwinding->event_path, last, now > last + shortest_sampled_gap ? now : last);
    recorder->last_event_at = now > recorder->last_event_at ? now : recorder->last_event_at;
}

void follow_stack(struct recorder *recorder, const uintptr_t *slot, bool is_returning)
{
    const struct frame *base = base_frame(recorder);
    bool is_alive = is_returning ? base->slot == slot : base->slot > slot && *base->slot == base->return_address;
    if (unlikely(!is_alive || detours_of(recorder) & DETOUR_UNWOUND)) {
        leave_frames_that_ended(recorder, slot, is_returning);
        base = base_frame(recorder);
    }
    struct unwinding *unwinding = recorder->unwinding;
    if (runs_program_code(base)) {
        if (is_returning)
            leave_unwound_frames(recorder, recorder_now(recorder));
        else
            enter_callers(recorder, unwinding, slot);
        return;
    }
    if (atomic_load_explicit(&unwinding->sample_count, memory_order_relaxed))
        discard_samples(unwinding);
    if (is_returning) {
        unwinding->last_call = base->node;
        unwinding->last_call_began_at = base->entered;
    }
}

uint64_t count_unwound_steps(const struct recorder *recorder)
{
    return recorder->unwinding ? recorder->unwinding->walked_steps : 0;
}
