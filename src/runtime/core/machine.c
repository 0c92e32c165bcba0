#include "runtime/core/machine.h"

#include <cpuid.h>

/* For machine_x86_64.S. */
enum save_instruction { FXSAVE, XSAVE, XSAVEC };
uint8_t save_instruction __asm__("partitur_save_instruction");

void machine_start(void)
{
    unsigned eax = 0, ebx, ecx = 0, edx;
    __get_cpuid(1, &eax, &ebx, &ecx, &edx);
    if (ecx & bit_OSXSAVE)
        save_instruction = __get_cpuid_count(0xd, 1, &eax, &ebx, &ecx, &edx) && (eax & bit_XSAVEC) ? XSAVEC : XSAVE;
}

bool returns_from_signal(uintptr_t return_address)
{
    /* mov $SYS_rt_sigreturn, %rax; syscall. Byte by byte, so as not to read past the end of other code. */
    static const uint8_t trampoline[] = {0x48, 0xc7, 0xc0, 0x0f, 0x00, 0x00, 0x00, 0x0f, 0x05};
    const uint8_t *code = (const uint8_t *)return_address;
    for (size_t i = 0; i < sizeof trampoline; i++)
        if (code[i] != trampoline[i])
            return false;
    return true;
}
