#include "machine/instructions.h"

#include <string.h>

#include "machine/conventions.h"

enum { OPCODE_CALL = 0xe8, OPCODE_JUMP = 0xe9, OPCODE_TWO_BYTES = 0x0f, OPCODE_INDIRECT = 0xff };
enum { CALL_THROUGH_SLOT = 0x15, JUMP_THROUGH_SLOT = 0x25 };

/* Five bytes from OPCODE_CALL on, six from OPCODE_INDIRECT on, or something else. */
enum call_form { CALL_RELATIVE, CALL_THROUGH_POINTER, CALL_OTHER };

/* For an instruction that ends in a 32-bit displacement. */
static uintptr_t relative_target(uintptr_t end)
{
    int32_t displacement;
    memcpy(&displacement, (const uint8_t *)end - sizeof displacement, sizeof displacement);
    return end + (uintptr_t)displacement;
}

static enum call_form call_form_before(uintptr_t return_address)
{
    const uint8_t *end = (const uint8_t *)return_address;
    /* The bytes before a short call could be anything. */
    if (end[-2] == OPCODE_INDIRECT && (end[-1] & 0xf8) == 0xd0)
        return CALL_OTHER;
    if (end[-5] == OPCODE_CALL)
        return CALL_RELATIVE;
    return end[-6] == OPCODE_INDIRECT && end[-5] == CALL_THROUGH_SLOT ? CALL_THROUGH_POINTER : CALL_OTHER;
}

bool may_follow_call(uintptr_t address)
{
    const uint8_t *end = (const uint8_t *)address;
    for (int length = 2; length <= LONGEST_CALL; length++)
        if (end[-length] == OPCODE_INDIRECT && (end[1 - length] & 0x38) == 0x10)
            return true;
    return end[-5] == OPCODE_CALL;
}

uintptr_t direct_callee(uintptr_t return_address)
{
    return call_form_before(return_address) == CALL_RELATIVE ? relative_target(return_address) : 0;
}

uintptr_t slot_of_stub(uintptr_t stub)
{
    static const uint8_t endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa}, bnd = 0xf2;
    static const uint8_t jump[] = {OPCODE_INDIRECT, JUMP_THROUGH_SLOT};
    const uint8_t *code = (const uint8_t *)stub;
    code += memcmp(code, endbr64, sizeof endbr64) == 0 ? sizeof endbr64 : 0;
    code += *code == bnd;
    return memcmp(code, jump, sizeof jump) == 0 ? relative_target((uintptr_t)code + sizeof jump + sizeof(int32_t)) : 0;
}

uintptr_t import_slot(uintptr_t return_address, bool (*may_read)(uintptr_t))
{
    enum call_form form = call_form_before(return_address);
    uintptr_t target = relative_target(return_address);
    if (form == CALL_OTHER || !may_read(target))
        return 0;
    return form == CALL_RELATIVE ? slot_of_stub(target) : target;
}

/* Where an instruction begins is not known, so any four bytes after the opcode of a call or jump are taken for one. */
uintptr_t possible_branch_target(uintptr_t function, size_t offset)
{
    const uint8_t *at = (const uint8_t *)function + offset;
    bool is_direct = offset > 0 && (at[-1] == OPCODE_CALL || at[-1] == OPCODE_JUMP);
    bool is_conditional = offset > 1 && at[-2] == OPCODE_TWO_BYTES && (at[-1] & 0xf0) == 0x80;
    bool is_through_slot =
        offset > 1 && at[-2] == OPCODE_INDIRECT && (at[-1] == CALL_THROUGH_SLOT || at[-1] == JUMP_THROUGH_SLOT);
    return is_direct || is_conditional || is_through_slot ? relative_target((uintptr_t)at + sizeof(int32_t)) : 0;
}

