/* All that the generated wrappers use. */
#pragma once

#include "runtime/adapters/mpi/attributes.h"
#include "runtime/adapters/mpi/blocking.h"
#include "runtime/adapters/mpi/collectives.h"
#include "runtime/adapters/mpi/completion.h"
#include "runtime/adapters/mpi/descriptors.h"
#include "runtime/adapters/mpi/fatal_errors.h"
#include "runtime/adapters/mpi/files.h"
#include "runtime/adapters/mpi/life_cycle.h"
#include "runtime/adapters/mpi/memory.h"
#include "runtime/adapters/mpi/messages.h"
#include "runtime/adapters/mpi/windows.h"
#include "runtime/core/interposition.h"
#include "runtime/core/measurement.h"
#include "runtime/core/output/checkpoint.h"
#include "runtime/core/polling.h"

/* None of these takes more than six arguments, all by reference. Passing on more does no harm. */
#define FORTRAN_ENTRY(symbol, function, groups, condition, action)                                            \
    INTERPOSE(intptr_t, symbol, MPI_Fint *a, MPI_Fint *b, MPI_Fint *c, MPI_Fint *d, MPI_Fint *e, MPI_Fint *f) \
    {                                                                                                         \
        MPI_Fint *argument[] __attribute__((unused)) = {a, b};                                                \
        struct call call;                                                                                     \
        bool is_recorded = (condition) && call_begin(&call, function, groups, OWN_SLOT());                    \
        if (is_recorded)                                                                                      \
            call_pause(&call);                                                                                \
        intptr_t result = NEXT(symbol)(a, b, c, d, e, f);                                                     \
        action;                                                                                               \
        if (is_recorded) {                                                                                    \
            call_resume(&call);                                                                               \
            call_end(&call);                                                                                  \
        }                                                                                                     \
        return result;                                                                                        \
    }

#ifdef OPEN_MPI
#define FORTRAN_ENTRY_IF_EMPTY(symbol, function, groups) FORTRAN_ENTRY(symbol, function, groups, *argument[0] == 0, )
#else
#define FORTRAN_ENTRY_IF_EMPTY(symbol, function, groups)
#endif
