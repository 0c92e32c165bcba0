/* The executable and libraries in this process. */
#pragma once

#include "base/id_map.h"
#include "runtime/core/api.h"
#include "symbols/binary.h"

/* Used under lock_process. */
struct module {
    uintptr_t begin, end;
    uintptr_t code_begin, code_end; /* its largest executable segment */
    uintptr_t bias;                 /* added to the addresses in its file */
    char *path;
    struct binary *binary;      /* NULL if the file cannot be read */
    struct id_map known_code;   /* what the compiler adapter has decided about its addresses */
    struct id_map call_targets; /* likewise, once the budget has asked; see reach.c */
    bool has_warned;
};

/* Takes lock_process, and returns the module that holds the address, or NULL. */
struct module *lock_module_at(uintptr_t address) RUNTIME_API(lock_module_at);

/* With the lock held: among those that lock_module_at has found before. */
struct module *known_module_at(uintptr_t address);

/* What the debug information says about code. `last_line` is that of the function. */
struct code_place {
    struct source_line line;
    int32_t last_line;
    bool begins_line; /* the instruction before the address is where the line's code begins */
};

/* With the lock held and on the large stack. False if nothing is known. */
bool find_code_place(struct module *module, uintptr_t address, bool is_return_address, struct code_place *place)
    RUNTIME_API(find_code_place);

/* Whether the address is in a module that was linked through `scorep`. Takes no lock. */
bool is_instrumented_code(uintptr_t address) RUNTIME_API(is_instrumented_code);

/* For a module that has just been loaded, perhaps where another was. Opens its file while that is still the same. */
void note_loaded_module(uintptr_t address);

/* After dlclose. */
void forget_unloaded_modules(void);
