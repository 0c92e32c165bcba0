#include "runtime/adapters/unwinding/rules.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <string.h>

enum { RBP = 6, RSP = 7, RETURN_ADDRESS = 16, REMEMBERED_RULES = 8 };

/* A common information entry, as far as it matters. */
struct common_entry {
    uint64_t code_factor;
    int64_t data_factor;
    uint8_t pointer_encoding;
    bool has_augmentation, is_signal;
    const uint8_t *instructions, *end;
};

struct row {
    int64_t base_offset, rbp_offset;
    uint8_t base, rbp;
    bool is_stub, is_outermost;
};

struct machine {
    const uint8_t *at;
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

static bool find_module(uintptr_t address, const uint8_t **index)
{
    (void)address;
    *index = NULL;
    return false;
}
#endif

bool is_in_module(uintptr_t address)
{
    return find_module(address, &(const uint8_t *){NULL});
}

static uint64_t take_fixed(const uint8_t **at, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, *at, size);
    *at += size;
    return value;
}

static uint64_t take_leb128(const uint8_t **at, bool is_signed)
{
    uint64_t value = 0;
    unsigned shift = 0;
    for (bool goes_on = true; goes_on && shift < 64; shift += 7) {
        value |= (uint64_t)(**at & 0x7f) << shift;
        goes_on = *(*at)++ & 0x80;
    }
    return is_signed && shift < 64 && (*at)[-1] & 0x40 ? value | UINT64_MAX << shift : value;
}

static uint64_t take_unsigned(const uint8_t **at)
{
    return take_leb128(at, false);
}

static int64_t take_signed(const uint8_t **at)
{
    return (int64_t)take_leb128(at, true);
}

/* Without what it may be relative to. */
static uint64_t take_encoded(const uint8_t **at, uint8_t encoding)
{
    switch (encoding & 0x07) {
    case DW_EH_PE_uleb128:
        return take_leb128(at, encoding & DW_EH_PE_signed);
    case DW_EH_PE_udata2:
        return take_fixed(at, sizeof(uint16_t));
    case DW_EH_PE_udata4:
        return take_fixed(at, sizeof(uint32_t));
    default:
        return take_fixed(at, sizeof(uint64_t));
    }
}

