/* What happens at an event. */
#include "runtime/adapters/unwinding/sampling/samples.h"
#include "runtime/core/unwinding.h"

/* What an event with a known stack costs. */
enum { STEPS_PER_EVENT = 3 };

static void give_last_call_its_line(struct recorder *recorder, struct unwinding *unwinding)
{
    if (unwinding->last_call && unwinding->event_place && recorder->last_event_at > unwinding->last_call_began_at)
        add_time_to_line(recorder, unwinding->last_call, unwinding->event_place,
                         recorder->last_event_at - unwinding->last_call_began_at);
    unwinding->last_call = NULL;
}

/* `context` is that of the event that ends it. */
static void end_gap(struct recorder *recorder, const struct footing *footing, uint64_t context, uint64_t time)
{
    struct unwinding *unwinding = recorder->unwinding;
    give_last_call_its_line(recorder, unwinding);
    context = mix_hash(context, (uintptr_t)recorder->frames[footing->base].node);
    record_gap(recorder, footing, mix_hash(unwinding->context, context), time);
    unwinding->context = context;
}

void leave_unwound_frames(struct recorder *recorder, uint64_t time)
{
    if (!runs_program_code(base_frame(recorder)))
        return;
    struct footing footing = find_footing(recorder);
    end_gap(recorder, &footing, 0, time);
    move_to_path(recorder, &footing, &(struct path){0}, time);
}

/* Time that no sample accounts for stays with the function that both events have in common. */
static void enter_callers(struct recorder *recorder, struct unwinding *unwinding, const uintptr_t *slot)
{
    struct footing footing = find_footing(recorder);
    const struct known_stack *callers =
        find_callers(&unwinding->known, &recorder->arena, slot, footing.limit, unwinding->context);
    end_gap(recorder, &footing, callers->context, 0);
    move_to_path(recorder, &footing, &callers->path, 0);
    unwinding->event_place = callers->path.place;
    unwinding->event_count++;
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
            leave_unwound_frames(recorder, 0);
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
    return recorder->unwinding
               ? recorder->unwinding->known.walked_steps + STEPS_PER_EVENT * recorder->unwinding->event_count
               : 0;
}
