/* The executable and libraries in this process. */
#pragma once

#include "base/id_map.h"
#include "runtime/core/api.h"
#include "symbols/binary.h"

/* Used under lock_process. */
struct module {
    uintptr_t begin, end;
    uintptr_t bias; /* added to the addresses in its file */
    char *path;
    struct binary *binary;    /* NULL if the file cannot be read */
    struct id_map known_code; /* what the compiler adapter has decided about its addresses */
    bool has_warned;
};

/* Takes lock_process, and returns the module that holds the address, or NULL. */
struct module *lock_module_at(uintptr_t address);

/* For a module that has just been loaded, perhaps where another was. Opens its file while that is still the same. */
void note_loaded_module(uintptr_t address);
