/* The regions that this process has met. Equal ones may be defined several times, and merge at the end. */
#pragma once

#include "base/pages.h"
#include "model/definitions.h"
#include "runtime/core/api.h"
#include "runtime/core/chain.h"

struct measured_region {
    struct link link; /* its id is the one in this process's events */
    struct region region;
    struct namesakes *namesakes; /* only of what a budget may drop */
    uintptr_t unnamed_code;      /* of a function that has to wait for its name until it is safe to look */
    bool is_allocator;           /* the program's own malloc, or one of its kin */
    atomic_bool was_misused;     /* a user's region that has had its warning */
};

extern struct chain all_regions;

/* Copies the texts into the arena. Takes no lock. NULL when memory has run out. */
struct measured_region *define_region(struct arena *arena, struct region region) RUNTIME_API(define_region);
bool redefine_region(struct arena *arena, struct measured_region *measured, struct region region);

/* Warns, once for each region, that the program has not ended it where it should. */
void warn_of_misused_region(struct measured_region *region, const char *what_happened);

/* Regions that stand for the measurement itself. */
extern struct builtin_regions {
    struct measured_region *measurement_off, *buffer_flush, *program, *threads, *tasks, *collapse;
} builtin_regions RUNTIME_API(builtin_regions);

bool define_builtin_regions(const char *program_name, const char *command, uint32_t argument_count);
