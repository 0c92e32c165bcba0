#include "symbols/debug_info.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>

#include "base/containers.h"
#include "base/sorting.h"
#include "symbols/ranges.h"

struct unit {
    Dwarf_Die skeleton; /* has the addresses and lines */
    Dwarf_Die contents; /* has the functions; differs under -gsplit-dwarf */
    bool is_indexed;
    Dwarf_Die *functions;
    struct address_range *function_ranges;
    const char *last_file, *last_full_path; /* one function after another is in the same file */
};

struct debug_info {
    Dwarf *dwarf;
    struct string_pool *strings;
    struct unit *units;
    struct address_range *unit_ranges; /* our own, since Clang writes no .debug_aranges */
};

static void add_ranges(struct address_range **ranges, Dwarf_Die *die, size_t item)
{
    Dwarf_Addr base, begin, end;
    /* Code that the linker discarded begins at 0. */
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &begin, &end)) > 0;)
        if (begin > 0 && begin < end)
            arrput(*ranges, ((struct address_range){begin, end, item}));
}

struct debug_info *debug_info_open(Elf *elf, struct string_pool *strings)
{
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    if (!dwarf)
        return NULL;
    struct debug_info *info = allocate(1, sizeof *info);
    *info = (struct debug_info){dwarf, strings};
    struct unit unit = {0};
    for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit.skeleton, &unit.contents) == 0;) {
        if (!unit.contents.addr)
            unit.contents = unit.skeleton;
        add_ranges(&info->unit_ranges, &unit.skeleton, arrlenu(info->units));
        arrput(info->units, unit);
    }
    sort_ranges(info->unit_ranges);
    return info;
}

void debug_info_close(struct debug_info *info)
{
    if (!info)
        return;
    for_each (unit, info->units) {
        arrfree(unit->functions);
        arrfree(unit->function_ranges);
    }
    arrfree(info->units);
    arrfree(info->unit_ranges);
    dwarf_end(info->dwarf);
    free(info);
}

static struct unit *find_unit(struct debug_info *info, uint64_t address)
{
    const struct address_range *range = info ? find_range(info->unit_ranges, address) : NULL;
    return range ? &info->units[range->item] : NULL;
}

static int index_function(Dwarf_Die *function, void *context)
{
    struct unit *unit = context;
    add_ranges(&unit->function_ranges, function, arrlenu(unit->functions));
    arrput(unit->functions, *function);
    return DWARF_CB_OK;
}

static Dwarf_Die *find_function(struct unit *unit, uint64_t address)
{
    if (!unit->is_indexed) {
        dwarf_getfuncs(&unit->contents, index_function, unit, 0);
        sort_ranges(unit->function_ranges);
        unit->is_indexed = true;
    }
    const struct address_range *range = find_range(unit->function_ranges, address);
    return range ? &unit->functions[range->item] : NULL;
}

static const char *text_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

const char *debug_info_first_producer(Elf *elf, struct string_pool *strings)
{
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    Dwarf_CU *unit;
    Dwarf_Die die;
    bool has_unit = dwarf && dwarf_get_units(dwarf, NULL, &unit, NULL, NULL, &die, NULL) == 0;
    const char *producer = has_unit ? text_attribute(&die, DW_AT_producer) : NULL;
    producer = producer ? string_pool_add(strings, producer) : NULL;
    dwarf_end(dwarf);
    return producer;
}

static Dwarf_Word number_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number);
    return number;
}

/* Drops "." and "x/.." so that a header has one name, whichever unit includes it. */
static void simplify_path(char *path)
{
    for (char *dot; (dot = strstr(path, "/./"));)
        memmove(dot, dot + 2, strlen(dot + 2) + 1);
    for (char *dots; *path == '/' && (dots = strstr(path, "/../"));) {
        char *parent = dots > path ? memrchr(path, '/', (size_t)(dots - path)) : path;
        memmove(parent, dots + 3, strlen(dots + 3) + 1);
    }
}

static const char *full_path(struct debug_info *info, struct unit *unit, const char *file)
{
    if (!file)
        return NULL;
    if (file == unit->last_file)
        return unit->last_full_path;
    const char *directory = text_attribute(&unit->skeleton, DW_AT_comp_dir);
    char *path = *file == '/' || !directory ? copy_text(file) : format_text("%s/%s", directory, file);
    simplify_path(path);
    unit->last_file = file;
    unit->last_full_path = string_pool_add(info->strings, path);
    free(path);
    return unit->last_full_path;
}

