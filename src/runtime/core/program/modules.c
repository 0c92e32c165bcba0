#include "runtime/core/program/modules.h"

#include <errno.h>
#include <link.h>
#include <sys/auxv.h>

#include "base/containers.h"
#include "machine/conventions.h"
#include "machine/instructions.h"
#include "runtime/core/process.h"
#include "runtime/core/recorder.h"
#include "runtime/core/shelter.h"
#include "symbols/tail_calls.h"

static struct module **modules;

static struct chain instrumented_spans;
struct span {
    struct link link;
    uintptr_t begin;
    atomic_uintptr_t end; /* 0 once the module has been replaced */
};

struct search {
    uintptr_t address;
    struct module found;
};

static int check_loaded_object(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    struct module module = {.begin = UINTPTR_MAX, .bias = object->dlpi_addr, .path = (char *)object->dlpi_name};
    for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
        uintptr_t begin = module.bias + segment->p_vaddr, end = begin + segment->p_memsz;
        if (segment->p_type == PT_LOAD) {
            module.begin = begin < module.begin ? begin : module.begin;
            module.end = end > module.end ? end : module.end;
        }
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X &&
            end - begin > module.code_end - module.code_begin) {
            module.code_begin = begin;
            module.code_end = end;
        }
    }
    if (search->address < module.begin || search->address >= module.end)
        return 0;
    search->found = module;
    return 1;
}

/* Asks the loader, which has a lock of its own, so ours must not be held. */
static struct module locate(uintptr_t address)
{
    struct search search = {address};
    dl_iterate_phdr(check_loaded_object, &search);
    return search.found;
}

static struct module *add_module(struct module located)
{
    struct module *module = allocate(1, sizeof *module);
    *module = located;
    bool is_executable = !*located.path;
    module->path = copy_text(is_executable ? program_invocation_name : located.path);

    /* When the loader itself was run as a command, it is the process's executable, and has no base of its own. */
    bool was_run_by_loader = getauxval(AT_BASE) == 0 && _r_debug.r_ldbase != 0;
    struct error ignored;
    module->binary = binary_open(is_executable && !was_run_by_loader ? "/proc/self/exe" : module->path, &ignored);
    arrput(modules, module);
    return module;
}

struct module *known_module_at(uintptr_t address)
{
    for_each (module, modules)
        if (address >= (*module)->begin && address < (*module)->end)
            return *module;
    return NULL;
}

struct module *lock_module_at(uintptr_t address)
{
    lock_process();
    struct module *module = known_module_at(address);
    if (module)
        return module;
    unlock_process();
    struct module located = locate(address);
    lock_process();
    module = known_module_at(address);
    return module || !located.path ? module : add_module(located);
}

/* In a program that was built as usual, a call may have gone to a function that jumped on to the library. */
static bool find_tail_call_place(const struct module *module, uintptr_t return_address, struct code_place *place)
{
    struct source_frame *frames = NULL;
    uintptr_t callee = process.settings.unwinding ? direct_callee(return_address) : 0;
    if (callee)
        find_tail_called_frames(module->binary, callee - module->bias, module->binary, UINT64_MAX, &frames);
    bool is_found = frames && arrlast(frames).line.line > 0;
    if (is_found)
        *place = (struct code_place){arrlast(frames).line, arrlast(frames).line.line, true};
    arrfree(frames);
    return is_found;
}

bool find_code_place(struct module *module, uintptr_t address, bool is_return_address, struct code_place *place)
{
    if (!module || !module->binary)
        return false;
    if (is_return_address && find_tail_call_place(module, address, place))
        return true;
    uint64_t offset = address - module->bias;
    struct function function = {0};
    if (!binary_find_line(module->binary, offset - is_return_address, &place->line))
        return false;
    binary_find_function(module->binary, offset - is_return_address, &function);
    place->last_line = function.end_line > place->line.line ? function.end_line : place->line.line;
    place->begins_line = offset - place->line.address <= LONGEST_NAMED_CALL;
    return true;
}

bool is_instrumented_code(uintptr_t address)
{
    for_each_linked (struct span, span, &instrumented_spans)
        if (address >= span->begin && address < span->end)
            return true;
    return false;
}

static void note_instrumented_span(const struct module *module)
{
    bool is_known = false;
    for_each_linked (struct span, span, &instrumented_spans) {
        is_known |= span->begin == module->begin;
        if (span->begin < module->end && module->begin < span->end)
            span->end = 0;
        if (span->begin == module->begin)
            span->end = module->end;
    }
    if (is_known)
        return;
    struct span *span = allocate(1, sizeof *span);
    span->begin = module->begin;
    span->end = module->end;
    chain_add(&instrumented_spans, &span->link);
}

static void remove_module(size_t index)
{
    struct module *module = modules[index];
    recorders_forget_code(module->begin, module->end);
    if (module->binary)
        binary_close(module->binary);
    id_map_free(&module->known_code);
    id_map_free(&module->call_targets);
    free(module->path);
    free(module);
    arrdelswap(modules, index);
}

void note_loaded_module(uintptr_t address)
{
    struct module located = locate(address);
    lock_process();
    for (size_t i = arrlenu(modules); i-- > 0;)
        if (modules[i]->begin < located.end && located.begin < modules[i]->end)
            remove_module(i);
    if (located.path)
        note_instrumented_span(add_module(located));
    unlock_process();
}

void forget_unloaded_modules(void)
{
    for (size_t index = 0;;) {
        lock_process();
        const struct module *module = index < arrlenu(modules) ? modules[index] : NULL;
        uintptr_t begin = module ? module->begin : 0;
        unlock_process();
        if (!module)
            return;
        bool is_gone = locate(begin).begin != begin;
        lock_process();
        if (is_gone && index < arrlenu(modules) && modules[index] == module)
            remove_module(index);
        else
            index++;
        unlock_process();
    }
}
