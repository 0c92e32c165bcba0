#include "runtime/adapters/compiler/functions.h"

#include <string.h>

#include "base/containers.h"
#include "base/files.h"
#include "base/patterns.h"
#include "format/signature.h"
#include "runtime/adapters/compiler/reach.h"
#include "runtime/core/budget.h"
#include "runtime/core/measurement.h"
#include "runtime/core/process.h"
#include "runtime/core/program/modules.h"
#include "runtime/core/shelter.h"
#include "symbols/names.h"

struct lookup {
    struct module *module;
    uintptr_t address;
    struct measured_region *region;
};

/* Under lock_process. */
static struct arena arena;
static struct measured_region **decisions; /* by the ids in each module's `known_code`; NULL for "not recorded" */
static struct string_pool known_symbols;
static struct namesakes **namesakes; /* by the ids in `known_symbols` */

static bool is_library_code(const struct function *function)
{
    /* These begin a kernel's region and return, which would end it. */
    return MATCHES(function->mangled_name, "_ZN6Kokkos5Tools*", "_ZN6Kokkos9Profiling*", "_ZNK6Kokkos9Profiling*") ||
           is_library_function(function);
}

/* The program's own MPI_Send, which calls PMPI_Send. That call is the region MPI_Send already. */
static bool is_mpi_wrapper(struct module *module, const struct function *function)
{
    if (!MATCHES(function->mangled_name, "MPI_*", "MPIX_*") || !module || !module->binary)
        return false;
    size_t size = 0;
    const char *linked_names = binary_section(module->binary, ".dynstr", &size);
    char *wrapped = format_text("P%s", function->mangled_name);
    bool is_called = linked_names && memmem(linked_names, size, wrapped, strlen(wrapped) + 1);
    free(wrapped);
    return is_called;
}

static enum filter_verdict compile_time_verdict(struct module *module, const struct function *function)
{
    size_t size = 0, length = strlen(function->mangled_name);
    const char *verdicts =
        module && module->binary ? binary_section(module->binary, FILTER_VERDICTS_SECTION, &size) : NULL;
    for (const char *name = verdicts;
         name && (name = memmem(name, size - (size_t)(name - verdicts), function->mangled_name, length + 1)); name++)
        if (name - verdicts >= 2 && name[-2] == '\0')
            return name[-1] == '+' ? FILTER_INCLUDES : FILTER_EXCLUDES;
    return FILTER_SILENT;
}

/* A function that is inlined in some places would show too few visits. */
static enum filter_verdict judge(struct module *module, const struct function *function)
{
    if (function->is_generated)
        return FILTER_EXCLUDES;
    enum filter_verdict verdict = FILTER_SILENT, earlier = compile_time_verdict(module, function);
    if (process.filter)
        verdict = filter_apply(process.filter, function->name, function->mangled_name, function->file);
    if (verdict == FILTER_SILENT || earlier == FILTER_EXCLUDES)
        verdict = earlier;
    if (verdict == FILTER_SILENT &&
        (function->is_partly_inlined || is_library_code(function) || is_mpi_wrapper(module, function)))
        return FILTER_EXCLUDES;
    return verdict;
}

static struct region describe(const struct function *function)
{
    return (struct region){.name = function->name,
                           .mangled_name = function->mangled_name,
                           .file = function->file,
                           .begin_line = function->begin_line,
                           .end_line = function->end_line,
                           .paradigm = PARADIGM_COMPILER,
                           .role = ROLE_FUNCTION};
}

/* Without a symbol the name comes from the address, and is good until the next call; and the result is false. */
static bool identify(struct module *module, uintptr_t address, struct function *function)
{
    if (module && module->binary && binary_find_function(module->binary, address - module->bias, function))
        return true;
    static char name[128];
    snprintf(name, sizeof name, "%.100s+0x%lx", module ? base_name(module->path) : "",
             address - (module ? module->bias : 0));
    *function = (struct function){name, name, ""};
    if (module && !module->has_warned && process.transport.rank == 0)
        print_diagnostic("warning: %s has no symbols, so its functions are named by address. Do not strip it.",
                         module->path);
    if (module)
        module->has_warned = true;
    return false;
}

