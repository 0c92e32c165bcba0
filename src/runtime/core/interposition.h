/* For adapters that define a library's functions, and call the library's own in turn. */
#pragma once

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"

/* `version` is NULL for the default one. Without the function there is no way to go on, measured or not. */
static inline void *find_next_definition(const char *symbol, const char *version)
{
    void *address = version ? dlvsym(RTLD_NEXT, symbol, version) : dlsym(RTLD_NEXT, symbol);
    if (address)
        return address;
    print_diagnostic("no library defines %s", symbol);
    _exit(EXIT_FAILURE);
}

/* The library's function with the name and type of one of ours, looked up once. */
#define NEXT_VERSION(function, version)                                     \
    ({                                                                      \
        static _Atomic(void *) known;                                       \
        void *address = atomic_load_explicit(&known, memory_order_relaxed); \
        if (unlikely(!address))                                             \
            known = address = find_next_definition(#function, version);     \
        (__typeof__(function) *)address;                                    \
    })

#define NEXT(function) NEXT_VERSION(function, NULL)

/* Declares and begins the definition of an exported function. */
#define INTERPOSE(result, function, ...)   \
    EXPORTED result function(__VA_ARGS__); \
    result function(__VA_ARGS__)