static uint64_t address_of_row(Dwarf_Line *row)
{
    Dwarf_Addr address = 0;
    dwarf_lineaddr(row, &address);
    return address;
}

/* The index of the first row at or after the address. */
static size_t first_row_from(Dwarf_Lines *rows, size_t count, uint64_t address)
{
    return FIRST_WHERE(i, count, address_of_row(dwarf_onesrcline(rows, i)) >= address);
}

/* The next row that describes code before `end`, or NULL. */
static Dwarf_Line *next_row(Dwarf_Lines *rows, size_t count, size_t *index, uint64_t end)
{
    while (*index < count) {
        Dwarf_Line *row = dwarf_onesrcline(rows, (*index)++);
        bool ends_sequence = false;
        dwarf_lineendsequence(row, &ends_sequence);
        if (address_of_row(row) >= end)
            break;
        if (!ends_sequence)
            return row;
    }
    return NULL;
}

static bool read_row(struct debug_info *info, struct unit *unit, Dwarf_Line *row, struct source_line *line)
{
    line->file = row ? full_path(info, unit, dwarf_linesrc(row, NULL, NULL)) : NULL;
    return line->file && dwarf_lineno(row, &line->line) == 0 && dwarf_lineaddr(row, &line->address) == 0;
}

bool debug_info_find_running_line(struct debug_info *info, uint64_t address, struct source_line *line)
{
    struct unit *unit = find_unit(info, address);
    return unit && read_row(info, unit, dwarf_getsrc_die(&unit->skeleton, address), line);
}

bool debug_info_find_line(struct debug_info *info, uint64_t address, struct source_line *line)
{
    struct unit *unit = find_unit(info, address);
    Dwarf_Lines *rows;
    size_t count;
    if (!unit || dwarf_getsrclines(&unit->skeleton, &rows, &count) != 0)
        return false;
    size_t index = first_row_from(rows, count, address);
    Dwarf_Line *row = next_row(rows, count, &index, address + 1);
    return read_row(info, unit, row ? row : dwarf_getsrc_die(&unit->skeleton, address), line);
}

/* The last line in the function's own file. Code inlined from further down that file can make it too large. */
static int32_t find_end_line(struct unit *unit, uint64_t begin, uint64_t end)
{
    Dwarf_Lines *rows;
    size_t count;
    if (dwarf_getsrclines(&unit->skeleton, &rows, &count) != 0)
        return 0;
    const char *own_file = NULL;
    int last = 0, line = 0;
    size_t index = first_row_from(rows, count, begin);
    for (Dwarf_Line *row; (row = next_row(rows, count, &index, end));) {
        const char *file = dwarf_linesrc(row, NULL, NULL);
        own_file = own_file ? own_file : file;
        if (file == own_file && dwarf_lineno(row, &line) == 0 && line > last)
            last = line;
    }
    return last;
}

/* dwarf_decl_file aborts on split debug information, and does not know DWARF 5's file 0. */
static const char *file_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word index;
    Dwarf_Die unit;
    Dwarf_Files *files;
    size_t count;
    if (dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &index) != 0 ||
        !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(&unit, &files, &count) != 0)
        return NULL;
    return dwarf_filesrc(files, index, NULL, NULL);
}

static void describe(struct debug_info *info, struct unit *unit, Dwarf_Die *die, struct subprogram *subprogram)
{
    subprogram->name = text_attribute(die, DW_AT_name);
    subprogram->linkage_name = text_attribute(die, DW_AT_linkage_name);
    subprogram->is_partly_inlined = number_attribute(die, DW_AT_inline) == DW_INL_declared_inlined;
    struct source_line declared = {full_path(info, unit, file_attribute(die, DW_AT_decl_file)),
                                   (int32_t)number_attribute(die, DW_AT_decl_line)};
    if (declared.file && declared.line)
        subprogram->begin = declared;
}

/* After link-time optimisation, only the unit that declared the function knows its language. */
static bool is_fortran(const struct unit *unit, Dwarf_Die *function)
{
    Dwarf_Attribute name;
    Dwarf_Die origin = unit->contents;
    if (function && dwarf_attr_integrate(function, DW_AT_name, &name))
        dwarf_cu_die(name.cu, &origin, NULL, NULL, NULL, NULL, NULL, NULL);
    int language = dwarf_srclang(&origin);
    return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 || language == DW_LANG_Fortran95 ||
           language == DW_LANG_Fortran03 || language == DW_LANG_Fortran08;
}

