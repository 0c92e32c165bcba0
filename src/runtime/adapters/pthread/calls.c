#include "runtime/adapters/pthread/calls.h"

#include <link.h>

#include "base/files.h"
#include "base/patterns.h"
#include "runtime/core/modules.h"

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

static bool is_program_call(const struct pthread_function *function, uintptr_t site)
{
    if (is_instrumented_code(site))
        return true;
    const struct recorder *recorder = current_recorder;
    return function->serves_cxx_library && site >= cxx_library_begin && site < cxx_library_end &&
           state_of(recorder) == RECORDER_FREE && recorder->top->node->region->region.paradigm != PARADIGM_MPI;
}

static struct measured_region *resolve_function(struct recorder *recorder, uintptr_t key)
{
    struct pthread_function *function = (struct pthread_function *)key;
    if (!function->region)
        function->region =
            define_region(&recorder->arena, (struct region){function->name, .file = "PTHREAD",
                                                            .paradigm = PARADIGM_PTHREAD, .role = function->role});
    return function->region;
}

struct recorder *enter_pthread_call(struct pthread_function *function, const uintptr_t *slot, uint64_t *time)
{
    struct recorder *recorder = is_program_call(function, *slot) ? recorder_acquire() : NULL;
    if (!recorder)
        return NULL;
    struct node *node = find_callee(recorder, slot, (uintptr_t)function, 0, resolve_function);
    *time = recorder_now(recorder);
    if (enter_node(recorder, node, slot, *time))
        return recorder;
    recorder_release(recorder);
    return NULL;
}

struct recorder *resume_pthread_call(const uintptr_t *slot, uint64_t *time)
{
    struct recorder *recorder = recorder_acquire();
    if (recorder && return_to_frame(recorder, slot)) {
        *time = recorder_now(recorder);
        return recorder;
    }
    if (recorder)
        recorder_release(recorder);
    return NULL;
}

void leave_pthread_call(struct recorder *recorder, uint64_t time)
{
    leave_top_frame(recorder, time);
    recorder_release(recorder);
}
