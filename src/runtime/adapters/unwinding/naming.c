#include "runtime/adapters/unwinding/naming.h"

#include <string.h>
#include <sys/auxv.h>

#include "base/containers.h"
#include "base/files.h"
#include "base/patterns.h"
#include "machine/instructions.h"
#include "runtime/core/process.h"
#include "runtime/core/program/modules.h"
#include "runtime/core/shelter.h"
#include "runtime/core/unwinding.h"
#include "symbols/names.h"
#include "symbols/tail_calls.h"

struct lookup {
    struct site *site;
    struct module *module, *callee_module, *reached_module; /* each may be NULL */
    struct measured_region **regions;                       /* growable array */
};

/* Under lock_process. */
static struct arena arena;
static struct string_pool texts;
static struct id_map region_indices;
static struct measured_region **regions;

enum code_kind kind_of_module(const char *path)
{
    const char *name = base_name(path);
    if (MATCHES(name, "libpartitur*", "libmpi.so*", "libmpi_*", "libmpich*", "libmpifort*", "libmpicxx*", "libopen-*",
                "mca_*", "libmca_*", "libpmi*", "libgomp*", "libomp.so*", "libiomp*", "libcuda.so*", "libcudart.so*",
                "libcupti.so*", "libOpenCL.so*"))
        return CODE_OF_RUNTIME;
    bool is_system =
        MATCHES(name, "libc.so*", "libm.so*", "libmvec.so*", "ld-linux*", "linux-vdso*", "libgcc_s.so*",
                "libstdc++.so*", "libc++*.so*", "libgfortran.so*", "libquadmath.so*", "lib*malloc*.so*", "libasan.so*");
    return is_system ? CODE_OF_SYSTEM : CODE_OF_PROGRAM;
}

/* Its functions would make paths long, and say nothing of the script. The libraries that it calls are shown. */
static bool is_interpreter(const struct module *module)
{
    return MATCHES(base_name(module->path), "python", "python[0-9]*", "libpython*", "MPI.cpython-*", "MPI.*.cpython-*");
}

/* One for each function, wherever it was inlined. NULL for what the filter leaves out. */
static struct measured_region *region_of(const struct function *function)
{
    uint64_t key = pair_key(string_pool_id(&texts, function->mangled_name), string_pool_id(&texts, function->file));
    uint32_t index = id_map_get(&region_indices, key);
    if (index != NO_ID)
        return regions[index];
    enum filter_verdict verdict =
        process.filter ? filter_apply(process.filter, function->name, function->mangled_name, function->file)
                       : FILTER_SILENT;
    bool is_shown = verdict == FILTER_INCLUDES || (verdict == FILTER_SILENT && !is_library_function(function));
    struct region region = {function->name,
                            function->mangled_name,
                            function->file,
                            .begin_line = function->begin_line,
                            .end_line = function->begin_line,
                            PARADIGM_SAMPLING,
                            ROLE_FUNCTION};
    id_map_put(&region_indices, key, (uint32_t)arrlenu(regions));
    arrput(regions, is_shown ? define_region(&arena, region) : NULL);
    return arrlast(regions);
}

static struct measured_region *region_of_symbol(const char *symbol, const struct module *module)
{
    char *name = display_name(symbol, NULL);
    struct measured_region *region = region_of(&(struct function){name, symbol, base_name(module->path)});
    free(name);
    return region;
}

/* The tables for unwinding still tell where a function without a symbol begins. */
static struct measured_region *region_of_unnamed(const struct module *module, uintptr_t function)
{
    char *name = is_passed_as_main(getauxval(AT_ENTRY), function) ? copy_text("main")
                 : function ? format_text("%s+0x%lx", base_name(module->path), function - module->bias)
                            : copy_text(base_name(module->path));
    struct measured_region *region = region_of_symbol(name, module);
    free(name);
    return region;
}

static void show(struct lookup *lookup, struct measured_region *region, struct source_line line)
{
    if (region)
        arrput(lookup->regions, region);
    lookup->site->has_own_line = true;
    lookup->site->place = place_of_line(line.file, line.line);
}

/* Takes over the frames. */
static void show_frames(struct lookup *lookup, struct source_frame *frames)
{
    for_each (frame, frames) {
        /* The body of a parallel region is in a function of the compiler's, but its lines are the program's. */
        struct measured_region *region = frame->function.is_generated ? NULL : region_of(&frame->function);
        if (region || frame->function.is_generated)
            show(lookup, region, frame->line);
    }
    arrfree(frames);
}

