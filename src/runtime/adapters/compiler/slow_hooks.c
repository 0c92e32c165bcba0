/* First visits, full buffers, dead frames and other rare things that a hook meets. */
#include <errno.h>

#include "runtime/adapters/compiler/functions.h"
#include "runtime/adapters/compiler/hooks.h"
#include "runtime/adapters/compiler/patch.h"
#include "runtime/adapters/libc/redirection.h"
#include "runtime/core/events.h"
#include "runtime/core/measurement.h"
#include "runtime/core/modules.h"
#include "runtime/core/process.h"
#include "runtime/core/signals.h"

/* Reading symbols calls malloc, which a signal may have interrupted, and which the program may implement itself. */
static bool may_read_symbols(const struct recorder *recorder)
{
    for (const struct frame *frame = recorder->top; frame > recorder->frames; frame--)
        if (frame->node->region->is_allocator)
            return false;
    return !is_in_signal_handler();
}

/* With a static chain, as in a Fortran contained procedure, GCC wraps the hook in push and pop %r10. */
static unsigned bytes_pushed_around_hook(uintptr_t site)
{
    const uint8_t *code = (const uint8_t *)site;
    return code[0] == 0x41 && code[1] == 0x5a ? CHILD_TAG : 0;
}

static struct measured_region *find_or_patch(struct recorder *recorder, uintptr_t site)
{
    struct measured_region *region = find_function_region(recorder, site);
    if (!region)
        remove_hook_call(site);
    return region;
}

void enter_function_slowly(uintptr_t site, const uintptr_t *slot, unsigned tag)
{
    int saved_errno = errno;
    struct recorder *recorder = recorder_acquire();
    if (recorder) {
        settle_frames(recorder, slot);
        bool is_known = find_child(&recorder->known_keys, site) != CHILD_UNKNOWN;
        region_resolver *resolve = is_known || may_read_symbols(recorder) ? find_or_patch : defer_function_region;
        struct node *node = find_callee(recorder, slot, site, tag, resolve);
        if (node)
            enter_node(recorder, node, slot, recorder_now(recorder));
        recorder_release(recorder);
    }
    errno = saved_errno;
}

void leave_function_slowly(uintptr_t site, const uintptr_t *slot, bool may_patch)
{
    int saved_errno = errno;
    struct recorder *recorder = recorder_acquire();
    if (recorder) {
        if (return_to_frame(recorder, slot))
            leave_top_frame(recorder, recorder_now(recorder));
        else if (may_patch && find_child(&recorder->known_keys, site) == CHILD_UNKNOWN && may_read_symbols(recorder))
            remember_key(recorder, site, 0, find_or_patch);
        recorder_release(recorder);
    }
    errno = saved_errno;
}

void enter_hook_slowly(const uintptr_t *stack)
{
    unsigned pushed = bytes_pushed_around_hook(stack[0]);
    enter_function_slowly(stack[0], stack + 1 + pushed / sizeof *stack, pushed);
}

void leave_hook_slowly(const uintptr_t *stack)
{
    leave_function_slowly(stack[0], stack + 1, true);
}

void hook_was_interrupted(const uintptr_t *stack)
{
    (void)stack;
    deliver_deferred_signals(current_recorder);
}

void partitur_attach(struct hooks *hooks, int argc, char **argv, char **environment)
{
    measurement_start(argc, argv, environment);
    if (!(process.mode & (MODE_PROFILE | MODE_TRACE | MODE_OBSERVED)))
        return;
    struct recorder *recorder = recorder_acquire();
    if (recorder) {
        note_loaded_module((uintptr_t)hooks);
        recorder_release(recorder);
    }
    *hooks = hooks_for_mode(process.mode);
    redirect_libc_calls();
}
