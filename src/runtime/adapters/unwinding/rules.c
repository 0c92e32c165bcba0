#include "runtime/adapters/unwinding/rules.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <link.h>
#include <string.h>

#include "base/byte_stream.h"
#include "machine/conventions.h"

enum { REMEMBERED_RULES = 8 };

/* A common information entry, as far as it matters. */
struct common_entry {
    uint64_t code_factor, data_factor;
    uint8_t pointer_encoding;
    bool has_augmentation, is_signal;
    struct byte_reader instructions;
};

/* Offsets and factors may be negative, and wrap around. */
struct row {
    uint64_t base_offset, bp_offset, link_offset;
    uint8_t base, bp;
    bool is_stub, is_outermost;
};

struct machine {
    struct byte_reader in;
    uintptr_t location, wanted;
    struct common_entry common;
    struct row row, first_row, remembered[REMEMBERED_RULES];
    unsigned depth;
};

#ifdef DLFO_STRUCT_HAS_EH_DBASE
bool can_find_rules(void)
{
    return true;
}

/* The module's .eh_frame_hdr. */
static bool find_module(uintptr_t address, const uint8_t **index)
{
    struct dl_find_object module;
    bool is_found = _dl_find_object((void *)address, &module) == 0;
    *index = is_found ? module.dlfo_eh_frame : NULL;
    return is_found;
}
#else
bool can_find_rules(void)
{
    return false;
}

/* The context holds the address, and gets that of the index. */
static int search_module(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    uintptr_t *address = context, index = 0;
    bool is_inside = false;
    for (const ElfW(Phdr) *segment = module->dlpi_phdr; segment < module->dlpi_phdr + module->dlpi_phnum; segment++) {
        uintptr_t begin = module->dlpi_addr + segment->p_vaddr;
        is_inside |= segment->p_type == PT_LOAD && *address - begin < segment->p_memsz;
        index = segment->p_type == PT_GNU_EH_FRAME ? begin : index;
    }
    *address = is_inside ? index : *address;
    return is_inside;
}

static bool find_module(uintptr_t address, const uint8_t **index)
{
    bool is_found = dl_iterate_phdr(search_module, &address);
    *index = is_found ? (const uint8_t *)address : NULL;
    return is_found;
}
#endif

bool is_in_module(uintptr_t address)
{
    return find_module(address, &(const uint8_t *){NULL});
}

bool are_in_one_module(uintptr_t address, uintptr_t other)
{
    const uint8_t *index, *other_index;
    return find_module(address, &index) && find_module(other, &other_index) && index == other_index;
}

static uint64_t take_fixed(struct byte_reader *in, size_t size)
{
    uint64_t value = 0;
    const void *bytes = take_bytes(in, size);
    if (bytes)
        memcpy(&value, bytes, size);
    return value;
}

static uint64_t take_signed(struct byte_reader *in)
{
    const uint8_t *first = in->next;
    uint64_t value = take_number(in);
    size_t bits = 7 * (size_t)(in->next - first);
    return !in->failed && bits < 64 && in->next[-1] & 0x40 ? value | UINT64_MAX << bits : value;
}

/* Bytes that follow their number. */
static struct byte_reader take_block(struct byte_reader *in)
{
    uint64_t size = take_number(in);
    const void *bytes = take_bytes(in, size);
    return bytes ? read_bytes(bytes, size) : *in;
}

/* Without what it may be relative to. */
static uint64_t take_encoded(struct byte_reader *in, uint8_t encoding)
{
    switch (encoding & 0x07) {
    case DW_EH_PE_uleb128:
        return encoding & DW_EH_PE_signed ? take_signed(in) : take_number(in);
    case DW_EH_PE_udata2:
        return take_fixed(in, sizeof(uint16_t));
    case DW_EH_PE_udata4:
        return take_fixed(in, sizeof(uint32_t));
    default:
        return take_fixed(in, sizeof(uint64_t));
    }
}

