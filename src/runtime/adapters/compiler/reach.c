/* There is no disassembler here. Any four bytes that follow the opcode of a call or jump, and that lead exactly to a
 * function, are taken for one. That misses none, and a false one merely keeps a function. */
#include "runtime/adapters/compiler/reach.h"

#include <elf.h>
#include <string.h>

#include "base/containers.h"
#include "base/patterns.h"
#include "runtime/core/machine.h"

/* A module's `call_targets` has the functions, and the slots of the global offset table that matter. Each leads to one
 * of these, or to a function's size, or with SLOT_OF_FUNCTION to the offset of the function in the module's code. */
enum { LEADS_TO_NOTHING, LEADS_TO_EVENT, SMALLEST_CALLER = 5 };
#define SLOT_OF_FUNCTION (1U << 31)

enum { OPCODE_JUMP = 0xe9, OPCODE_TWO_BYTES = 0x0f, CALL_THROUGH_SLOT = 0x15, JUMP_THROUGH_SLOT = 0x25 };
enum { DISPLACEMENT_SIZE = 4, LONGEST_STUB = 11 };

/* What a program calls to report an error and give up does not count, or any function with a check would. */
static bool is_parallel_event(const char *symbol)
{
    if (MATCHES(symbol, "GOMP_*", "__kmpc_*", "omp_*_lock*"))
        return strcmp(symbol, "__kmpc_global_thread_num") != 0;
    return MATCHES(symbol, "MPI_*", "MPIX_*", "PMPI_*", "mpi_*_") &&
           !MATCHES(strchr(symbol, '_'), "_[Aa]bort*", "_[Ff]inalize*", "_[Ii]nitialized*", "_[Cc]omm_rank*",
                    "_[Cc]omm_size*", "_[Ee]rror_*", "_[Ww]ti[mc]*", "_[Gg]et_processor_name*");
}

static bool is_code(const struct module *module, uintptr_t address, uint64_t size)
{
    return address >= module->code_begin && address < module->code_end && size <= module->code_end - address &&
           module->code_end - module->code_begin < SLOT_OF_FUNCTION;
}

struct symbol_table {
    const Elf64_Sym *symbols;
    size_t count;
};

static struct symbol_table find_symbols(const struct module *module, const char *section)
{
    size_t size = 0;
    const Elf64_Sym *symbols = binary_section(module->binary, section, &size);
    return (struct symbol_table){symbols, size / sizeof *symbols};
}

static bool is_own_function(const struct module *module, const Elf64_Sym *symbol)
{
    return ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF &&
           symbol->st_size >= SMALLEST_CALLER && is_code(module, module->bias + symbol->st_value, symbol->st_size);
}

static struct symbol_table find_functions(const struct module *module)
{
    struct symbol_table table = find_symbols(module, ".symtab");
    return table.count ? table : find_symbols(module, ".dynsym");
}

static void note_slots(struct module *module, const char *section)
{
    struct symbol_table table = find_symbols(module, ".dynsym");
    size_t size = 0, names_size = 0;
    const Elf64_Rela *relocations = binary_section(module->binary, section, &size);
    const char *names = binary_section(module->binary, ".dynstr", &names_size);
    for (size_t i = 0; i < size / sizeof *relocations; i++) {
        size_t index = ELF64_R_SYM(relocations[i].r_info);
        if (index == 0 || index >= table.count || table.symbols[index].st_name >= names_size)
            continue;
        const Elf64_Sym *symbol = &table.symbols[index];
        uintptr_t slot = module->bias + relocations[i].r_offset;
        if (is_own_function(module, symbol))
            id_map_put(&module->call_targets, slot,
                       SLOT_OF_FUNCTION | (uint32_t)(module->bias + symbol->st_value - module->code_begin));
        else if (is_parallel_event(names + symbol->st_name))
            id_map_put(&module->call_targets, slot, LEADS_TO_EVENT);
    }
}