/* The frame description that begins last at or before the address, or NULL. */
static const uint8_t *search_index(const uint8_t *index, uintptr_t address, uintptr_t *function)
{
    if (!index || index[0] != 1 || index[2] == DW_EH_PE_omit || index[3] != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        return NULL;
    const uint8_t *at = index + 4;
    take_encoded(&at, index[1]);
    size_t low = 0, high = take_encoded(&at, index[2]);
    const struct {
        int32_t code, description;
    } *table = (const void *)at;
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

static struct common_entry read_common_entry(const uint8_t *at)
{
    struct common_entry entry = {0};
    uint64_t length = take_fixed(&at, sizeof(uint32_t));
    entry.end = at + length;
    at += sizeof(uint32_t) + 1; /* the id and the version */
    const char *letters = (const char *)at;
    at += strlen(letters) + 1;
    entry.code_factor = take_unsigned(&at);
    entry.data_factor = take_signed(&at);
    take_unsigned(&at); /* the column of the return address */
    entry.has_augmentation = *letters == 'z';
    length = entry.has_augmentation ? take_unsigned(&at) : 0;
    entry.instructions = at + length;
    for (; entry.has_augmentation && *letters; letters++) {
        uint8_t encoding = strchr("RLP", *letters) ? *at++ : 0;
        if (*letters == 'R')
            entry.pointer_encoding = encoding;
        if (*letters == 'P')
            take_encoded(&at, encoding);
        entry.is_signal |= *letters == 'S';
    }
    return entry;
}

static void set_base(struct row *row, uint64_t number, int64_t offset)
{
    row->base = number == RSP ? BASE_FROM_RSP : number == RBP ? BASE_FROM_RBP : BASE_UNKNOWN;
    row->base_offset = offset;
}

static void set_register(struct row *row, uint64_t number, enum rbp_place place, int64_t offset)
{
    if (number == RBP) {
        row->rbp = place;
        row->rbp_offset = offset;
    }
}

/* Compilers and linkers write only two: for a realigned stack, and for the entries of a procedure linkage table. */
static void take_base_expression(struct machine *machine)
{
    enum { STUB_SIZE = 16, STUB_EXPRESSION_LENGTH = 11, PUSH_END_OPERAND = 6 };
    uint64_t length = take_unsigned(&machine->at);
    const uint8_t *expression = machine->at, *operand = expression + 1;
    machine->at += length;
    struct row *row = &machine->row;
    row->base_offset = take_signed(&operand);
    row->is_stub =
        length == STUB_EXPRESSION_LENGTH && *expression == DW_OP_breg0 + RSP && expression[length - 1] == DW_OP_plus;
    if (row->is_stub && machine->wanted % STUB_SIZE >= (unsigned)(expression[PUSH_END_OPERAND] - DW_OP_lit0))
        row->base_offset += sizeof(uintptr_t);
    bool is_stored = *expression == DW_OP_breg0 + RBP && operand + 1 == machine->at && *operand == DW_OP_deref;
    row->base = row->is_stub ? BASE_FROM_RSP : is_stored ? BASE_STORED_AT_RBP : BASE_UNKNOWN;
}

static void take_register_expression(struct machine *machine, bool gives_address)
{
    uint64_t number = take_unsigned(&machine->at), length = take_unsigned(&machine->at);
    const uint8_t *expression = machine->at, *operand = expression + 1;
    machine->at += length;
    int64_t offset = take_signed(&operand);
    bool is_at_rbp = gives_address && *expression == DW_OP_breg0 + RBP && operand == machine->at;
    set_register(&machine->row, number, is_at_rbp ? RBP_AT_RBP : RBP_LOST, offset);
}

/* Those that begin with the number of a register. False if the operation is none of them. */
static bool run_on_register(struct machine *machine, uint8_t operation)
{
    const uint8_t **at = &machine->at;
    struct row *row = &machine->row;
    uint64_t number = operation >= DW_CFA_offset ? operation & 0x3fU : take_unsigned(at);
    switch (operation >= DW_CFA_offset ? operation & 0xc0 : operation) {
    case DW_CFA_offset:
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
        set_register(row, number, RBP_AT_BASE,
                     (int64_t)take_leb128(at, operation == DW_CFA_offset_extended_sf) * machine->common.data_factor);
        return true;
    case DW_CFA_restore:
    case DW_CFA_restore_extended:
        set_register(row, number, machine->first_row.rbp, machine->first_row.rbp_offset);
        return true;
    case DW_CFA_undefined:
    case DW_CFA_same_value:
        set_register(row, number, operation == DW_CFA_undefined ? RBP_LOST : RBP_KEPT, 0);
        row->is_outermost |= number == RETURN_ADDRESS && operation == DW_CFA_undefined;
        return true;
    case DW_CFA_register:
    case DW_CFA_val_offset:
    case DW_CFA_val_offset_sf:
        set_register(row, number, RBP_LOST, take_signed(at));
        return number != RETURN_ADDRESS;
    case DW_CFA_def_cfa:
    case DW_CFA_def_cfa_sf:
        set_base(row, number,
                 operation == DW_CFA_def_cfa ? (int64_t)take_unsigned(at)
                                             : take_signed(at) * machine->common.data_factor);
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
    const uint8_t **at = &machine->at, operation = *(*at)++;
    switch (operation >= DW_CFA_advance_loc ? operation & 0xc0 : operation) {
    case DW_CFA_nop:
        return true;
    case DW_CFA_advance_loc:
        machine->location += (operation & 0x3fU) * machine->common.code_factor;
        return true;
    case DW_CFA_advance_loc1:
    case DW_CFA_advance_loc2:
    case DW_CFA_advance_loc4:
        machine->location += take_fixed(at, 1U << (operation - DW_CFA_advance_loc1)) * machine->common.code_factor;
        return true;
    case DW_CFA_remember_state:
        machine->remembered[machine->depth++ % REMEMBERED_RULES] = machine->row;
        return machine->depth <= REMEMBERED_RULES;
    case DW_CFA_restore_state:
        machine->row = machine->remembered[--machine->depth % REMEMBERED_RULES];
        return machine->depth < REMEMBERED_RULES;
    case DW_CFA_def_cfa_offset:
        machine->row.base_offset = (int64_t)take_unsigned(at);
        return true;
    case DW_CFA_def_cfa_offset_sf:
        machine->row.base_offset = take_signed(at) * machine->common.data_factor;
        return true;
    case DW_CFA_def_cfa_expression:
        take_base_expression(machine);
        return true;
    case DW_CFA_expression:
    case DW_CFA_val_expression:
        take_register_expression(machine, operation == DW_CFA_expression);
        return true;
    case DW_CFA_GNU_args_size:
        take_unsigned(at);
        return true;
    default:
        return run_on_register(machine, operation);
    }
}

static bool run(struct machine *machine, const uint8_t *begin, const uint8_t *end)
{
    for (machine->at = begin; machine->at < end && machine->location <= machine->wanted;)
        if (!run_operation(machine))
            return false;
    return true;
}

struct unwind_rule find_rule(uintptr_t address)
{
    const uint8_t *index;
    uintptr_t function;
    find_module(address, &index);
    const uint8_t *at = search_index(index, address, &function);
    uint64_t length = at ? take_fixed(&at, sizeof(uint32_t)) : 0;
    if (length == 0 || length == UINT32_MAX)
        return (struct unwind_rule){0};
    const uint8_t *end = at + length, *common_entry = at;
    common_entry -= take_fixed(&at, sizeof(uint32_t));
    struct machine machine = {.location = function, .wanted = address, .common = read_common_entry(common_entry)};
    take_encoded(&at, machine.common.pointer_encoding);
    if (address - function >= take_encoded(&at, machine.common.pointer_encoding))
        return (struct unwind_rule){0};
    if (machine.common.is_signal)
        return (struct unwind_rule){.base = BASE_OF_SIGNAL, .function = function};
    length = machine.common.has_augmentation ? take_unsigned(&at) : 0;

    bool is_followed = run(&machine, machine.common.instructions, machine.common.end);
    machine.first_row = machine.row;
    is_followed = is_followed && run(&machine, at + length, end);
    const struct row *row = &machine.row;
    uint8_t base = row->is_outermost ? BASE_OF_THREAD : is_followed ? row->base : BASE_UNKNOWN;
    return (struct unwind_rule){
        (int32_t)row->base_offset, (int32_t)row->rbp_offset, base, row->rbp, row->is_stub, function};
}
