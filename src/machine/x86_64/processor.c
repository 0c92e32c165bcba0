#include "machine/processor.h"

#include <cpuid.h>
#include <errno.h>
#include <string.h>

/* For runtime.S. */
enum save_method { SAVE_BY_FXSAVE, SAVE_BY_XSAVE, SAVE_REGISTERS_IN_USE, SAVE_ALL_YMM, SAVE_ALL_ZMM };
uint8_t save_method __asm__("partitur_save_method");

enum { XSAVE_LEAF = 0xd, TELLS_STATE_IN_USE = 1 << 2 };

void processor_start(void)
{
    unsigned eax = 0, ebx, ecx = 0, edx;
    __get_cpuid(1, &eax, &ebx, &ecx, &edx);
    if (!(ecx & bit_OSXSAVE))
        return;
    __builtin_cpu_init();
    bool tells_use = __get_cpuid_count(XSAVE_LEAF, 1, &eax, &ebx, &ecx, &edx) && (eax & TELLS_STATE_IN_USE);
    /* On AMD's processors, asking which registers are in use takes longer than looking at them. */
    if (!__builtin_cpu_supports("avx"))
        save_method = SAVE_BY_XSAVE;
    else if (__builtin_cpu_is("amd"))
        save_method = __builtin_cpu_supports("avx512f") ? SAVE_ALL_ZMM : SAVE_ALL_YMM;
    else
        save_method = tells_use ? SAVE_REGISTERS_IN_USE : SAVE_BY_XSAVE;
}

/* Hypervisors may hide the processor's flag, and the kernel withdraws a counter that it has caught out. */
bool is_cycle_counter_invariant(const char *current_source, const char *available_sources)
{
    enum { INVARIANT_TSC_LEAF = 7, INVARIANT_TSC_BIT = 1 << 8 };
    unsigned eax, ebx, ecx, edx = 0;
    __get_cpuid(0x80000000U + INVARIANT_TSC_LEAF, &eax, &ebx, &ecx, &edx);
    return strcmp(current_source, "tsc\n") == 0 ||
           ((edx & INVARIANT_TSC_BIT) && (!*available_sources || strstr(available_sources, "tsc ")));
}

bool was_in_system_call(const ucontext_t *interrupted)
{
    enum { SYSTEM_CALL_SIZE = 2 };
    const greg_t *registers = interrupted->uc_mcontext.gregs;
    /* The instruction for system calls leaves the address after it in this register. */
    greg_t distance = registers[REG_RCX] - registers[REG_RIP];
    return (distance == 0 && registers[REG_RAX] == -EINTR) || distance == SYSTEM_CALL_SIZE;
}

/* A call overwrites the slot of an earlier one from the same caller, so nothing more need be known. */
const uintptr_t *lowest_slot_of_callers(const uintptr_t *slot)
{
    return slot;
}