/* The frame description that begins last at or before the address, or NULL. */
static const uint8_t *search_index(const uint8_t *index, uintptr_t address, uintptr_t *function)
{
    if (!index || index[0] != 1 || index[2] == DW_EH_PE_omit || index[3] != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        return NULL;
    struct byte_reader header = read_bytes(index + 4, 2 * sizeof(uint64_t));
    take_encoded(&header, index[1]);
    size_t low = 0, high = take_encoded(&header, index[2]);
    const struct {
        int32_t code, description;
    } *table = (const void *)header.next;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if ((uintptr_t)(index + table[middle].code) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0)
        return NULL;
    *function = (uintptr_t)(index + table[low - 1].code);
    return index + table[low - 1].description;
}

/* What follows an entry's length. Nothing, for the 64-bit form. */
static struct byte_reader entry_at(const uint8_t *entry)
{
    uint32_t length;
    memcpy(&length, entry, sizeof length);
    return read_bytes(entry + sizeof length, length == UINT32_MAX ? 0 : length);
}

static struct common_entry read_common_entry(struct byte_reader in)
{
    struct common_entry entry = {0};
    take_bytes(&in, sizeof(uint32_t) + 1); /* the id and the version */
    const char *letters = take_text(&in);
    entry.code_factor = take_number(&in);
    entry.data_factor = take_signed(&in);
    take_number(&in); /* the column of the return address */
    entry.has_augmentation = *letters == 'z';
    struct byte_reader augmentation = entry.has_augmentation ? take_block(&in) : in;
    for (; entry.has_augmentation && *letters; letters++) {
        uint8_t encoding = strchr("RLP", *letters) ? (uint8_t)take_fixed(&augmentation, 1) : 0;
        if (*letters == 'R')
            entry.pointer_encoding = encoding;
        if (*letters == 'P')
            take_encoded(&augmentation, encoding);
        entry.is_signal |= *letters == 'S';
    }
    entry.instructions = in;
    return entry;
}

static void set_base(struct row *row, uint64_t number, uint64_t offset)
{
    row->base = number == DWARF_SP ? BASE_FROM_SP : number == DWARF_BP ? BASE_FROM_BP : BASE_UNKNOWN;
    row->base_offset = offset;
}

static void set_register(struct row *row, uint64_t number, enum bp_place place, uint64_t offset)
{
    if (number == DWARF_BP) {
        row->bp = place;
        row->bp_offset = offset;
    }
    if (HAS_LINK_REGISTER && number == DWARF_RETURN_ADDRESS)
        row->link_offset = place == BP_AT_BASE ? offset : 0;
}

/* Compilers and linkers write only two: for a realigned stack, and for the entries of a procedure linkage table. */
static void take_base_expression(struct machine *machine)
{
    enum { STUB_SIZE = 16, STUB_EXPRESSION_LENGTH = 11, PUSH_END_OPERAND = 6 };
    struct byte_reader rest = take_block(&machine->in);
    const uint8_t *expression = rest.next;
    uint64_t operation = take_fixed(&rest, 1);
    struct row *row = &machine->row;
    row->base_offset = take_signed(&rest);
    row->is_stub = operation == DW_OP_breg0 + DWARF_SP && rest.end - expression == STUB_EXPRESSION_LENGTH &&
                   rest.end[-1] == DW_OP_plus;
    if (row->is_stub && machine->wanted % STUB_SIZE >= (unsigned)(expression[PUSH_END_OPERAND] - DW_OP_lit0))
        row->base_offset += sizeof(uintptr_t);
    bool is_stored = operation == DW_OP_breg0 + DWARF_BP && rest.end - rest.next == 1 && *rest.next == DW_OP_deref;
    row->base = row->is_stub ? BASE_FROM_SP : is_stored ? BASE_STORED_AT_BP : BASE_UNKNOWN;
}

static void take_register_expression(struct machine *machine, bool gives_address)
{
    uint64_t number = take_number(&machine->in);
    struct byte_reader rest = take_block(&machine->in);
    uint64_t operation = take_fixed(&rest, 1), offset = take_signed(&rest);
    bool is_at_bp = gives_address && operation == DW_OP_breg0 + DWARF_BP && !rest.failed && rest.next == rest.end;
    set_register(&machine->row, number, is_at_bp ? BP_AT_BP : BP_LOST, offset);
}

/* Those that begin with the number of a register. False if the operation is none of them. */
static bool run_on_register(struct machine *machine, uint8_t operation)
{
    struct byte_reader *in = &machine->in;
    struct row *row = &machine->row;
    uint64_t number = operation >= DW_CFA_offset ? operation & 0x3fU : take_number(in);
    switch (operation >= DW_CFA_offset ? operation & 0xc0 : operation) {
    case DW_CFA_offset:
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
        set_register(row, number, BP_AT_BASE,
                     (operation == DW_CFA_offset_extended_sf ? take_signed(in) : take_number(in)) *
                         machine->common.data_factor);
        return true;
    case DW_CFA_restore:
    case DW_CFA_restore_extended:
        set_register(row, number, machine->first_row.bp, machine->first_row.bp_offset);
        return true;
    case DW_CFA_undefined:
    case DW_CFA_same_value:
        set_register(row, number, operation == DW_CFA_undefined ? BP_LOST : BP_KEPT, 0);
        row->is_outermost |= number == DWARF_RETURN_ADDRESS && operation == DW_CFA_undefined;
        return true;
    case DW_CFA_register:
    case DW_CFA_val_offset:
    case DW_CFA_val_offset_sf:
        set_register(row, number, BP_LOST, take_signed(in));
        return number != DWARF_RETURN_ADDRESS;
    case DW_CFA_def_cfa:
    case DW_CFA_def_cfa_sf:
        set_base(row, number,
                 operation == DW_CFA_def_cfa ? take_number(in) : take_signed(in) * machine->common.data_factor);
        return true;
    case DW_CFA_def_cfa_register:
        set_base(row, number, row->base_offset);
        return true;
    default:
        return false;
    }
}

/* False for what we cannot follow. */
static bool run_operation(struct machine *machine)
{
    struct byte_reader *in = &machine->in;
    uint8_t operation = (uint8_t)take_fixed(in, 1);
    switch (operation >= DW_CFA_advance_loc ? operation & 0xc0 : operation) {
    case DW_CFA_nop:
    case DW_CFA_AARCH64_negate_ra_state: /* signatures are removed anyway */
        return true;
    case DW_CFA_advance_loc:
        machine->location += (operation & 0x3fU) * machine->common.code_factor;
        return true;
    case DW_CFA_advance_loc1:
    case DW_CFA_advance_loc2:
    case DW_CFA_advance_loc4:
        machine->location += take_fixed(in, 1U << (operation - DW_CFA_advance_loc1)) * machine->common.code_factor;
        return true;
    case DW_CFA_remember_state:
        machine->remembered[machine->depth++ % REMEMBERED_RULES] = machine->row;
        return machine->depth <= REMEMBERED_RULES;
    case DW_CFA_restore_state:
        machine->row = machine->remembered[--machine->depth % REMEMBERED_RULES];
        return machine->depth < REMEMBERED_RULES;
    case DW_CFA_def_cfa_offset:
        machine->row.base_offset = take_number(in);
        return true;
    case DW_CFA_def_cfa_offset_sf:
        machine->row.base_offset = take_signed(in) * machine->common.data_factor;
        return true;
    case DW_CFA_def_cfa_expression:
        take_base_expression(machine);
        return true;
    case DW_CFA_expression:
    case DW_CFA_val_expression:
        take_register_expression(machine, operation == DW_CFA_expression);
        return true;
    case DW_CFA_GNU_args_size:
        take_number(in);
        return true;
    default:
        return run_on_register(machine, operation);
    }
}

static bool run(struct machine *machine, struct byte_reader instructions)
{
    for (machine->in = instructions; machine->in.next < machine->in.end && machine->location <= machine->wanted;)
        if (!run_operation(machine))
            return false;
    return !machine->in.failed;
}

struct unwind_rule find_rule_in_index(const uint8_t *index, uintptr_t address)
{
    uintptr_t function;
    const uint8_t *description = search_index(index, address, &function);
    if (!description)
        return (struct unwind_rule){0};
    struct byte_reader in = entry_at(description);
    const uint8_t *common_entry = in.next;
    common_entry -= take_fixed(&in, sizeof(uint32_t));
    if (in.failed)
        return (struct unwind_rule){0};
    struct machine machine = {
        .location = function, .wanted = address, .common = read_common_entry(entry_at(common_entry))};
    take_encoded(&in, machine.common.pointer_encoding);
    if (address - function >= take_encoded(&in, machine.common.pointer_encoding))
        return (struct unwind_rule){0};
    if (machine.common.is_signal)
        return (struct unwind_rule){.base = BASE_OF_SIGNAL, .function = function};
    if (machine.common.has_augmentation)
        take_block(&in);

    bool is_followed = run(&machine, machine.common.instructions);
    machine.first_row = machine.row;
    is_followed = is_followed && run(&machine, in);
    const struct row *row = &machine.row;
    uint8_t base = row->is_outermost ? BASE_OF_THREAD : is_followed ? row->base : BASE_UNKNOWN;
    return (struct unwind_rule){(int32_t)row->base_offset,
                                (int32_t)row->bp_offset,
                                base,
                                row->bp,
                                row->is_stub,
                                (int32_t)row->link_offset,
                                function};
}

struct unwind_rule find_rule(uintptr_t address)
{
    const uint8_t *index;
    find_module(address, &index);
    return find_rule_in_index(index, address);
}
