/* Sends calls of the C and C++ libraries' functions to wrappers, by rewriting the import tables of the loaded modules.
 * That happens only if a setting asks for it, so that other runs are not touched at all. */
#pragma once

#include "runtime/core/budget.h"
#include "runtime/core/events.h"

struct library_function {
    const char *symbol, *name;
    enum role role;
    void *wrapper;
    void *wrapper_for_libc; /* NULL if the C library's own calls are left alone */
    void *real;
    struct measured_region *region;
    struct namesakes calls;
};

struct function_family {
    struct library_function *begin, *end;
    const char *file; /* of its regions */
};

/* Describes a function as <symbol>_function in the section, and begins the definition of its wrapper. */
#define WRAP_IN(family, result, symbol, name, role, for_libc, parameters)                                     \
    static result wrap_##symbol parameters;                                                                   \
    static struct library_function symbol##_function                                                          \
        __attribute__((section(#family), used, aligned(8))) = {#symbol, name, role, wrap_##symbol, for_libc}; \
    static result wrap_##symbol parameters

#define REAL(symbol) ((__typeof__(wrap_##symbol) *)symbol##_function.real)

/* Defines all_<family>. The linker collects a section's functions into one array. */
#define DEFINE_FAMILY(family, file)                                                          \
    extern struct library_function __start_##family[] __attribute__((visibility("hidden"))); \
    extern struct library_function __stop_##family[] __attribute__((visibility("hidden")));  \
    static const struct function_family all_##family = {__start_##family, __stop_##family, file}

/* Whether calls of the function can be redirected: it exists, and the program does not define it itself. */
bool is_imported(const char *symbol);

/* In the modules that are loaded now. Doing it again does no harm. */
void redirect(const struct function_family *family);

/* For each instrumented module, before its constructors. */
void redirect_libc_calls(void);
void redirect_heap_calls(void);
void redirect_io_calls(void);
void redirect_sleeps(void);
