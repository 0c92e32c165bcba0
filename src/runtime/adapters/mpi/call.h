/* An MPI call as a region. The recorder is held from call_begin to call_pause, and from call_resume to call_end; in
 * between, the library may call the program back. */
#pragma once

#include <mpi.h>

#include "function_ids.h"
#include "runtime/core/events.h"
#include "runtime/core/process.h"
#include "runtime/core/spin_lock.h"

struct call {
    struct recorder *recorder; /* NULL unless it is held */
    const uintptr_t *slot;     /* NULL while recording is off */
    uint64_t begin_time;
    uint64_t time; /* of the call's beginning; once it is resumed, of its end */
};

extern const struct function_description {
    const char *profiling_name;
    enum role role;
    bool has_fortran_entry;
} functions[FUNCTION_COUNT];

extern _Atomic(void *) real_functions[FUNCTION_COUNT];
void *find_real_function(enum function function);

ALWAYS_INLINE void *real_function(enum function function)
{
    void *real = atomic_load_explicit(&real_functions[function], memory_order_relaxed);
    return likely(real) ? real : find_real_function(function);
}

bool call_enter(struct call *call, enum function function, const uintptr_t *slot);

/* False if the call is not the program's, or its groups are not enabled. */
ALWAYS_INLINE bool call_begin(struct call *call, enum function function, uint64_t groups, const uintptr_t *slot)
{
    call->recorder = NULL;
    return (process.settings.mpi_groups & groups) == groups && call_enter(call, function, slot);
}

ALWAYS_INLINE void call_pause(struct call *call)
{
    recorder_release(call->recorder);
}

void call_resume(struct call *call);
void call_end(struct call *call);

/* Makes the adapter's own lengthy work since call_resume a part of the call. */
void call_continue(struct call *call);

/* Whether the program has ever asked to go on after an error on a communicator. */
extern atomic_bool errors_may_return;

int error_class(int result);

/* A truncated message has still been matched. */
ALWAYS_INLINE bool took_effect(int result)
{
    return likely(result == MPI_SUCCESS) || error_class(result) == MPI_ERR_TRUNCATE;
}

/* False for a call that the MPI library, one of its bindings or this adapter makes on its own behalf. */
bool is_program_call(enum function function, const uintptr_t *slot);

/* The adapter's tables need a lock only under MPI_THREAD_MULTIPLE. Never call MPI while holding one. */
extern bool calls_may_overlap;

ALWAYS_INLINE void lock_table(struct spin_lock *lock)
{
    if (unlikely(calls_may_overlap))
        spin_lock(lock);
}

ALWAYS_INLINE void unlock_table(struct spin_lock *lock)
{
    spin_unlock(lock);
}

/* Handles are pointers in some libraries and integers in others. */
#define HANDLE_KEY(handle) ((uintptr_t)(handle) & (sizeof(handle) == 4 ? UINT32_MAX : UINTPTR_MAX))