bool debug_info_find_subprogram(struct debug_info *info, uint64_t begin, uint64_t end, struct subprogram *subprogram)
{
    *subprogram = (struct subprogram){0};
    struct unit *unit = find_unit(info, begin);
    if (!unit)
        return false;
    /* Clang's -g1 describes most functions by their lines alone. */
    debug_info_find_line(info, begin, &subprogram->begin);
    subprogram->end_line = find_end_line(unit, begin, end);
    Dwarf_Die *function = find_function(unit, begin);
    if (function)
        describe(info, unit, function, subprogram);
    subprogram->is_fortran = is_fortran(unit, function);
    return true;
}

bool debug_info_find_inlined(struct debug_info *info, uint64_t begin, struct subprogram *subprogram)
{
    struct unit *unit = find_unit(info, begin);
    Dwarf_Die *function = unit ? find_function(unit, begin) : NULL, child;
    if (!function || dwarf_child(function, &child) != 0)
        return false;
    while (dwarf_tag(&child) != DW_TAG_inlined_subroutine)
        if (dwarf_siblingof(&child, &child) != 0)
            return false;
    describe(info, unit, &child, subprogram);
    return true;
}

static bool is_inner_scope(Dwarf_Die *die)
{
    return dwarf_tag(die) == DW_TAG_inlined_subroutine || dwarf_tag(die) == DW_TAG_lexical_block;
}

static bool find_inner_scope(Dwarf_Die *scope, uint64_t address)
{
    Dwarf_Die child;
    for (int status = dwarf_child(scope, &child); status == 0; status = dwarf_siblingof(&child, &child)) {
        if (is_inner_scope(&child) && dwarf_haspc(&child, address) > 0) {
            *scope = child;
            return true;
        }
    }
    return false;
}

struct inlined_call *debug_info_find_inlined_calls(struct debug_info *info, uint64_t address)
{
    struct unit *unit = find_unit(info, address);
    const Dwarf_Die *function = unit ? find_function(unit, address) : NULL;
    if (!function)
        return NULL;
    struct inlined_call *calls = NULL;
    for (Dwarf_Die scope = *function; find_inner_scope(&scope, address);) {
        if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine)
            continue;
        struct inlined_call call = {{.is_fortran = is_fortran(unit, &scope)},
                                    {full_path(info, unit, file_attribute(&scope, DW_AT_call_file)),
                                     (int32_t)number_attribute(&scope, DW_AT_call_line)}};
        describe(info, unit, &scope, &call.callee);
        arrput(calls, call);
    }
    return calls;
}

/* DWARF 5 has other names for what GCC did before. */
static Dwarf_Attribute *either_attribute(Dwarf_Die *die, unsigned name, unsigned old_name, Dwarf_Attribute *attribute)
{
    return dwarf_attr(die, name, attribute) ?: dwarf_attr(die, old_name, attribute);
}

static bool read_tail_call(Dwarf_Die *site, struct tail_call *call)
{
    Dwarf_Attribute attribute;
    Dwarf_Addr address, base, end;
    if (!either_attribute(site, DW_AT_call_tail_call, DW_AT_GNU_tail_call, &attribute))
        return false;
    if (dwarf_formaddr(dwarf_attr(site, DW_AT_call_pc, &attribute), &address) == 0)
        *call = (struct tail_call){address};
    else if (dwarf_formaddr(either_attribute(site, DW_AT_call_return_pc, DW_AT_low_pc, &attribute), &address) == 0)
        *call = (struct tail_call){address - 1};
    else
        return false;
    Dwarf_Die callee;
    if (dwarf_formref_die(either_attribute(site, DW_AT_call_origin, DW_AT_abstract_origin, &attribute), &callee)) {
        call->callee_name = text_attribute(&callee, DW_AT_linkage_name) ?: text_attribute(&callee, DW_AT_name);
        call->callee = dwarf_ranges(&callee, 0, &base, &address, &end) > 0 ? address : 0;
    }
    return true;
}

struct tail_call *debug_info_find_tail_calls(struct debug_info *info, uint64_t address)
{
    struct unit *unit = find_unit(info, address);
    Dwarf_Die *function = unit ? find_function(unit, address) : NULL, *scopes = NULL, child;
    struct tail_call *calls = NULL, call;
    if (function)
        arrput(scopes, *function);
    while (arrlenu(scopes)) {
        Dwarf_Die scope = arrpop(scopes);
        for (int status = dwarf_child(&scope, &child); status == 0; status = dwarf_siblingof(&child, &child))
            if (is_inner_scope(&child))
                arrput(scopes, child);
            else if (read_tail_call(&child, &call))
                arrput(calls, call);
    }
    arrfree(scopes);
    return calls;
}
