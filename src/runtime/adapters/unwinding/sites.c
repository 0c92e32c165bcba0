#include "runtime/adapters/unwinding/sites.h"

#include "base/pages.h"
#include "machine/instructions.h"

struct chain all_sites;
atomic_uint code_generation;
_Atomic(struct site *) site_buckets[1 << SITE_BUCKET_BITS];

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
    return direct_callee(return_address);
}

static struct unwind_rule rule_at(uintptr_t address)
{
    struct unwind_rule rule = find_rule(address);
    enum bare_code code = rule.function ? BARE_UNKNOWN : recognise_bare_code(address);
    if (code == BARE_STUB)
        return (struct unwind_rule){.base = BASE_FROM_SP, .is_stub = true};
    return code == BARE_SIGNAL_RETURN ? (struct unwind_rule){.base = BASE_OF_SIGNAL} : rule;
}

struct site *add_site(struct arena *arena, uintptr_t address, uintptr_t reached, bool is_call)
{
    struct unwind_rule rule = rule_at(address);
    struct site *site =
        is_in_module(address) || rule.base == BASE_OF_SIGNAL ? arena_allocate(arena, sizeof *site) : NULL;
    if (!site)
        return NULL;
    *site = (struct site){address, reached, .rule = rule};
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
