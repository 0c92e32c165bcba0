/* All that the generated wrappers use. */
#pragma once

#include "runtime/adapters/mpi/collectives.h"
#include "runtime/adapters/mpi/completion.h"
#include "runtime/adapters/mpi/files.h"
#include "runtime/adapters/mpi/life_cycle.h"
#include "runtime/adapters/mpi/messages.h"
#include "runtime/adapters/mpi/windows.h"
#include "runtime/core/measurement.h"

/* None of these takes more than five arguments, all by reference. Passing on more does no harm. */
#define FORTRAN_ENTRY(symbol, function, groups, action)                                        \
    EXPORTED intptr_t symbol(MPI_Fint *a, MPI_Fint *b, MPI_Fint *c, MPI_Fint *d, MPI_Fint *e); \
    intptr_t symbol(MPI_Fint *a, MPI_Fint *b, MPI_Fint *c, MPI_Fint *d, MPI_Fint *e)           \
    {                                                                                          \
        static _Atomic(void *) next;                                                           \
        __typeof__(symbol) *real = next ? next : (next = next_definition(#symbol));            \
        MPI_Fint *argument[] __attribute__((unused)) = {a, b};                                 \
        struct call call;                                                                      \
        bool is_recorded = call_begin(&call, function, groups, OWN_SLOT());                    \
        if (is_recorded)                                                                       \
            call_pause(&call);                                                                 \
        intptr_t result = real(a, b, c, d, e);                                                 \
        action;                                                                                \
        if (is_recorded && call_resume(&call))                                                 \
            call_end(&call);                                                                   \
        return result;                                                                         \
    }