static struct namesakes *find_namesakes(const struct function *function)
{
    char *symbol = canonical_symbol(function->mangled_name);
    uint32_t id = string_pool_id(&known_symbols, symbol);
    free(symbol);
    if (id == arrlenu(namesakes))
        arrput(namesakes, allocate(1, sizeof(struct namesakes)));
    return namesakes[id];
}

static void decide(void *context)
{
    static const char *const allocators[] = {"malloc",   "calloc",        "realloc",        "free",
                                             "memalign", "aligned_alloc", "posix_memalign", NULL};
    struct lookup *lookup = context;
    struct function function;
    bool has_symbol = identify(lookup->module, lookup->address, &function);
    enum filter_verdict verdict = judge(lookup->module, &function);
    struct measured_region *region = lookup->region =
        verdict == FILTER_EXCLUDES ? NULL : define_region(&arena, describe(&function));
    if (!region)
        return;
    region->is_allocator = matches_any(function.name, allocators);
    if (process.settings.budget_percent == 0 || !has_symbol)
        return;
    region->namesakes = find_namesakes(&function);
    if (region->is_allocator || verdict == FILTER_INCLUDES)
        protect_functions(region->namesakes);
}

/* The budget knows only of calls that have happened, in this process. */
static void drop_unless_needed(void *context)
{
    const struct lookup *lookup = context;
    if (may_reach_parallel_event(lookup->module, lookup->address))
        protect_functions(lookup->region->namesakes);
    else
        atomic_compare_exchange_strong(&lookup->region->namesakes->standing, &(enum standing){STANDING_CONDEMNED},
                                       STANDING_DROPPED);
}

struct measured_region *find_function_region(struct recorder *recorder, uintptr_t address)
{
    uint64_t began_at = recorder_now(recorder);
    /* A hook's return address may be the first byte after the function. */
    struct lookup lookup = {lock_module_at(address - 1), address - 1};
    uint32_t known = lookup.module ? id_map_get(&lookup.module->known_code, address) : NO_ID;
    if (known != NO_ID) {
        lookup.region = decisions[known];
    } else {
        call_on_large_stack(decide, &lookup);
        if (lookup.module) {
            id_map_put(&lookup.module->known_code, address, (uint32_t)arrlenu(decisions));
            arrput(decisions, lookup.region);
        }
    }
    const struct namesakes *functions = lookup.region ? lookup.region->namesakes : NULL;
    if (functions && functions->standing == STANDING_CONDEMNED)
        call_on_large_stack(drop_unless_needed, &lookup);
    unlock_process();
    recorder->overhead_ticks += recorder_now(recorder) - began_at;
    return functions && functions->standing == STANDING_DROPPED ? NULL : lookup.region;
}

static void name_deferred(void *context)
{
    struct lookup *lookup = context;
    struct function function;
    identify(lookup->module, lookup->address, &function);
    redefine_region(&arena, lookup->region, describe(&function));
}

static void name_deferred_functions(uint64_t now)
{
    (void)now;
    for_each_linked (struct measured_region, region, &all_regions) {
        if (region->unnamed_code) {
            struct lookup lookup = {lock_module_at(region->unnamed_code), region->unnamed_code, region};
            call_on_large_stack(name_deferred, &lookup);
            unlock_process();
        }
    }
}

struct measured_region *defer_function_region(struct recorder *recorder, uintptr_t address)
{
    static struct finisher finisher = {name_deferred_functions};
    measurement_add_finisher(&finisher);
    struct measured_region *region = define_region(&recorder->arena, describe(&(struct function){"unnamed function"}));
    if (region)
        region->unnamed_code = address - 1;
    return region;
}
