#include "runtime/adapters/compiler/patch.h"

#include <sys/mman.h>
#include <unistd.h>

#include "runtime/core/machine.h"
#include "runtime/core/shelter.h"

/* Changing one byte turns each call into a test of the same length. A thread sees one or the other, never a mix, and
 * no flag is live across a call. */
enum { TEST_EAX_IMMEDIATE = 0xa9, TEST_MEMORY = 0x85 };

atomic_bool patching_has_failed;

/* ThreadSanitizer keeps no shadow of code. */
__attribute__((no_sanitize("thread"))) static bool write_code(uint8_t *at, uint8_t byte)
{
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    void *page = (void *)((uintptr_t)at & -page_size);
    if (mprotect(page, page_size, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
        return false;
    *(volatile uint8_t *)at = byte;
    mprotect(page, page_size, PROT_READ | PROT_EXEC);
    return true;
}

static bool disable_call(uint8_t *site)
{
    enum call_form form = call_form_before((uintptr_t)site);
    if (form == CALL_RELATIVE)
        return write_code(site - 5, TEST_EAX_IMMEDIATE);
    if (form == CALL_THROUGH_POINTER)
        return write_code(site - 6, TEST_MEMORY);
    bool another_thread_was_first = site[-5] == TEST_EAX_IMMEDIATE || site[-6] == TEST_MEMORY;
    return another_thread_was_first;
}

void remove_hook_call(uintptr_t site)
{
    lock_process();
    if (!disable_call((uint8_t *)site))
        patching_has_failed = true;
    unlock_process();
}
