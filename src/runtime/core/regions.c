#include "runtime/core/regions.h"

#include "runtime/core/process.h"

struct chain all_regions;
struct builtin_regions builtin_regions;

bool redefine_region(struct arena *arena, struct measured_region *measured, struct region region)
{
    region.name = arena_copy_text(arena, region.name);
    region.mangled_name = region.mangled_name ? arena_copy_text(arena, region.mangled_name) : region.name;
    region.file = arena_copy_text(arena, region.file);
    if (!region.name || !region.mangled_name || !region.file)
        return false;
    measured->region = region;
    return true;
}

struct measured_region *define_region(struct arena *arena, struct region region)
{
    struct measured_region *measured = arena_allocate(arena, sizeof *measured);
    if (!measured || !redefine_region(arena, measured, region))
        return NULL;
    chain_add(&all_regions, &measured->link);
    return measured;
}

void warn_of_misused_region(struct measured_region *region, const char *what_happened)
{
    if (!atomic_exchange(&region->was_misused, true))
        print_diagnostic("warning: rank %u: the region '%s' %s", process.transport.rank, region->region.name,
                         what_happened);
}

static struct region artificial(const char *name, enum paradigm paradigm)
{
    return (struct region){name, .paradigm = paradigm, .role = ROLE_ARTIFICIAL};
}

bool define_builtin_regions(const char *program_name, const char *command, uint32_t argument_count)
{
    static struct arena arena;
    struct region program = artificial(program_name, PARADIGM_MEASUREMENT);
    program.mangled_name = command;
    program.argument_count = argument_count;

    /* Score-P gives the first two these ids. */
    return (builtin_regions.measurement_off =
                define_region(&arena, artificial(MEASUREMENT_OFF_REGION, PARADIGM_USER))) &&
           (builtin_regions.buffer_flush =
                define_region(&arena, artificial(BUFFER_FLUSH_REGION, PARADIGM_MEASUREMENT))) &&
           (builtin_regions.program = define_region(&arena, program)) &&
           (builtin_regions.threads = define_region(&arena, artificial(THREADS_REGION, PARADIGM_PTHREAD))) &&
           (builtin_regions.tasks = define_region(&arena, artificial(TASKS_REGION, PARADIGM_OPENMP))) &&
           (builtin_regions.collapse = define_region(&arena, artificial("COLLAPSE", PARADIGM_MEASUREMENT)));
}
