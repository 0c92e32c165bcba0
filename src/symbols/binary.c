#include "symbols/binary.h"

#include <errno.h>
#include <gelf.h>
#include <string.h>

#include "base/containers.h"
#include "base/id_map.h"
#include "base/patterns.h"
#include "machine/conventions.h"
#include "symbols/debug_file.h"
#include "symbols/debug_info.h"
#include "symbols/names.h"
#include "symbols/ranges.h"

struct binary {
    Elf *elf;
    const char *path; /* NULL if unknown */
    Elf *debug_file, *symbol_file;
    struct string_pool strings;
    bool has_sought_debug_file, has_read_symbols, has_read_debug_info;
    Elf_Data *symbol_table;
    size_t symbol_names; /* the section that holds them */
    struct address_range *functions;
    struct function *described; /* growable array */
    struct id_map described_indices;
    struct debug_info *debug_info;
};

struct binary *binary_adopt(Elf *elf)
{
    if (elf_kind(elf) != ELF_K_ELF) {
        elf_end(elf);
        return NULL;
    }
    elf_cntl(elf, ELF_C_FDREAD);
    struct binary *binary = allocate(1, sizeof *binary);
    binary->elf = elf;
    return binary;
}

struct binary *binary_open(const char *path, struct error *error)
{
    errno = 0;
    Elf *elf = open_elf_file(path);
    if (!elf && errno) {
        error_format(error, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    struct binary *binary = binary_adopt(elf);
    if (binary)
        binary->path = string_pool_add(&binary->strings, path);
    else
        error_format(error, "%s is not an ELF file", path);
    return binary;
}

struct binary *binary_open_image(void *image, size_t size)
{
    elf_version(EV_CURRENT);
    return binary_adopt(elf_memory(image, size));
}

void binary_close(struct binary *binary)
{
    debug_info_close(binary->debug_info);
    elf_end(binary->debug_file);
    elf_end(binary->elf);
    arrfree(binary->functions);
    arrfree(binary->described);
    id_map_free(&binary->described_indices);
    string_pool_free(&binary->strings);
    free(binary);
}

static Elf_Data *find_section(Elf *elf, GElf_Word type, size_t *linked_section)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (gelf_getshdr(section, &header) && header.sh_type == type) {
            *linked_section = header.sh_link;
            return elf_getdata(section, NULL);
        }
    }
    return NULL;
}

static Elf *debug_file(struct binary *binary)
{
    if (!binary->has_sought_debug_file)
        binary->debug_file = open_debug_file(binary->elf, binary->path);
    binary->has_sought_debug_file = true;
    return binary->debug_file;
}

static bool use_symbol_table(struct binary *binary, Elf *file, GElf_Word type)
{
    binary->symbol_file = file;
    binary->symbol_table = find_section(file, type, &binary->symbol_names);
    return binary->symbol_table != NULL;
}

static void read_symbols(struct binary *binary)
{
    if (binary->has_read_symbols)
        return;
    binary->has_read_symbols = true;
    if (!use_symbol_table(binary, binary->elf, SHT_SYMTAB) && !use_symbol_table(binary, debug_file(binary), SHT_SYMTAB))
        use_symbol_table(binary, binary->elf, SHT_DYNSYM);
    GElf_Sym symbol;
    for (int index = 0; binary->symbol_table && gelf_getsym(binary->symbol_table, index, &symbol); index++) {
        /* Among aliases a global name wins. The index is in the low half of the item. */
        uint64_t item = (uint64_t)(GELF_ST_BIND(symbol.st_info) != STB_GLOBAL) << 32 | (uint32_t)index;
        if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF && symbol.st_size > 0)
            arrput(binary->functions,
                   ((struct address_range){symbol.st_value, symbol.st_value + symbol.st_size, item}));
    }
    sort_ranges(binary->functions);
}

