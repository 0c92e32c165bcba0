#include "runtime/adapters/pthread/calls.h"

#include <link.h>

#include "base/files.h"
#include "base/patterns.h"
#include "machine/instructions.h"
#include "runtime/core/program/modules.h"

extern struct pthread_function __start_pthread_functions[] __attribute__((visibility("hidden")));

/* Found at start-up: asking the loader later could deadlock with a thread that holds its lock. */
static uintptr_t cxx_library_begin, cxx_library_end;

static int note_cxx_library(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    if (!MATCHES(base_name(object->dlpi_name), "libstdc++.so*", "libc++.so*"))
        return 0;
    for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X) {
            cxx_library_begin = object->dlpi_addr + segment->p_vaddr;
            cxx_library_end = cxx_library_begin + segment->p_memsz;
        }
    }
    return 1;
}

__attribute__((constructor)) static void find_cxx_library(void)
{
    dl_iterate_phdr(note_cxx_library, NULL);
}

static bool is_cxx_call(const struct pthread_function *function, uintptr_t caller)
{
    const struct recorder *recorder = current_recorder;
    return function->serves_cxx_library && caller >= cxx_library_begin && caller < cxx_library_end &&
           state_of(recorder) <= RECORDER_BUSY && recorder->top->node->region->region.paradigm != PARADIGM_MPI;
}

static struct measured_region *resolve_function(struct recorder *recorder, uintptr_t key)
{
    struct pthread_function *function = &__start_pthread_functions[key_kind(key) - FIRST_PTHREAD_KIND];
    /* Fortran's I/O, for one, ends in a tail call that seems to come from the program. */
    uintptr_t site = key_site(key), callee = imported_callee(site, is_instrumented_code);
    if (callee && callee != (uintptr_t)function->address && !is_instrumented_code(callee) &&
        !is_cxx_call(function, callee))
        return NULL;
    if (!function->region) {
        struct measured_region *region =
            define_region(&recorder->arena, (struct region){function->name, .file = "PTHREAD",
                                                            .paradigm = PARADIGM_PTHREAD, .role = function->role});
        if (MATCHES(function->name, "pthread_mutex_lock", "pthread_mutex_trylock", "pthread_mutex_unlock"))
            offer_to_budget(region, &function->calls);
        function->region = region;
    }
    return function->region;
}

struct recorder *enter_pthread_call(struct pthread_function *function, const uintptr_t *slot, uint64_t *time)
{
    struct recorder *recorder = is_instrumented_code(*slot) || is_cxx_call(function, *slot) ? recorder_acquire() : NULL;
    if (!recorder)
        return NULL;
    struct node *node = find_callee(
        recorder, slot, site_key(FIRST_PTHREAD_KIND + (unsigned)(function - __start_pthread_functions), *slot), 0,
        resolve_function);
    *time = recorder_now(recorder);
    if (enter_node(recorder, node, slot, *time))
        return recorder;
    recorder_release(recorder);
    return NULL;
}
