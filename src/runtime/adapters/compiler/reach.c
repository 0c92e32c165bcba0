/* There is no disassembler here. Whatever may be a call or jump, and leads exactly to a function, is taken for one.
 * That misses none, and a false one merely keeps a function. */
#include "runtime/adapters/compiler/reach.h"

#include <elf.h>
#include <string.h>

#include "base/containers.h"
#include "base/patterns.h"
#include "machine/conventions.h"
#include "machine/instructions.h"

/* A module's `call_targets` has the functions, and the slots of the global offset table that matter. Each leads to one
 * of these, or to a function's size, or with SLOT_OF_FUNCTION to the offset of the function in the module's code. */
enum { LEADS_TO_NOTHING, LEADS_TO_EVENT, SMALLEST_CALLER = 4 };
#define SLOT_OF_FUNCTION (1U << 31)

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

/* libelf aligns a section by the type that it claims to have. */
static const void *find_table(const struct module *module, const char *section, size_t entry_size, size_t *count)
{
    size_t size = 0;
    const void *table = binary_section(module->binary, section, &size);
    *count = (uintptr_t)table % sizeof(uint64_t) ? 0 : size / entry_size;
    return table;
}

static struct symbol_table find_symbols(const struct module *module, const char *section)
{
    struct symbol_table table;
    table.symbols = find_table(module, section, sizeof *table.symbols, &table.count);
    return table;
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
    size_t count, names_size = 0;
    const Elf64_Rela *relocations = find_table(module, section, sizeof *relocations, &count);
    const char *names = binary_section(module->binary, ".dynstr", &names_size);
    for (size_t i = 0; i < count && names_size && !names[names_size - 1]; i++) {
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
    for (size_t i = 0; i < table.count; i++) {
        const Elf64_Sym *symbol = &table.symbols[i];
        if (is_own_function(module, symbol))
            id_map_put(&module->call_targets, module->bias + symbol->st_value, (uint32_t)symbol->st_size);
    }
    note_slots(module, ".rela.plt");
    note_slots(module, ".rela.dyn");
}

static uintptr_t through_stub(const struct module *module, uintptr_t target)
{
    if (id_map_get(&module->call_targets, target) != NO_ID || !is_code(module, target, LONGEST_STUB))
        return target;
    return slot_of_stub(target);
}

/* `found` lists the functions that have been reached, and `seen` has them too. */
static bool add_callees(const struct module *module, uintptr_t function, uintptr_t **found, struct id_map *seen)
{
    uint32_t size = id_map_get(&module->call_targets, function);
    for (uint32_t offset = 0; size != NO_ID && offset + sizeof(uint32_t) <= size; offset += INSTRUCTION_ALIGNMENT) {
        uintptr_t target = possible_branch_target(function, offset);
        target = target ? through_stub(module, target) : 0;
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