static bool is_in_stub_table(const struct module *module, uintptr_t address)
{
    return module->binary && MATCHES(binary_section_at(module->binary, address - module->bias), ".plt*");
}

static void name_code(struct lookup *lookup, const struct module *module, uintptr_t address, uintptr_t function)
{
    struct source_frame *frames = module->binary ? binary_find_frames(module->binary, address - module->bias) : NULL;
    if (frames) {
        show_frames(lookup, frames);
        return;
    }
    struct measured_region *region = is_in_stub_table(module, address) ? NULL : region_of_unnamed(module, function);
    if (region)
        show(lookup, region, (struct source_line){0});
}

/* NULL unless the site calls a library's function by name. */
static const char *imported_name(const struct lookup *lookup)
{
    const struct module *module = lookup->module;
    uintptr_t slot = lookup->site->callee && module->binary ? import_slot_of(lookup->site->address + 1) : 0;
    return slot ? binary_find_import(module->binary, slot - module->bias) : NULL;
}

static void name_tail_calls(struct lookup *lookup)
{
    const struct site *site = lookup->site;
    const struct module *first = lookup->callee_module, *last = lookup->reached_module;
    /* A pointer of the program's may have changed since we looked. */
    bool is_certain = !import_slot_of(site->address + 1) || imported_name(lookup);
    if (!is_certain || !first || !last || kind_of_module(first->path) != CODE_OF_PROGRAM || is_interpreter(first) ||
        find_rule(site->callee).function != site->callee)
        return;
    struct source_frame *frames = NULL;
    if (first->binary && last->binary &&
        find_tail_called_frames(first->binary, site->callee - first->bias, last->binary, site->reached - last->bias,
                                &frames))
        show_frames(lookup, frames);
    /* Without symbols, a jump to the rarely used part of a function looks like a tail call. */
    else if (first != last)
        name_code(lookup, first, site->callee, site->callee);
}

static void name_system_code(struct lookup *lookup)
{
    const struct module *module = lookup->module;
    const char *symbol =
        module->binary ? binary_find_symbol(module->binary, lookup->site->address - module->bias) : NULL;
    struct measured_region *region = region_of_symbol(symbol ? symbol : base_name(module->path), module);
    if (region)
        arrput(lookup->regions, region);
}

static void describe_site(void *context)
{
    struct lookup *lookup = context;
    struct site *site = lookup->site;
    if (site->reached) {
        name_tail_calls(lookup);
        site->kind = lookup->regions ? CODE_OF_PROGRAM : CODE_OF_NOTHING;
        return;
    }
    site->kind = site->rule.base == BASE_OF_SIGNAL ? CODE_OF_RUNTIME : kind_of_module(lookup->module->path);
    if (site->kind == CODE_OF_SYSTEM)
        name_system_code(lookup);
    if (site->kind != CODE_OF_PROGRAM)
        return;
    if (!is_interpreter(lookup->module))
        name_code(lookup, lookup->module, site->address, site->rule.function);
    /* The C library picks among several forms of exp or memcpy, which have no symbols. */
    const struct module *library = lookup->callee_module;
    const char *import = library && kind_of_module(library->path) == CODE_OF_SYSTEM ? imported_name(lookup) : NULL;
    site->called_library_function = import ? region_of_symbol(import, library) : NULL;
}

static void learn_module_at(uintptr_t address)
{
    if (address) {
        lock_module_at(address);
        unlock_process();
    }
}

void name_site(struct site *site)
{
    uint64_t began_at = read_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    learn_module_at(site->callee);
    learn_module_at(site->reached);
    struct lookup lookup = {site, lock_module_at(site->address)};
    lookup.callee_module = known_module_at(site->callee);
    lookup.reached_module = known_module_at(site->reached);
    if (!is_named(site)) {
        site->kind = CODE_OF_NOTHING;
        if (lookup.module && site->address)
            call_on_large_stack(describe_site, &lookup);
        site->regions = lookup.regions;
        site->region_count = (uint32_t)arrlenu(lookup.regions);
        atomic_store_explicit(&site->is_named, true, memory_order_release);
    }
    unlock_process();
    sampling_overhead += read_nanoseconds(CLOCK_THREAD_CPUTIME_ID) - began_at;
}

bool name_all_sites(void)
{
    static atomic_uint named_count;
    uint32_t earlier_count = named_count, count = earlier_count;
    for_each_linked (struct site, site, &all_sites) {
        if (site->link.id < earlier_count)
            break;
        count = site->link.id < count ? count : site->link.id + 1;
        if (!is_named(site))
            name_site(site);
    }
    named_count = count;
    return count != earlier_count;
}
