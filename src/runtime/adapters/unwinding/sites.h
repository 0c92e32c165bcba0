/* The places in the code that have been seen on a stack, shared by all threads. A site is made without a lock, in
 * signal handlers too, and gets its names later, when that is safe. */
#pragma once

#include "runtime/adapters/unwinding/rules.h"
#include "runtime/core/lines.h"

enum code_kind {
    CODE_OF_PROGRAM,
    CODE_OF_SYSTEM,  /* the C library and its kin: only the function that the program called is shown */
    CODE_OF_RUNTIME, /* the measurement, MPI and OpenMP: never shown */
    CODE_OF_NOTHING, /* tail calls that turned out to be none */
};

struct site {
    _Atomic uintptr_t address; /* within the instruction; 0 once its module is gone */
    uintptr_t reached;         /* 0, unless the site stands for the tail calls between that call and this function */
    struct site *next_in_bucket;
    struct unwind_rule rule;
    uintptr_t callee; /* of a call that names one, else 0 */

    atomic_bool is_named; /* the rest may be read then */
    uint8_t kind;         /* enum code_kind */
    bool has_own_line;    /* false in a function that counts as part of its caller */
    uint32_t region_count;
    struct measured_region **regions; /* its function, and those that were inlined there */
    struct measured_region *called_library_function;
    const struct path_line *place; /* in the last of the regions, or NULL */
    struct link link;
};

extern struct chain all_sites;

enum { SITE_BUCKET_BITS = 14 };
extern _Atomic(struct site *) site_buckets[1 << SITE_BUCKET_BITS];

ALWAYS_INLINE _Atomic(struct site *) *bucket_of(uintptr_t address, uintptr_t reached)
{
    return &site_buckets[(uint32_t)(address + reached) * 0x9e3779b1U >> (32 - SITE_BUCKET_BITS)];
}

struct site *add_site(struct arena *arena, uintptr_t address, uintptr_t reached, bool is_call);

/* NULL if the address is in no module and returns from no signal handler, or if memory has run out. */
ALWAYS_INLINE struct site *site_at(struct arena *arena, uintptr_t address, uintptr_t reached, bool is_call)
{
    struct site *site = atomic_load_explicit(bucket_of(address, reached), memory_order_acquire);
    for (; site; site = site->next_in_bucket)
        if (likely(atomic_load_explicit(&site->address, memory_order_relaxed) == address && site->reached == reached))
            return site;
    return add_site(arena, address, reached, is_call);
}

ALWAYS_INLINE bool is_named(const struct site *site)
{
    return atomic_load_explicit(&site->is_named, memory_order_acquire);
}

/* Where the call before a return address reads the address of a library's function, or 0. */
uintptr_t import_slot_of(uintptr_t return_address);

/* Counts the times that sites were forgotten. */
extern atomic_uint code_generation;

/* After a library has been unloaded. */
void forget_unloaded_sites(void);
