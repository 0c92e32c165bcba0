#include "runtime/core/modules.h"

#include <errno.h>
#include <link.h>
#include <sys/auxv.h>

#include "base/containers.h"
#include "runtime/core/recorder.h"
#include "runtime/core/shelter.h"

static struct module **modules;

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

static struct module *known_module_at(uintptr_t address)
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

static void remove_module(size_t index)
{
    struct module *module = modules[index];
    recorders_forget_code(module->begin, module->end);
    if (module->binary)
        binary_close(module->binary);
    id_map_free(&module->known_code);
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
        add_module(located);
    unlock_process();
}
