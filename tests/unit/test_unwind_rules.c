#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/adapters/unwinding/rules.c" // NOLINT(bugprone-suspicious-include): the runtime is not a library to link
#include "support.h"

enum { TRIES = 20000 };

static void compare_bp(Dwarf_Frame *frame, const struct unwind_rule *rule)
{
    Dwarf_Op room[3], *operations;
    size_t count;
    assert_int_equal(dwarf_frame_register(frame, DWARF_BP, room, &operations, &count), 0);
    if (count == 0) {
        assert_true(rule->bp == BP_KEPT || rule->bp == BP_LOST);
    } else if (operations[0].atom == DW_OP_call_frame_cfa && operations[count - 1].atom == DW_OP_plus_uconst) {
        assert_int_equal(rule->bp, BP_AT_BASE);
        assert_int_equal(rule->bp_offset, (int32_t)operations[1].number);
    }
}

static void compare_link_register(Dwarf_Frame *frame, const struct unwind_rule *rule)
{
    Dwarf_Op room[3], *operations;
    size_t count;
    assert_int_equal(dwarf_frame_register(frame, DWARF_RETURN_ADDRESS, room, &operations, &count), 0);
    bool is_stored = HAS_LINK_REGISTER && count == 2 && operations[1].atom == DW_OP_plus_uconst;
    assert_int_equal(rule->link_offset, is_stored ? (int32_t)operations[1].number : 0);
}

/* Returns whether libdw has a rule that we should be able to follow. */
static bool compare_at(Dwarf_CFI *tables, uintptr_t bias, uintptr_t offset)
{
    struct unwind_rule rule = find_rule(bias + offset);
    Dwarf_Frame *frame;
    if (dwarf_cfi_addrframe(tables, offset, &frame) != 0) {
        assert_int_equal(rule.function, 0);
        return false;
    }
    Dwarf_Op *base;
    size_t count;
    assert_int_equal(dwarf_frame_cfa(frame, &base, &count), 0);
    bool is_plain = count == 1 && base->atom == DW_OP_bregx && (base->number == DWARF_SP || base->number == DWARF_BP) &&
                    rule.base != BASE_OF_THREAD && rule.base != BASE_UNKNOWN;
    if (is_plain) {
        assert_int_equal(rule.base, base->number == DWARF_SP ? BASE_FROM_SP : BASE_FROM_BP);
        assert_int_equal(rule.base_offset, base->number2);
        compare_bp(frame, &rule);
        compare_link_register(frame, &rule);
    }
    free(frame);
    return is_plain;
}

static const Elf64_Shdr *largest_code_section(Elf *elf)
{
    const Elf64_Shdr *largest = elf64_getshdr(elf_getscn(elf, 0));
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const Elf64_Shdr *header = elf64_getshdr(section);
        if (header->sh_flags & SHF_EXECINSTR && header->sh_size > largest->sh_size)
            largest = header;
    }
    return largest;
}

static void compare_library(void *function)
{
    Dl_info library;
    assert_true(dladdr(function, &library));
    int file = open(library.dli_fname, O_RDONLY);
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    Dwarf_CFI *tables = dwarf_getcfi_elf(elf);
    assert_non_null(tables);
    const Elf64_Shdr *code = largest_code_section(elf);
    uint64_t seed = 1, followed = 0;
    for (int i = 0; i < TRIES; i++)
        followed +=
            compare_at(tables, (uintptr_t)library.dli_fbase, code->sh_addr + random_below(&seed, code->sh_size));
    assert_in_range(followed, TRIES * 9 / 10, TRIES);
    dwarf_cfi_end(tables);
    elf_end(elf);
    close(file);
}

static void rules_agree_with_libdw(void **state)
{
    (void)state;
    if (!can_find_rules())
        skip();
    elf_version(EV_CURRENT);
    compare_library(dlsym(RTLD_NEXT, "getppid"));
    compare_library(dlsym(RTLD_NEXT, "dwarf_begin"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(rules_agree_with_libdw)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