size_t size_of_locals(uintptr_t function, size_t length)
{
    enum { LONGEST_PROLOGUE = 48, OPCODE_SIZE = 3 };
    const uint8_t *code = (const uint8_t *)function;
    length = length < LONGEST_PROLOGUE ? length : LONGEST_PROLOGUE;
    for (size_t at = 0; at + OPCODE_SIZE + sizeof(int32_t) <= length; at++) {
        int32_t size = code[at + OPCODE_SIZE];
        if (memcmp(code + at, "\x48\x81\xec", OPCODE_SIZE) == 0)
            memcpy(&size, code + at + OPCODE_SIZE, sizeof size);
        else if (memcmp(code + at, "\x48\x83\xec", OPCODE_SIZE) != 0 &&
                 memcmp(code + at, "\x48\x83\xc4\x80", OPCODE_SIZE + 1) != 0)
            continue;
        return size > 0 ? (size_t)size & -sizeof(uintptr_t) : 0;
    }
    return 0;
}

/* With a static chain, as in a Fortran contained procedure, GCC wraps the hook in push and pop %r10. */
unsigned bytes_pushed_around_hook(uintptr_t site)
{
    const uint8_t *code = (const uint8_t *)site;
    return code[0] == 0x41 && code[1] == 0x5a ? sizeof(uintptr_t) : 0;
}

/* They load its address into %rdi. */
bool is_passed_as_main(uintptr_t entry, uintptr_t function)
{
    enum { SEARCHED_BYTES = 48, OPCODE_SIZE = 3, INSTRUCTION_SIZE = 7 };
    const uint8_t *relative = memmem((const void *)entry, SEARCHED_BYTES, "\x48\x8d\x3d", OPCODE_SIZE);
    const uint8_t *absolute = memmem((const void *)entry, SEARCHED_BYTES, "\x48\xc7\xc7", OPCODE_SIZE);
    return (relative && relative_target((uintptr_t)relative + INSTRUCTION_SIZE) == function) ||
           (absolute && memcmp(absolute + OPCODE_SIZE, &function, sizeof(uint32_t)) == 0);
}

/* Stubs and the return from a signal have tables here. */
enum bare_code recognise_bare_code(uintptr_t address)
{
    (void)address;
    return BARE_UNKNOWN;
}

/* Changing one byte turns each call into a test of the same length, and no flag is live across a call. Another thread
 * may have done so already. */
struct patch plan_call_removal(uintptr_t return_address)
{
    enum { TEST_EAX_IMMEDIATE = 0xa9, TEST_MEMORY = 0x85 };
    uint8_t *end = (uint8_t *)return_address;
    enum call_form form = call_form_before(return_address);
    if (form == CALL_RELATIVE || (form == CALL_OTHER && end[-5] == TEST_EAX_IMMEDIATE))
        return (struct patch){end - 5, TEST_EAX_IMMEDIATE};
    if (form == CALL_THROUGH_POINTER || end[-6] == TEST_MEMORY)
        return (struct patch){end - 6, TEST_MEMORY};
    return (struct patch){0};
}

/* ThreadSanitizer keeps no shadow of code. */
__attribute__((no_sanitize("thread"))) void apply_patch(struct patch patch)
{
    *(volatile uint8_t *)patch.at = (uint8_t)patch.value;
}

bool remove_relocated_call(uint8_t *operand, unsigned type)
{
    static const struct {
        size_t opcode_size;
        uint8_t opcode[2], replacement[6];
    } calls[] = {
        {2, {OPCODE_INDIRECT, CALL_THROUGH_SLOT}, {0x66, 0x0f, 0x1f, 0x44}},             /* a no-op */
        {2, {OPCODE_INDIRECT, JUMP_THROUGH_SLOT}, {0xc3, 0xcc, 0xcc, 0xcc, 0xcc, 0xcc}}, /* ret */
        {1, {OPCODE_CALL}, {0x0f, 0x1f, 0x44}},
        {1, {OPCODE_JUMP}, {0xc3, 0xcc, 0xcc, 0xcc, 0xcc}},
    };
    if (type != R_X86_64_PLT32 && type != R_X86_64_PC32 && type != R_X86_64_GOTPCREL && type != R_X86_64_GOTPCRELX)
        return false;
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        uint8_t *instruction = operand - calls[i].opcode_size;
        if (memcmp(instruction, calls[i].opcode, calls[i].opcode_size) == 0) {
            memcpy(instruction, calls[i].replacement, calls[i].opcode_size + sizeof(int32_t));
            return true;
        }
    }
    return false;
}
