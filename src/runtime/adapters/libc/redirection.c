#include "runtime/adapters/libc/redirection.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/files.h"
#include "base/patterns.h"
#include "machine/conventions.h"
#include "runtime/core/output/snapshot.h"
#include "runtime/core/process.h"
#include "runtime/core/program/libraries.h"
#include "runtime/core/program/modules.h"

/* Their calls are not the program's: the measurement, MPI, OpenMP, allocators and sanitizers. */
static const char *const unmeasured_modules[] = {"libpartitur*",
                                                 "libotf2*",
                                                 "libopen-trace-format2*",
                                                 "libdw[.-]*",
                                                 "libelf[.-]*",
                                                 "libpapi.*",
                                                 "libpfm.*",
                                                 "ld-linux*",
                                                 "linux-vdso*",
                                                 "libmpi*",
                                                 "libopen-*",
                                                 "mca_*",
                                                 "libmca_*",
                                                 "libpmi*",
                                                 "libuc[mpst].*",
                                                 "libfabric*",
                                                 "libhwloc*",
                                                 "libgomp*",
                                                 "libomp*",
                                                 "libiomp*",
                                                 "libgcc_s*",
                                                 "lib*malloc*",
                                                 "lib[alt]san.*",
                                                 "libubsan.*",
                                                 "libclang_rt*",
                                                 NULL};

struct imports {
    const struct dl_phdr_info *module;
    const ElfW(Sym) * symbols;
    const char *names;
    uintptr_t begin, end, protected_begin, protected_end;
    bool is_libc;
};

static bool is_in_executable(const void *address, bool *is_stub)
{
    Dl_info info;
    const ElfW(Sym) *symbol = NULL;
    struct link_map *module = NULL;
    dladdr1(address, &info, (void **)&symbol, RTLD_DL_SYMENT);
    *is_stub = symbol && symbol->st_shndx == SHN_UNDEF;
    return dladdr1(address, &info, (void **)&module, RTLD_DL_LINKMAP) && !module->l_prev;
}

static void *find_in_libraries(const char *symbol)
{
    for (const struct link_map *module = _r_debug.r_map->l_next; module; module = module->l_next) {
        void *handle = open_library(module->l_name, RTLD_LAZY | RTLD_NOLOAD, &(struct error){0}),
             *address = handle ? dlsym(handle, symbol) : NULL;
        Dl_info info;
        struct link_map *owner = NULL;
        if (handle)
            dlclose(handle);
        if (address && dladdr1(address, &info, (void **)&owner, RTLD_DL_LINKMAP) && owner == module)
            return address;
    }
    return NULL;
}

/* The function that the modules' calls reach. If a position-dependent executable takes its address, the loader gives
 * out a stub that jumps through the very entry that we rewrite. */
static void *find_imported(const char *symbol)
{
    bool is_stub;
    void *address = dlsym(RTLD_DEFAULT, symbol);
    if (address && is_in_executable(address, &is_stub))
        address = is_stub ? find_in_libraries(symbol) : NULL;
    dlerror();
    return is_instrumented_code((uintptr_t)address) ? NULL : address;
}

bool is_imported(const char *symbol)
{
    return find_imported(symbol) != NULL;
}

static void rewrite(const struct imports *imports, void **entry, void *wrapper)
{
    size_t page_size = (size_t)getpagesize();
    uintptr_t page = (uintptr_t)entry & -page_size;
    bool is_protected = page >= (imports->protected_begin & -page_size) && page < (imports->protected_end & -page_size);
    if (is_protected && mprotect((void *)page, page_size, PROT_READ | PROT_WRITE) != 0)
        return;
    __atomic_store_n(entry, wrapper, __ATOMIC_RELEASE);
    if (is_protected)
        mprotect((void *)page, page_size, PROT_READ);
}

static bool is_writable(const struct dl_phdr_info *module, uintptr_t offset)
{
    for (const ElfW(Phdr) *segment = module->dlpi_phdr; segment < module->dlpi_phdr + module->dlpi_phnum; segment++)
        if (segment->p_type == PT_LOAD && offset - segment->p_vaddr < segment->p_memsz)
            return segment->p_flags & PF_W;
    return false;
}

