/* Part of machine/processor.h. */
#pragma once

#include <fcntl.h>
#include <signal.h>
#include <sys/syscall.h>
#include <ucontext.h>

#include "base/compiler.h"

/* A frame record holds the caller's frame pointer, and then the return address. */
#define OWN_SLOT() ((const uintptr_t *)__builtin_frame_address(0) + 1)

/* All hooks are ordinary calls here. */
#define KEEPS_REGISTERS

enum {
    CONTEXT_PC = offsetof(ucontext_t, uc_mcontext.pc),
    CONTEXT_SP = offsetof(ucontext_t, uc_mcontext.sp),
    CONTEXT_BP = offsetof(ucontext_t, uc_mcontext.regs[29]),
    CONTEXT_LINK = offsetof(ucontext_t, uc_mcontext.regs[30]),
    CONTEXT_IN_SIGNAL_FRAME = sizeof(siginfo_t),
};

ALWAYS_INLINE void call_preserving_registers(void (*function)(const uintptr_t *), const uintptr_t *argument)
{
    function(argument);
}

ALWAYS_INLINE long system_call_of_four(long number, long first, const void *second, long third, long fourth)
{
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = first, x1 __asm__("x1") = (long)second;
    register long x2 __asm__("x2") = third, x3 __asm__("x3") = fourth;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
    return x0;
}

ALWAYS_INLINE long direct_system_call(long number, long first, const void *second, long third)
{
    return system_call_of_four(number, first, second, third, 0);
}

ALWAYS_INLINE long direct_readlink(const char *path, char *target, long size)
{
    return system_call_of_four(SYS_readlinkat, AT_FDCWD, path, (long)target, size);
}

/* Without the barrier, the processor may read it before an earlier reading, or before a lock is taken. */
ALWAYS_INLINE uint64_t read_cycle_counter(void)
{
    uint64_t ticks;
    __asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
}

/* Asking for the frame address makes the function store its return address first. */
ALWAYS_INLINE void read_own_registers(uintptr_t *pc, uintptr_t *sp, uintptr_t *bp)
{
    *bp = (uintptr_t)__builtin_frame_address(0);
    __asm__ volatile("mov %1, sp; adr %0, ." : "=r"(*pc), "=r"(*sp) : "r"(*bp));
}

/* XPACLRI, which processors without pointer authentication skip. */
ALWAYS_INLINE uintptr_t plain_address(uintptr_t address)
{
    register uintptr_t x30 __asm__("x30") = address;
    __asm__("hint 7" : "+r"(x30));
    return x30;
}
