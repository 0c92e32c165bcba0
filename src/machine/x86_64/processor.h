/* Part of machine/processor.h. */
#pragma once

#include <sys/syscall.h>
#include <ucontext.h>

#include "base/compiler.h"

#define OWN_SLOT() ((const uintptr_t *)__builtin_dwarf_cfa() - 1)

/* For the hooks that GCC calls before the prologue and after the epilogue. */
#define KEEPS_REGISTERS __attribute__((no_caller_saved_registers, aligned(64)))

enum {
    CONTEXT_PC = offsetof(ucontext_t, uc_mcontext.gregs[REG_RIP]),
    CONTEXT_SP = offsetof(ucontext_t, uc_mcontext.gregs[REG_RSP]),
    CONTEXT_BP = offsetof(ucontext_t, uc_mcontext.gregs[REG_RBP]),
    CONTEXT_LINK = CONTEXT_PC,   /* there is none */
    CONTEXT_IN_SIGNAL_FRAME = 0, /* from the stack pointer with which a handler returns */
};

/* Also aligns the stack. The caller must be compiled without a red zone. */
ALWAYS_INLINE void call_preserving_registers(void (*function)(const uintptr_t *), const uintptr_t *argument)
{
    __asm__ volatile("call partitur_call_preserving_registers" : : "a"(function), "d"(argument) : "memory", "cc");
}

ALWAYS_INLINE long direct_system_call(long number, long first, const void *second, long third)
{
    __asm__ volatile("syscall" : "+a"(number) : "D"(first), "S"(second), "d"(third) : "rcx", "r11", "memory");
    return number;
}

ALWAYS_INLINE long direct_readlink(const char *path, char *target, long size)
{
    return direct_system_call(SYS_readlink, (long)path, target, size);
}

ALWAYS_INLINE uint64_t read_cycle_counter(void)
{
    return __builtin_ia32_rdtsc();
}

ALWAYS_INLINE void read_own_registers(uintptr_t *pc, uintptr_t *sp, uintptr_t *bp)
{
    __asm__ volatile("mov %%rbp, %%rdx; mov %%rsp, %%rcx; lea 0(%%rip), %%rax" : "=a"(*pc), "=c"(*sp), "=d"(*bp));
}

ALWAYS_INLINE uintptr_t plain_address(uintptr_t address)
{
    return address;
}