/* Pointers in data are rewritten too, so that two pointers to one function stay equal. */
static void redirect_entry(const struct imports *imports, const ElfW(Rela) * relocation,
                           const struct function_family *family)
{
    uint64_t type = ELF64_R_TYPE(relocation->r_info);
    if (type != RELOCATION_JUMP_SLOT && type != RELOCATION_GLOBAL_DATA && type != RELOCATION_POINTER)
        return;
    const ElfW(Sym) *symbol = &imports->symbols[ELF64_R_SYM(relocation->r_info)];
    const char *name = imports->names + symbol->st_name;
    if (strncmp(name, "_Z", 2) == 0 && name[2] != 'n' && name[2] != 'd')
        return;
    for (const struct library_function *function = family->begin; function < family->end; function++) {
        void *wrapper = imports->is_libc ? function->wrapper_for_libc : function->wrapper;
        if (*name != *function->symbol || strcmp(name, function->symbol) != 0 || !wrapper || !function->region)
            continue;
        uintptr_t bias = imports->module->dlpi_addr;
        void **entry = (void **)(bias + relocation->r_offset);
        uintptr_t target = (uintptr_t)*entry;
        bool is_unbound = type == RELOCATION_JUMP_SLOT && target >= imports->begin && target < imports->end &&
                          (symbol->st_shndx == SHN_UNDEF || target != bias + symbol->st_value);
        if ((*entry == function->real || is_unbound) && is_writable(imports->module, relocation->r_offset))
            rewrite(imports, entry, wrapper);
    }
}

/* The loader has made the addresses among these absolute, unless the section is read-only. */
static uintptr_t dynamic_value(const struct dl_phdr_info *module, const ElfW(Dyn) * entry, int tag, bool is_address)
{
    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    if (entry->d_tag == DT_NULL)
        return 0;
    return entry->d_un.d_ptr + (is_address && entry->d_un.d_ptr < module->dlpi_addr ? module->dlpi_addr : 0);
}

static int redirect_module(struct dl_phdr_info *module, size_t size, void *family)
{
    (void)size;
    const char *name = base_name(module->dlpi_name);
    struct imports imports = {module, .begin = UINTPTR_MAX, .is_libc = MATCHES(name, "libc.so*", "libc-2.*")};
    const ElfW(Dyn) *dynamic = NULL;
    for (const ElfW(Phdr) *segment = module->dlpi_phdr; segment < module->dlpi_phdr + module->dlpi_phnum; segment++) {
        uintptr_t begin = module->dlpi_addr + segment->p_vaddr, end = begin + segment->p_memsz;
        if (segment->p_type == PT_DYNAMIC) {
            dynamic = (const void *)begin;
        } else if (segment->p_type == PT_GNU_RELRO) {
            imports.protected_begin = begin;
            imports.protected_end = end;
        } else if (segment->p_type == PT_LOAD) {
            imports.begin = begin < imports.begin ? begin : imports.begin;
            imports.end = end;
        }
    }
    if (!dynamic || matches_any(name, unmeasured_modules))
        return 0;
    imports.symbols = (const void *)dynamic_value(module, dynamic, DT_SYMTAB, true);
    imports.names = (const char *)dynamic_value(module, dynamic, DT_STRTAB, true);
    if (!imports.symbols || !imports.names)
        return 0;
    static const int tables[][2] = {{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        const ElfW(Rela) *table = (const void *)dynamic_value(module, dynamic, tables[i][0], true);
        size_t count = dynamic_value(module, dynamic, tables[i][1], false) / sizeof *table;
        for (size_t at = 0; table && at < count; at++)
            redirect_entry(&imports, &table[at], family);
    }
    return 0;
}

void redirect(const struct function_family *family)
{
    static struct arena arena;
    for (struct library_function *function = family->begin; function < family->end; function++) {
        if (function->real || !(function->real = find_imported(function->symbol)))
            continue;
        function->region = define_region(&arena, (struct region){function->name, .file = family->file,
                                                                 .paradigm = PARADIGM_NONE, .role = function->role});
        /* The trace needs the calls that open and close its handles. */
        if (function->role == ROLE_FILE_IO || MATCHES(function->name, "*seek*"))
            offer_to_budget(function->region, &function->calls);
    }
    dl_iterate_phdr(redirect_module, (void *)family);
}

static int count_loads(struct dl_phdr_info *module, size_t size, void *count)
{
    (void)size;
    *(unsigned long long *)count = module->dlpi_adds;
    return 1;
}

/* The loader runs one constructor at a time, so this needs no lock. */
void redirect_libc_calls(void)
{
    static unsigned long long known_loads;
    unsigned long long loads = known_loads;
    bool has_mpi = put_awaited_messages != NULL;
    bool wants_sleeps = has_mpi && process.settings.tracing && !process.settings.unwinding;
    if (process.settings.memory_recording || process.settings.posix_io || wants_sleeps)
        dl_iterate_phdr(count_loads, &loads);
    if (loads == known_loads)
        return;
    known_loads = loads;
    if (process.settings.memory_recording)
        redirect_heap_calls();
    if (process.settings.posix_io)
        redirect_io_calls();
    if (wants_sleeps)
        redirect_sleeps();
}
