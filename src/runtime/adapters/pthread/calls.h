/* Pthread calls as regions.
 *
 * Only the program's own are recorded: those from code that was linked through `scorep`, and those that the C++ library
 * makes for std::thread and std::condition_variable. So the locks and helper threads of MPI, OpenMP, the allocator and
 * Fortran's I/O stay out. */
#pragma once

#include "runtime/core/budget.h"
#include "runtime/core/events.h"

struct pthread_function {
    const char *name;
    void (*address)(void);
    enum role role;
    bool serves_cxx_library;
    _Atomic(struct measured_region *) region;
    struct namesakes calls;
};

/* The linker collects all descriptions into one array. */
#define DESCRIBE_AS(variable, name, function, role, serves_cxx_library)                                   \
    static struct pthread_function variable __attribute__((section("pthread_functions"), aligned(8))) = { \
        name, (void (*)(void))(function), role, serves_cxx_library}

/* Declares `self` in a wrapper. */
#define DESCRIBE(name, role, serves_cxx_library) DESCRIBE_AS(self, #name, name, role, serves_cxx_library)

/* The recorder, acquired and inside the call's region, or NULL. `time` gets the time of the event. */
struct recorder *enter_pthread_call(struct pthread_function *function, const uintptr_t *slot, uint64_t *time);