static const char *symbol_name(struct binary *binary, const struct address_range *function)
{
    GElf_Sym symbol;
    if (!gelf_getsym(binary->symbol_table, (int)(uint32_t)function->item, &symbol))
        return NULL;
    return elf_strptr(binary->symbol_file, binary->symbol_names, symbol.st_name);
}

const char *binary_find_symbol(struct binary *binary, uint64_t address)
{
    read_symbols(binary);
    const struct address_range *range = find_range(binary->functions, address);
    return range ? symbol_name(binary, range) : NULL;
}

uint64_t binary_find_address(struct binary *binary, const char *name)
{
    read_symbols(binary);
    for_each (function, binary->functions) {
        const char *symbol = symbol_name(binary, function);
        if (symbol && strcmp(symbol, name) == 0)
            return function->begin;
    }
    return 0;
}

static struct debug_info *debug_info(struct binary *binary)
{
    if (!binary->has_read_debug_info && !(binary->debug_info = debug_info_open(binary->elf, &binary->strings)) &&
        debug_file(binary))
        binary->debug_info = debug_info_open(binary->debug_file, &binary->strings);
    binary->has_read_debug_info = true;
    return binary->debug_info;
}

static const char *keep(struct binary *binary, char *text)
{
    const char *kept = string_pool_add(&binary->strings, text);
    free(text);
    return kept;
}

static void describe(struct binary *binary, const char *symbol, const struct subprogram *described,
                     struct function *function)
{
    function->mangled_name = keep(binary, original_symbol_name(symbol));
    function->name = keep(binary, display_name(function->mangled_name, described->is_fortran ? described->name : NULL));
    function->file = described->begin.file ? described->begin.file : "";
    function->begin_line = described->begin.line;
    function->end_line = described->end_line > described->begin.line ? described->end_line : described->begin.line;
    function->is_partly_inlined = described->is_partly_inlined;
}

static bool describe_range(struct binary *binary, const struct address_range *range, struct function *function)
{
    const char *symbol = symbol_name(binary, range);
    if (!symbol)
        return false;

    struct subprogram described;
    debug_info_find_subprogram(debug_info(binary), range->begin, range->end, &described);
    *function = (struct function){.is_generated = is_generated_name(symbol)};

    /* A thunk or Fortran's `main` only calls another function. Where that call was inlined, it is that function. */
    if (is_thunk_name(symbol) || (described.is_fortran && strcmp(symbol, "main") == 0)) {
        if (!debug_info_find_inlined(debug_info(binary), range->begin, &described))
            function->is_generated = true;
        else if (described.is_fortran)
            symbol = "MAIN__";
        else if (described.linkage_name)
            symbol = described.linkage_name;
    }
    describe(binary, symbol, &described, function);
    return true;
}

/* Samples and the hooks of one function ask about it again and again. */
bool binary_find_function(struct binary *binary, uint64_t address, struct function *function)
{
    read_symbols(binary);
    const struct address_range *range = find_range(binary->functions, address);
    uint32_t index = range ? id_map_get(&binary->described_indices, range->begin) : NO_ID;
    if (index != NO_ID) {
        *function = binary->described[index];
        return true;
    }
    if (!range || !describe_range(binary, range, function))
        return false;
    id_map_put(&binary->described_indices, range->begin, (uint32_t)arrlenu(binary->described));
    arrput(binary->described, *function);
    return true;
}

