#include "runtime/adapters/unwinding/sites.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/core/machine.h"

struct chain all_sites;
atomic_uint code_generation;
_Atomic(struct site *) site_buckets[1 << SITE_BUCKET_BITS];

/* The kernel reads the new mask before it looks at the first argument, which makes no sense. */
bool is_readable(uintptr_t address)
{
    int saved_errno = errno;
    bool is_fault =
        syscall(SYS_rt_sigprocmask, -1, address & -sizeof(uint64_t), NULL, sizeof(uint64_t)) != 0 && errno == EFAULT;
    errno = saved_errno;
    return !is_fault && address >= sizeof(uint64_t);
}

static bool is_readable_module_byte(uintptr_t address)
{
    return is_in_module(address) && is_readable(address) && is_readable(address + 2 * sizeof(uint64_t));
}

uintptr_t import_slot_of(uintptr_t return_address)
{
    uintptr_t slot = import_slot(return_address, is_readable_module_byte);
    return slot && is_in_module(slot) && is_readable(slot) ? slot : 0;
}

static uintptr_t callee_before(uintptr_t return_address)
{
    if (import_slot_of(return_address))
        return imported_callee(return_address, is_in_module);
    return call_form_before(return_address) == CALL_RELATIVE ? relative_target(return_address) : 0;
}

struct site *add_site(struct arena *arena, uintptr_t address, uintptr_t reached, bool is_call)
{
    struct site *site = is_in_module(address) ? arena_allocate(arena, sizeof *site) : NULL;
    if (!site)
        return NULL;
    *site = (struct site){address, reached, .rule = find_rule(address)};
    if (is_call && site->rule.function && site->rule.base != BASE_OF_SIGNAL)
        site->callee = callee_before(address + 1);
    chain_add(&all_sites, &site->link);
    _Atomic(struct site *) *bucket = bucket_of(address, reached);
    site->next_in_bucket = *bucket;
    while (!atomic_compare_exchange_weak(bucket, &site->next_in_bucket, site))
        continue;
    return site;
}

void forget_unloaded_sites(void)
{
    for_each_linked (struct site, site, &all_sites)
        if (site->address && (!is_in_module(site->address) || (site->reached && !is_in_module(site->reached)))) {
            site->address = 0;
            code_generation++;
        }
}