static void note_call_targets(struct module *module)
{
    struct symbol_table table = find_functions(module);
    for (const Elf64_Sym *symbol = table.symbols; symbol < table.symbols + table.count; symbol++)
        if (is_own_function(module, symbol))
            id_map_put(&module->call_targets, module->bias + symbol->st_value, (uint32_t)symbol->st_size);
    note_slots(module, ".rela.plt");
    note_slots(module, ".rela.dyn");
}

static uintptr_t displaced(const uint8_t *displacement)
{
    int32_t distance;
    memcpy(&distance, displacement, sizeof distance);
    return (uintptr_t)displacement + sizeof distance + (uintptr_t)(intptr_t)distance;
}

/* A stub of the procedure linkage table jumps through a slot, perhaps after a landing pad and a prefix. */
static uintptr_t through_stub(const struct module *module, uintptr_t target)
{
    if (id_map_get(&module->call_targets, target) != NO_ID || !is_code(module, target, LONGEST_STUB))
        return target;
    const uint8_t *jump = memmem((const void *)target, LONGEST_STUB - DISPLACEMENT_SIZE,
                                 (uint8_t[]){OPCODE_INDIRECT, JUMP_THROUGH_SLOT}, 2);
    return jump ? displaced(jump + 2) : target;
}

/* Where the instruction leads whose displacement would be at `at`, or 0. */
static uintptr_t find_target(const struct module *module, const uint8_t *at, bool has_two_bytes_before)
{
    bool is_conditional = has_two_bytes_before && at[-2] == OPCODE_TWO_BYTES && (at[-1] & 0xf0) == 0x80;
    bool is_through_slot = has_two_bytes_before && at[-2] == OPCODE_INDIRECT &&
                           (at[-1] == CALL_THROUGH_SLOT || at[-1] == JUMP_THROUGH_SLOT);
    if (at[-1] == OPCODE_CALL || at[-1] == OPCODE_JUMP)
        return through_stub(module, displaced(at));
    return is_conditional || is_through_slot ? displaced(at) : 0;
}

/* `found` lists the functions that have been reached, and `seen` has them too. */
static bool add_callees(const struct module *module, uintptr_t function, uintptr_t **found, struct id_map *seen)
{
    uint32_t size = id_map_get(&module->call_targets, function);
    for (uint32_t offset = 1; size != NO_ID && offset + DISPLACEMENT_SIZE <= size; offset++) {
        uintptr_t target = find_target(module, (const uint8_t *)function + offset, offset > 1);
        uint32_t meaning = target ? id_map_get(&module->call_targets, target) : NO_ID;
        if (meaning != NO_ID && meaning & SLOT_OF_FUNCTION)
            target = module->code_begin + (meaning & ~SLOT_OF_FUNCTION);
        if (meaning != NO_ID && id_map_get(seen, target) == NO_ID) {
            id_map_put(seen, target, 0);
            arrput(*found, target);
        }
    }
    return size == LEADS_TO_EVENT;
}

/* A hook's call lies near the beginning of its function, and if not, this is still quick. */
static uintptr_t find_beginning(const struct module *module, uintptr_t address)
{
    while (address > module->code_begin && id_map_get(&module->call_targets, address) == NO_ID)
        address--;
    return address;
}

bool may_reach_parallel_event(struct module *module, uintptr_t address)
{
    if (!is_code(module, address, 1))
        return false;
    if (!module->call_targets.slots)
        note_call_targets(module);
    uintptr_t *found = NULL, root = find_beginning(module, address);
    struct id_map seen = {0};
    arrput(found, root);
    bool reaches = false;
    for (size_t next = 0; next < arrlenu(found) && !reaches; next++)
        reaches = add_callees(module, found[next], &found, &seen);
    for (size_t i = 0; i < (reaches ? 1 : arrlenu(found)); i++)
        id_map_put(&module->call_targets, found[i], reaches ? LEADS_TO_EVENT : LEADS_TO_NOTHING);
    arrfree(found);
    id_map_free(&seen);
    return reaches;
}
