#include "runtime/adapters/mpi/call.h"

#include <dlfcn.h>
#include <string.h>

#include "base/files.h"
#include "base/patterns.h"
#include "runtime/core/interposition.h"
#include "runtime/core/lines.h"

_Atomic(void *) real_functions[FUNCTION_COUNT];
bool calls_may_overlap;
atomic_bool errors_may_return;

void *find_real_function(enum function function)
{
    void *real = find_next_definition(functions[function].profiling_name, NULL);
    real_functions[function] = real;
    return real;
}

/* Whether a binding's symbol, such as ompi_comm_size_f or PMPI_COMM_SIZE__, is that of the function. */
static bool is_binding_of(const char *symbol, const char *function)
{
    const char *name = strchr(symbol, '_'), *wanted = strchr(function, '_');
    size_t length = strlen(wanted) - (MATCHES(wanted, "*_c") ? strlen("_c") : 0);
    if (!name || strncasecmp(name, wanted, length) != 0)
        return false;
    return MATCHES(name + length, "", "_", "__", "_f", "_f08*", "_cdesc*", "_large*", "_c_*", "_[cC][pP][tT][rR]*");
}

static const void *library_base(void)
{
    static _Atomic(const void *) base;
    Dl_info library;
    if (!base && dladdr(real_function(FUNCTION_Init), &library))
        base = library.dli_fbase;
    return base;
}

static bool is_called_by_program(enum function function, uintptr_t site)
{
    Dl_info caller;
    if (!dladdr((void *)(site - 1), &caller) || !caller.dli_fname)
        return true;
    const char *module = base_name(caller.dli_fname), *name = functions[function].profiling_name;
    if (caller.dli_fbase == library_base() || MATCHES(module, "mca_*.so", "libmca_*", "libpartitur_*"))
        return false;
    if (MATCHES(module, "libmpi_cxx.so*", "libmpichcxx.so*", "libmpicxx.so*"))
        return function != FUNCTION_Initialized;
    if (!MATCHES(module, "libmpi_mpifh.so*", "libmpi_usempi*", "libmpichfort.so*", "libmpifort.so*"))
        return true;

    /* A binding passes the program's call on, and asks questions of its own on the way. */
    if (functions[function].has_fortran_entry || MATCHES(name, "*_c2f*", "*_f2c", "*_f082c"))
        return false;
    if (caller.dli_sname)
        return is_binding_of(caller.dli_sname, name);
    return !MATCHES(name, "PMPI_Type_*", "PMPI_Comm_size", "PMPI_Comm_rank", "PMPI_Comm_remote_size",
                    "PMPI_Comm_test_inter", "PMPI_Topo_test", "PMPI_Cartdim_get", "*_neighbors_count", "PMPI_Info_*");
}

static struct measured_region *resolve_call(struct recorder *recorder, uintptr_t key)
{
    static _Atomic(struct measured_region *) regions[FUNCTION_COUNT];
    enum function function = key_kind(key) - FIRST_MPI_KIND;
    if (!is_called_by_program(function, key_site(key)))
        return NULL;
    if (!regions[function])
        regions[function] =
            define_region(&recorder->arena, (struct region){.name = functions[function].profiling_name + 1,
                                                            .file = "MPI",
                                                            .paradigm = PARADIGM_MPI,
                                                            .role = functions[function].role});
    return regions[function];
}

static uintptr_t call_key(enum function function, const uintptr_t *slot)
{
    return site_key(FIRST_MPI_KIND + function, *slot);
}

bool is_program_call(enum function function, const uintptr_t *slot)
{
    /* The answer is dear, and the same for each call from a site. It is kept in a bit below the key. */
    static _Atomic uintptr_t answers[251];
    uintptr_t key = call_key(function, slot), answer = answers[key % COUNT_OF(answers)];
    if (answer >> 1 != key)
        answers[key % COUNT_OF(answers)] = answer = key << 1 | is_called_by_program(function, *slot);
    return answer & 1;
}

/* Takes the events and bytes of a call while recording is off, so that its handles and requests are still followed. */
static COLD struct recorder *discarding_recorder(void)
{
    static _Thread_local struct recorder discarding;
    static _Thread_local struct frame frame;
    static _Thread_local union {
        struct node node;
        char with_volumes[sizeof(struct node) + MEASURED_METRIC_COUNT * sizeof(uint64_t)];
    } room;
    frame.node = &room.node;
    discarding.top = &frame;
    return &discarding;
}

static COLD bool enter_unrecorded(struct call *call, enum function function, const uintptr_t *slot)
{
    if (!is_program_call(function, slot))
        return false;
    *call = (struct call){discarding_recorder()};
    return true;
}

bool call_enter(struct call *call, enum function function, const uintptr_t *slot)
{
    struct recorder *recorder = recorder_acquire();
    if (unlikely(!recorder))
        return enter_unrecorded(call, function, slot);
    struct node *node = find_callee(recorder, slot, call_key(function, slot), 0, resolve_call);
    uint64_t time = node ? recorder_now(recorder) : 0;
    /* What is recorded later with this time must not come after a flush, or a message could arrive before it left. */
    if (is_tracing(recorder) && unlikely(node && recorder->trace.next + 2 * MAX_EVENT_SIZE > recorder->trace.limit))
        time = make_trace_room(recorder, time);
    if (unlikely(!enter_node(recorder, node, slot, time))) {
        recorder_release(recorder);
        return false;
    }
    recorder->has_polled_in_vain = false;
    *call = (struct call){recorder, slot, time, time};
    return true;
}

void call_resume(struct call *call)
{
    struct recorder *recorder = likely(call->slot) ? recorder_acquire() : NULL;
    if (likely(recorder && return_to_frame(recorder, call->slot))) {
        call->time = recorder_now(recorder);
        return;
    }
    if (recorder)
        recorder_release(recorder);
    *call = (struct call){discarding_recorder()};
}

void call_continue(struct call *call)
{
    if (call->recorder)
        call->time = recorder_now(call->recorder);
}

int error_class(int result)
{
    int class = MPI_ERR_UNKNOWN;
    PMPI_Error_class(result, &class);
    return class;
}

void call_end(struct call *call)
{
    if (unlikely(!call->slot))
        return;
    const struct node *node = call->recorder->top->node;
    uint64_t earlier_time = node->time;
    leave_top_frame(call->recorder, call->time);
    if (unlikely((node->time ^ earlier_time) >= TICKS_PER_LINE_SAMPLE))
        sample_line_of_call(call->recorder, node, *call->slot, earlier_time);
    recorder_release(call->recorder);
}
