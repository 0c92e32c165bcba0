/* malloc and its kin, and C++'s new and delete. Fortran's allocate calls malloc. */
#include "runtime/adapters/libc/calls.h"
#include "runtime/core/allocations.h"
#include "runtime/core/launcher.h"

DEFINE_FAMILY(heap_functions, "MEMORY");

static bool begin_call(const struct library_function *function, const uintptr_t *slot)
{
    uint64_t time;
    struct recorder *recorder = enter_library_call(function, slot, &time);
    if (recorder)
        recorder_release(recorder);
    return recorder != NULL;
}

static void end_call(const uintptr_t *slot, const struct allocation *released, const void *address, uint64_t size)
{
    int saved_errno = errno;
    uint64_t time;
    struct recorder *recorder = resume_wrapped_call(slot, &time);
    if (recorder) {
        if (released->address && address)
            record_resizing(recorder, MEMORY_HEAP, released, address, size, time);
        else if (released->address)
            record_release(recorder, MEMORY_HEAP, *released, time);
        else if (address)
            record_allocation(recorder, MEMORY_HEAP, address, size, time);
        leave_wrapped_call(recorder, time);
    }
    errno = saved_errno;
}

static const struct allocation nothing;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define ALLOCATOR(symbol, name, parameters, arguments, bytes)                      \
    WRAP_IN(heap_functions, void *, symbol, name, ROLE_ALLOCATE, NULL, parameters) \
    {                                                                              \
        bool is_recorded = begin_call(&symbol##_function, OWN_SLOT());             \
        void *address = REAL(symbol) arguments;                                    \
        if (is_recorded)                                                           \
            end_call(OWN_SLOT(), &nothing, address, bytes);                        \
        return address;                                                            \
    }

/* A block is forgotten also where the call is not recorded, or it would seem to have leaked. */
#define RELEASER(symbol, name, for_libc, parameters, arguments)                        \
    WRAP_IN(heap_functions, void, symbol, name, ROLE_DEALLOCATE, for_libc, parameters) \
    {                                                                                  \
        bool is_recorded = begin_call(&symbol##_function, OWN_SLOT());                 \
        struct allocation block = forget_allocation(MEMORY_HEAP, address);             \
        REAL(symbol) arguments;                                                        \
        if (is_recorded)                                                               \
            end_call(OWN_SLOT(), &block, NULL, 0);                                     \
    }
// NOLINTEND(bugprone-macro-parentheses)

ALLOCATOR(malloc, "malloc", (size_t size), (size), size)
ALLOCATOR(calloc, "calloc", (size_t count, size_t size), (count, size), (count * size))
ALLOCATOR(valloc, "valloc", (size_t size), (size), size)
ALLOCATOR(memalign, "memalign", (size_t alignment, size_t size), (alignment, size), size)
ALLOCATOR(aligned_alloc, "aligned_alloc", (size_t alignment, size_t size), (alignment, size), size)

WRAP_IN(heap_functions, int, posix_memalign, "posix_memalign", ROLE_ALLOCATE, NULL,
        (void **address, size_t alignment, size_t size))
{
    bool is_recorded = begin_call(&posix_memalign_function, OWN_SLOT());
    int result = REAL(posix_memalign)(address, alignment, size);
    if (is_recorded)
        end_call(OWN_SLOT(), &nothing, result == 0 ? *address : NULL, size);
    return result;
}

/* The C library's own blocks stay out, but it may free or resize the program's, as getline does. */
static void free_in_libc(void *address);
static void *realloc_in_libc(void *address, size_t size);

RELEASER(free, "free", free_in_libc, (void *address), (address))

static void free_in_libc(void *address)
{
    forget_allocation(MEMORY_HEAP, address);
    REAL(free)(address);
}

static void end_resizing(bool is_recorded, const uintptr_t *slot, struct allocation old, void *address, size_t size)
{
    bool has_failed = !address && size > 0;
    if (has_failed)
        restore_allocation(MEMORY_HEAP, old);
    if (is_recorded)
        end_call(slot, has_failed ? &nothing : &old, address, size);
    else if (old.address)
        restore_allocation(MEMORY_HEAP, (struct allocation){(uintptr_t)address, size, old.leaked, old.substrate_data});
}

WRAP_IN(heap_functions, void *, realloc, "realloc", ROLE_REALLOCATE, realloc_in_libc, (void *address, size_t size))
{
    bool is_recorded = begin_call(&realloc_function, OWN_SLOT());
    struct allocation old = forget_allocation(MEMORY_HEAP, address);
    address = REAL(realloc)(address, size);
    end_resizing(is_recorded, OWN_SLOT(), old, address, size);
    return address;
}

WRAP_IN(heap_functions, void *, reallocarray, "reallocarray", ROLE_REALLOCATE, NULL,
        (void *address, size_t count, size_t size))
{
    bool is_recorded = begin_call(&reallocarray_function, OWN_SLOT());
    struct allocation old = forget_allocation(MEMORY_HEAP, address);
    address = REAL(reallocarray)(address, count, size);
    end_resizing(is_recorded, OWN_SLOT(), old, address, __builtin_mul_overflow(count, size, &size) ? SIZE_MAX : size);
    return address;
}

static void *realloc_in_libc(void *address, size_t size)
{
    struct allocation old = forget_allocation(MEMORY_HEAP, address);
    address = REAL(realloc)(address, size);
    end_resizing(false, NULL, old, address, size);
    return address;
}

/* No form has more than two further arguments, each in a register. Passing on more than there are does no harm. */
#define NEW(suffix, rest)                                                                                          \
    ALLOCATOR(_Znw##suffix, "operator new(size_t" rest ")", (size_t size, size_t a, size_t b), (size, a, b), size) \
    ALLOCATOR(_Zna##suffix, "operator new[](size_t" rest ")", (size_t size, size_t a, size_t b), (size, a, b), size)
#define DELETE(suffix, rest)                                                                              \
    RELEASER(_Zdl##suffix, "operator delete(void*" rest ")", NULL, (void *address, size_t a, size_t b),   \
             (address, a, b))                                                                             \
    RELEASER(_Zda##suffix, "operator delete[](void*" rest ")", NULL, (void *address, size_t a, size_t b), \
             (address, a, b))

NEW(m, "")
NEW(mRKSt9nothrow_t, ",nothrow_t")
NEW(mSt11align_val_t, ",align_val_t")
NEW(mSt11align_val_tRKSt9nothrow_t, ",align_val_t,nothrow_t")
DELETE(Pv, "")
DELETE(Pvm, ",size_t")
DELETE(PvRKSt9nothrow_t, ",nothrow_t")
DELETE(PvSt11align_val_t, ",align_val_t")
DELETE(PvmSt11align_val_t, ",size_t,align_val_t")
DELETE(PvSt11align_val_tRKSt9nothrow_t, ",align_val_t,nothrow_t")

void redirect_heap_calls(void)
{
    static bool has_warned;
    if (is_imported("malloc") && is_imported("free") && allocations_start(MEMORY_HEAP)) {
        redirect(&all_heap_functions);
    } else if (!has_warned) {
        has_warned = true;
        warn_of_omission("SCOREP_MEMORY_RECORDING", "malloc", "the program has its own, or is linked statically");
    }
}
