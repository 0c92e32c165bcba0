#include "runtime/adapters/compiler/patch.h"

#include <sys/mman.h>
#include <unistd.h>

#include "machine/instructions.h"
#include "runtime/core/shelter.h"

atomic_bool patching_has_failed;

static bool write_code(struct patch patch)
{
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    void *page = (void *)((uintptr_t)patch.at & -page_size);
    if (!patch.at || mprotect(page, page_size, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
        return false;
    apply_patch(patch);
    mprotect(page, page_size, PROT_READ | PROT_EXEC);
    return true;
}

void remove_hook_call(uintptr_t site)
{
    lock_process();
    if (!write_code(plan_call_removal(site)))
        patching_has_failed = true;
    unlock_process();
}
