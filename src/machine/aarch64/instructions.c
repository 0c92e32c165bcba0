#include "machine/instructions.h"

#include <string.h>

#include "base/pages.h"
#include "machine/aarch64/encoding.h"
#include "machine/conventions.h"

/* ADRP counts in these, whatever the size of the kernel's pages. */
enum { PAGE_SHIFT = 12 };

static uint32_t field(uint32_t instruction, unsigned lowest_bit, unsigned width)
{
    return instruction >> lowest_bit & ((1U << width) - 1);
}

static uintptr_t signed_field(uint32_t instruction, unsigned lowest_bit, unsigned width)
{
    uintptr_t sign = (uintptr_t)1 << (width - 1);
    return (field(instruction, lowest_bit, width) ^ sign) - sign;
}

/* BL. */
static bool is_direct_call(uint32_t instruction)
{
    return instruction >> 26 == 0x25;
}

/* Where a B or BL leads; 0 for other instructions. */
static uintptr_t branch_target(const uint32_t *at)
{
    return field(*at, 26, 5) == 0x05 ? (uintptr_t)at + signed_field(*at, 0, 26) * sizeof *at : 0;
}

/* What the last ADRP from `first` on and before `at` puts into the register that `at` reads; or 0. */
static uintptr_t page_for(const uint32_t *first, const uint32_t *at)
{
    for (const uint32_t *page = at; page-- > first;)
        if ((*page & 0x9f00001f) == (0x90000000 | field(*at, 5, 5)))
            return (((uintptr_t)page >> PAGE_SHIFT) + (signed_field(*page, 5, 19) << 2 | field(*page, 29, 2)))
                   << PAGE_SHIFT;
    return 0;
}

/* The address of the pointer that an LDR after an ADRP loads; 0 for other instructions. */
static uintptr_t loaded_slot(const uint32_t *first, const uint32_t *at)
{
    uintptr_t page = *at >> 22 == 0x3e5 ? page_for(first, at) : 0;
    return page ? page + field(*at, 10, 12) * sizeof(uintptr_t) : 0;
}

/* The address that an ADD after an ADRP makes; 0 for other instructions. */
static uintptr_t made_address(const uint32_t *first, const uint32_t *at)
{
    uintptr_t page = *at >> 22 == 0x244 ? page_for(first, at) : 0;
    return page ? page + field(*at, 10, 12) : 0;
}

bool may_follow_call(uintptr_t address)
{
    const uint32_t *end = (const uint32_t *)address;
    return address % sizeof *end == 0 && (is_direct_call(end[-1]) || (end[-1] & 0xfefff000) == 0xd63f0000);
}

uintptr_t direct_callee(uintptr_t return_address)
{
    const uint32_t *call = (const uint32_t *)return_address - 1;
    return is_direct_call(*call) ? branch_target(call) : 0;
}

/* adrp x16, page; ldr x17, [x16, offset]. Compilers keep clear of this pair of registers. */
uintptr_t slot_of_stub(uintptr_t stub)
{
    const uint32_t *code = (const uint32_t *)stub;
    code += *code == LANDING_PAD;
    return field(code[1], 0, 5) == 17 && field(code[1], 5, 5) == 16 ? loaded_slot(code, code + 1) : 0;
}

uintptr_t import_slot(uintptr_t return_address, bool (*may_read)(uintptr_t))
{
    uintptr_t target = direct_callee(return_address);
    return target && may_read(target) ? slot_of_stub(target) : 0;
}

/* With -fno-plt, a call goes through a register that was loaded from the table some instructions earlier. */
uintptr_t possible_branch_target(uintptr_t function, size_t offset)
{
    enum { FARTHEST_PAGE = 256 };
    const uint32_t *at = (const uint32_t *)(function + offset);
    const uint32_t *first = offset / sizeof *at > FARTHEST_PAGE ? at - FARTHEST_PAGE : (const uint32_t *)function;
    return branch_target(at) ?: loaded_slot(first, at);
}

/* The return address may lie below them. */
size_t size_of_locals(uintptr_t function, size_t length)
{
    (void)function, (void)length;
    return 0;
}

unsigned bytes_pushed_around_hook(uintptr_t site)
{
    (void)site;
    return 0;
}

/* They load its address from the global offset table, or make that of a function that jumps to it. */
bool is_passed_as_main(uintptr_t entry, uintptr_t function)
{
    enum { SEARCHED_INSTRUCTIONS = 12 };
    const uint32_t *first = (const uint32_t *)entry;
    for (const uint32_t *at = first; at < first + SEARCHED_INSTRUCTIONS; at++) {
        const uintptr_t *slot = (const uintptr_t *)loaded_slot(first, at);
        const uint32_t *code = (const uint32_t *)made_address(first, at);
        if (field(*at, 0, 5) != 0 || (!slot && !code))
            continue;
        if (slot)
            return *slot == function;
        return (uintptr_t)code == function ||
               branch_target(code + (*code == LANDING_PAD || *code == NO_OPERATION)) == function;
    }
    return false;
}

/* A stub ends in the jump, perhaps after a landing pad, the load and an authentication. A handler returns to the first
 * of two instructions, and is looked up by the byte before. */
enum bare_code recognise_bare_code(uintptr_t address)
{
    enum { STUB_INSTRUCTIONS = 6 };
    const uint32_t *code = (const uint32_t *)((address + 1) & -sizeof *code);
    if (!is_readable((uintptr_t)code))
        return BARE_UNKNOWN;
    for (const uint32_t *at = code; at < code + STUB_INSTRUCTIONS && is_readable((uintptr_t)at); at++) {
        if (*at == SYSTEM_CALL && at == code + 1 && *code == SELECT_SIGNAL_RETURN)
            return BARE_SIGNAL_RETURN;
        if (*at == JUMP_TO_X17 && address % sizeof *code == 0)
            return BARE_STUB;
    }
    return BARE_UNKNOWN;
}

/* BL and NOP are among the few instructions that may be exchanged while another core runs them. */
struct patch plan_call_removal(uintptr_t return_address)
{
    uint32_t *call = (uint32_t *)return_address - 1;
    return (struct patch){is_direct_call(*call) || *call == NO_OPERATION ? call : NULL, NO_OPERATION};
}

/* ThreadSanitizer keeps no shadow of code. */
__attribute__((no_sanitize("thread"))) void apply_patch(struct patch patch)
{
    *(volatile uint32_t *)patch.at = patch.value;
    __builtin___clear_cache(patch.at, (char *)patch.at + sizeof patch.value);
}

bool remove_relocated_call(uint8_t *operand, unsigned type)
{
    if (type != R_AARCH64_CALL26 && type != R_AARCH64_JUMP26)
        return false;
    memcpy(operand, &(uint32_t){type == R_AARCH64_CALL26 ? NO_OPERATION : RETURN}, sizeof(uint32_t));
    return true;
}
