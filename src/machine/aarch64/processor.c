#include "machine/processor.h"

#include <errno.h>

#include "base/pages.h"
#include "machine/aarch64/encoding.h"

void processor_start(void)
{
}

/* The architecture demands it. Its frequency is anything from a few MHz to 1 GHz. */
bool is_cycle_counter_invariant(const char *current_source, const char *available_sources)
{
    (void)current_source, (void)available_sources;
    return true;
}

static bool is_system_call(uintptr_t address)
{
    return address % sizeof(uint32_t) == 0 && is_readable(address) && *(const uint32_t *)address == SYSTEM_CALL;
}

bool was_in_system_call(const ucontext_t *interrupted)
{
    const mcontext_t *registers = &interrupted->uc_mcontext;
    return is_system_call(registers->pc) ||
           ((long)registers->regs[0] == -EINTR && is_system_call(registers->pc - sizeof(uint32_t)));
}

/* GCC puts a frame record below the function's variables, which may still hold the record of a call that has ended.
 * Code without a frame pointer may have left anything in its place. */
const uintptr_t *lowest_slot_of_callers(const uintptr_t *slot)
{
    enum { LARGEST_FRAME = 1 << 24 };
    uintptr_t record = slot[-1];
    bool is_plausible = record % sizeof *slot == 0 && record - (uintptr_t)slot < LARGEST_FRAME;
    return is_plausible ? (const uintptr_t *)record + 1 : slot;
}
