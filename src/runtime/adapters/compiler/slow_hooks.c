/* First visits, full buffers, dead frames and other rare things that a hook meets. */
#include <errno.h>

#include "machine/conventions.h"
#include "machine/instructions.h"
#include "runtime/adapters/compiler/functions.h"
#include "runtime/adapters/compiler/hooks.h"
#include "runtime/adapters/compiler/patch.h"
#include "runtime/adapters/libc/redirection.h"
#include "runtime/adapters/unwinding/rules.h"
#include "runtime/core/budget.h"
#include "runtime/core/events.h"
#include "runtime/core/measurement.h"
#include "runtime/core/process.h"
#include "runtime/core/program/modules.h"
#include "runtime/core/program/signals.h"

/* Reading symbols calls malloc, which a signal may have interrupted, and which the program may implement itself. */
static bool may_read_symbols(const struct recorder *recorder)
{
    for (const struct frame *frame = recorder->top; frame > recorder->frames; frame--)
        if (frame->node->region->is_allocator)
            return false;
    return !is_in_signal_handler();
}

static struct measured_region *find_or_patch(struct recorder *recorder, uintptr_t site)
{
    struct measured_region *region = find_function_region(recorder, site);
    if (!region)
        remove_hook_call(site);
    return region;
}

static struct measured_region *patch_away(struct recorder *recorder, uintptr_t site)
{
    (void)recorder;
    remove_hook_call(site);
    return NULL;
}

/* A position-dependent executable that takes the address of a library's function makes a stub of its own stand for it.
 */
static bool is_in_inlined_copy(uintptr_t site, uintptr_t function)
{
    uintptr_t host = find_rule(site - 1).function;
    return host && host != function && (are_in_one_module(site, function) || find_rule(function).function == function);
}

bool pass_over_inlined_hook(uintptr_t site, uintptr_t function)
{
    int saved_errno = errno;
    struct recorder *recorder = recorder_acquire();
    bool is_inlined =
        recorder && find_child(&recorder->known_keys, site) <= CHILD_IGNORED && is_in_inlined_copy(site, function);
    if (is_inlined)
        learn_child(recorder, recorder->top->node, site, 0, patch_away);
    if (recorder)
        recorder_release(recorder);
    errno = saved_errno;
    return is_inlined;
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

static struct measured_region *top_region(struct recorder *recorder, uintptr_t site)
{
    (void)site;
    return recorder->top->node->region;
}

/* Where hooks are inlined, the fast path must know that this one is not. That of a function which the budget drops
 * stays unknown, and so is patched at a later call. */
static void leave_own_frame(struct recorder *recorder, uintptr_t site, bool is_own_site)
{
    if (HOOKS_ARE_INLINED && is_own_site && !is_on_its_way_out(recorder->top->node->region))
        remember_key(recorder, site, 0, top_region);
    leave_top_frame(recorder, recorder_now(recorder));
}

void leave_function_slowly(uintptr_t site, const uintptr_t *slot, bool may_patch)
{
    int saved_errno = errno;
    struct recorder *recorder = recorder_acquire();
    if (recorder) {
        if (return_to_frame(recorder, slot))
            leave_own_frame(recorder, site, may_patch);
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
