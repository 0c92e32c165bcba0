#include "runtime/adapters/preload/stack_changes.h"

#include <signal.h>

#include "runtime/adapters/libc/redirection.h"
#include "runtime/adapters/unwinding/sampling/threads.h"
#include "runtime/core/program/signals.h"

/* A handler may jump out of an I/O call, as after a timeout. While that call is open, the thread gets no samples. */
static void end_interrupted_call(void)
{
    note_jump_out_of_handler();
    struct recorder *recorder = state_of(current_recorder) == RECORDER_FREE ? recorder_acquire() : NULL;
    if (!recorder)
        return;
    const struct frame *top = recorder->top;
    if (top->slot != lasting_slot && top->node->region->region.paradigm == PARADIGM_NONE)
        leave_top_frame(recorder, recorder_now(recorder));
    recorder_release(recorder);
}

#define WRAP_JUMP(symbol)                                                                        \
    WRAP_IN(stack_changes, void, symbol, #symbol, ROLE_WRAPPER, NULL, (void *buffer, int value)) \
    {                                                                                            \
        end_interrupted_call();                                                                  \
        REAL(symbol)(buffer, value);                                                             \
    }

WRAP_JUMP(longjmp)
WRAP_JUMP(_longjmp)
WRAP_JUMP(siglongjmp)
WRAP_JUMP(__longjmp_chk)

WRAP_IN(stack_changes, int, sigaltstack, "sigaltstack", ROLE_WRAPPER, NULL, (const stack_t *stack, stack_t *old))
{
    if (stack)
        keep_samples_off_signal_stacks();
    return REAL(sigaltstack)(stack, old);
}

DEFINE_FAMILY(stack_changes, "libc");

void redirect_stack_changes(void)
{
    redirect(&all_stack_changes);
}
