#include "runtime/core/machine.h"

#include <cpuid.h>
#include <string.h>

/* For machine_x86_64.S. */
enum save_method { SAVE_BY_FXSAVE, SAVE_BY_XSAVE, SAVE_REGISTERS_IN_USE, SAVE_ALL_YMM, SAVE_ALL_ZMM };
uint8_t save_method __asm__("partitur_save_method");

enum { XSAVE_LEAF = 0xd, TELLS_STATE_IN_USE = 1 << 2 };

void machine_start(void)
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

uintptr_t relative_target(uintptr_t end)
{
    int32_t displacement;
    memcpy(&displacement, (const uint8_t *)end - sizeof displacement, sizeof displacement);
    return end + (uintptr_t)displacement;
}

enum call_form call_form_before(uintptr_t return_address)
{
    const uint8_t *end = (const uint8_t *)return_address;
    /* The bytes before a short call could be anything. */
    if (end[-2] == OPCODE_INDIRECT && (end[-1] & 0xf8) == 0xd0)
        return CALL_OTHER;
    if (end[-5] == OPCODE_CALL)
        return CALL_RELATIVE;
    return end[-6] == OPCODE_INDIRECT && end[-5] == 0x15 ? CALL_THROUGH_POINTER : CALL_OTHER;
}

uintptr_t import_slot(uintptr_t return_address, bool (*is_readable)(uintptr_t))
{
    static const uint8_t endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa}, bnd = 0xf2, jump[] = {OPCODE_INDIRECT, 0x25};
    enum call_form form = call_form_before(return_address);
    const uint8_t *target = (const uint8_t *)relative_target(return_address);
    if (form == CALL_OTHER || !is_readable((uintptr_t)target))
        return 0;
    if (form == CALL_RELATIVE) {
        target += memcmp(target, endbr64, sizeof endbr64) == 0 ? sizeof endbr64 : 0;
        target += *target == bnd;
        if (memcmp(target, jump, sizeof jump) != 0)
            return 0;
        return relative_target((uintptr_t)target + sizeof jump + sizeof(int32_t));
    }
    return (uintptr_t)target;
}

uintptr_t imported_callee(uintptr_t return_address, bool (*is_readable)(uintptr_t))
{
    uintptr_t slot = import_slot(return_address, is_readable), callee = 0;
    if (slot)
        memcpy(&callee, (const void *)slot, sizeof callee);
    return callee;
}