struct source_frame *binary_find_frames(struct binary *binary, uint64_t address)
{
    struct source_frame frame = {0}, *frames = NULL;
    if (!binary_find_function(binary, address, &frame.function))
        return NULL;
    arrput(frames, frame);
    struct inlined_call *calls = debug_info_find_inlined_calls(debug_info(binary), address);
    for_each (call, calls) {
        const char *symbol = call->callee.linkage_name ? call->callee.linkage_name : call->callee.name;
        if (!symbol)
            continue;
        /* A lambda has no other name. */
        if (strcmp(symbol, "operator()") == 0 && call->callee.begin.file)
            symbol = keep(binary, format_text("{lambda at line %d}", call->callee.begin.line));
        frame = (struct source_frame){{.is_generated = is_generated_name(symbol)}};
        describe(binary, symbol, &call->callee, &frame.function);
        /* A thunk or Fortran's `main` has taken that name already. */
        if (call == calls && strcmp(frame.function.name, frames->function.name) == 0)
            continue;
        arrlast(frames).line = call->line;
        arrput(frames, frame);
    }
    arrfree(calls);
    if (!debug_info_find_running_line(debug_info(binary), address, &arrlast(frames).line))
        arrlast(frames).line = (struct source_line){0};
    return frames;
}

struct tail_call *binary_find_tail_calls(struct binary *binary, uint64_t address)
{
    struct tail_call *calls = debug_info_find_tail_calls(debug_info(binary), address);
    for_each (call, calls)
        if (call->callee_name && !call->callee)
            call->callee = binary_find_address(binary, call->callee_name);
    return calls;
}

const char *binary_find_import(struct binary *binary, uint64_t entry)
{
    size_t names = 0;
    Elf_Data *symbols = find_section(binary->elf, SHT_DYNSYM, &names);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section)) && gelf_getshdr(section, &header);) {
        Elf_Data *data = header.sh_type == SHT_RELA ? elf_getdata(section, NULL) : NULL;
        GElf_Rela relocation;
        GElf_Sym symbol;
        for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
            uint64_t type = GELF_R_TYPE(relocation.r_info);
            if (relocation.r_offset == entry && (type == RELOCATION_JUMP_SLOT || type == RELOCATION_GLOBAL_DATA) &&
                gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol))
                return elf_strptr(binary->elf, names, symbol.st_name);
        }
    }
    return NULL;
}

bool binary_find_line(struct binary *binary, uint64_t address, struct source_line *line)
{
    return debug_info_find_line(debug_info(binary), address, line);
}

const void *binary_section(struct binary *binary, const char *name, size_t *size)
{
    size_t names = 0;
    elf_getshdrstrndx(binary->elf, &names);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));) {
        const char *found = gelf_getshdr(section, &header) ? elf_strptr(binary->elf, names, header.sh_name) : NULL;
        Elf_Data *data = found && strcmp(found, name) == 0 ? elf_getdata(section, NULL) : NULL;
        if (data && data->d_buf) {
            *size = data->d_size;
            return data->d_buf;
        }
    }
    return NULL;
}

const char *binary_section_at(struct binary *binary, uint64_t address)
{
    size_t names = 0;
    elf_getshdrstrndx(binary->elf, &names);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section)) && gelf_getshdr(section, &header);)
        if (header.sh_flags & SHF_ALLOC && address - header.sh_addr < header.sh_size)
            return elf_strptr(binary->elf, names, header.sh_name) ?: "";
    return "";
}

const char *binary_compiler(struct binary *binary)
{
    const char *compiler = debug_info_first_producer(binary->elf, &binary->strings);
    size_t size = 0;
    const char *comments = compiler ? NULL : binary_section(binary, ".comment", &size);
    /* GCC's own start-up files are in every program. */
    for (const char *at = comments; size && !comments[size - 1] && at < comments + size; at += strlen(at) + 1)
        if (*at && !MATCHES(at, "Linker:*", "mold *") && (!compiler || MATCHES(compiler, "GCC:*")))
            compiler = at;
    return compiler;
}

const char *binary_soname(struct binary *binary)
{
    size_t names;
    Elf_Data *dynamic = find_section(binary->elf, SHT_DYNAMIC, &names);
    GElf_Dyn entry;
    for (int index = 0; dynamic && gelf_getdyn(dynamic, index, &entry); index++)
        if (entry.d_tag == DT_SONAME)
            return elf_strptr(binary->elf, names, entry.d_un.d_val);
    return NULL;
}
