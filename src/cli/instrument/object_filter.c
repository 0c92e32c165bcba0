#include "cli/instrument/object_filter.h"

#include <elfutils/libdwfl.h>
#include <gelf.h>
#include <string.h>
#include <sys/stat.h>

#include "base/byte_stream.h"
#include "base/files.h"
#include "base/memory.h"
#include "base/patterns.h"
#include "base/string_pool.h"
#include "machine/conventions.h"
#include "machine/instructions.h"
#include "symbols/binary.h"

struct object {
    Dwfl_Module *module; /* gives each section an address, as a linker would */
    Elf *laid_out;       /* its copy, which lacks the relocations that it has applied */
    Elf *elf;            /* a view of `bytes` */
    struct binary *binary;
    uint8_t *bytes; /* the file, to be changed */
    size_t size;
    struct filter *filter;
    struct string_pool verdicts; /* for FILTER_VERDICTS_SECTION */
};

static bool remove_call(struct object *object, size_t operand, const GElf_Rela *relocation)
{
    return operand >= sizeof(Elf64_Ehdr) && operand <= object->size - sizeof(int32_t) &&
           remove_relocated_call(object->bytes + operand, GELF_R_TYPE(relocation->r_info));
}

static void note_verdict(struct object *object, char sign, const struct function *function)
{
    char *entry = format_text("%c%s", sign, function->mangled_name);
    string_pool_add(&object->verdicts, entry);
    free(entry);
}

static void filter_section(struct object *object, Elf_Scn *relocations, const GElf_Shdr *header)
{
    GElf_Shdr code, symbols_header;
    Elf_Scn *symbols = elf_getscn(object->elf, header->sh_link);
    if (!gelf_getshdr(elf_getscn(object->laid_out, header->sh_info), &code) || !(code.sh_flags & SHF_EXECINSTR) ||
        !gelf_getshdr(symbols, &symbols_header) || header->sh_offset + header->sh_size > object->size)
        return;
    GElf_Rela relocation;
    for (int i = 0; gelf_getrela(elf_getdata(relocations, NULL), i, &relocation); i++) {
        GElf_Sym symbol = {0};
        gelf_getsym(elf_getdata(symbols, NULL), (int)GELF_R_SYM(relocation.r_info), &symbol);
        const char *callee = elf_strptr(object->elf, symbols_header.sh_link, symbol.st_name);
        struct function function;
        if (!callee || !MATCHES(callee, "partitur_enter", "__return__", "__cyg_profile_func_*") ||
            !binary_find_function(object->binary, code.sh_addr + relocation.r_offset, &function))
            continue;
        enum filter_verdict verdict = filter_apply(object->filter, function.name, function.mangled_name, function.file);
        if (verdict == FILTER_EXCLUDES && remove_call(object, code.sh_offset + relocation.r_offset, &relocation))
            memcpy(object->bytes + header->sh_offset + (size_t)i * sizeof relocation,
                   &(GElf_Rela){.r_offset = relocation.r_offset, .r_info = RELOCATION_NONE}, sizeof relocation);
        else if (verdict != FILTER_SILENT)
            note_verdict(object, verdict == FILTER_INCLUDES ? '+' : '-', &function);
    }
}

static Elf_Scn *next_section(Elf *elf, Elf_Scn *section, GElf_Word type, GElf_Shdr *header)
{
    while ((section = elf_nextscn(elf, section)) && !(gelf_getshdr(section, header) && header->sh_type == type))
        continue;
    return section;
}

/* In libdwfl's private copy, the debug information and then the symbols get the addresses of the sections. */
static bool lay_out(struct object *object)
{
    Dwarf_Addr bias;
    GElf_Shdr header;
    dwfl_module_getdwarf(object->module, &bias);
    if (!(object->laid_out = dwfl_module_getelf(object->module, &bias)))
        return false;
    Elf_Data *symbols = elf_getdata(next_section(object->laid_out, NULL, SHT_SYMTAB, &header), NULL);
    GElf_Sym symbol;
    GElf_Addr address;
    for (int i = 0; i < dwfl_module_getsymtab(object->module); i++) {
        if (dwfl_module_getsym_info(object->module, i, &symbol, &address, NULL, NULL, NULL) &&
            GELF_ST_TYPE(symbol.st_info) == STT_FUNC) {
            symbol.st_value = address;
            gelf_update_sym(symbols, i, &symbol);
        }
    }
    object->binary = binary_adopt(elf_begin(-1, ELF_C_READ_MMAP_PRIVATE, object->laid_out));
    return object->binary != NULL;
}

static bool add_verdicts(const struct object *object, const char *path, const char *scratch,
                         const struct runner *runner, struct error *error)
{
    struct byte_writer section = {0};
    for (uint32_t i = 0; i < string_pool_count(&object->verdicts); i++) {
        put_bytes(&section, "", 1);
        put_bytes(&section, object->verdicts.entries[i].key, strlen(object->verdicts.entries[i].key) + 1);
    }
    char *assignment = format_text(FILTER_VERDICTS_SECTION "=%s/verdicts", scratch);
    char *objcopy[] = {"objcopy", "--add-section", assignment, "--", (char *)path, NULL};
    bool are_added = write_file(strchr(assignment, '=') + 1, section.bytes, section.size, error) &&
                     (run_and_wait(runner, objcopy) == 0 || failure(error, "cannot filter %s: objcopy failed", path));
    free(assignment);
    byte_writer_free(&section);
    return are_added;
}

static int find_no_other_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base, const char *file,
                              const char *link, GElf_Word checksum, char **found)
{
    (void)module, (void)data, (void)name, (void)base, (void)file, (void)link, (void)checksum, (void)found;
    return -1;
}

bool filter_object(const char *path, struct filter *filter, const char *scratch, const struct runner *runner,
                   struct error *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return true;
    struct object object = {.filter = filter};
    if (!(object.bytes = (uint8_t *)read_file(path, SIZE_MAX, &object.size, error)))
        return false;
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_no_other_file,
                                             .section_address = dwfl_offline_section_address};
    Dwfl *session = dwfl_begin(&callbacks);
    object.module = dwfl_report_offline(session, path, path, -1);
    dwfl_report_end(session, NULL, NULL);
    bool is_done = (object.module && lay_out(&object)) || failure(error, "cannot filter %s: %s", path, dwfl_errmsg(-1));
    if (is_done) {
        GElf_Shdr header;
        object.elf = elf_memory((char *)object.bytes, object.size);
        for (Elf_Scn *section = NULL; (section = next_section(object.elf, section, SHT_RELA, &header));)
            filter_section(&object, section, &header);
        elf_end(object.elf);
        binary_close(object.binary);
        is_done = write_file(path, object.bytes, object.size, error) &&
                  (string_pool_count(&object.verdicts) == 0 || add_verdicts(&object, path, scratch, runner, error));
    }
    dwfl_end(session);
    string_pool_free(&object.verdicts);
    free(object.bytes);
    return is_done;
}
