/* The functions that Kokkos looks for in the library that KOKKOS_TOOLS_LIBS names. */
#include <stdlib.h>

#include "base/containers.h"
#include "runtime/adapters/user/names.h"
#include "runtime/core/allocations.h"
#include "runtime/core/measurement.h"
#include "runtime/core/process.h"
#include "runtime/core/shelter.h"
#include "symbols/names.h"

#define TOOL(name, ...)                        \
    EXPORTED void kokkosp_##name(__VA_ARGS__); \
    void kokkosp_##name(__VA_ARGS__)

struct space {
    char name[64];
};

struct construct {
    enum kokkos_feature feature;
    enum role role;
    const char *group;
};

static const struct construct for_kernel = {KOKKOS_REGIONS, ROLE_PARALLEL, "Kokkos parallel_for"},
                              reduce_kernel = {KOKKOS_REGIONS, ROLE_PARALLEL, "Kokkos parallel_reduce"},
                              scan_kernel = {KOKKOS_REGIONS, ROLE_PARALLEL, "Kokkos parallel_scan"},
                              profile_region = {KOKKOS_USER, ROLE_CODE, "Kokkos profile regions"},
                              profile_section = {KOKKOS_USER, ROLE_CODE, "Kokkos profile sections"},
                              deep_copy = {KOKKOS_MEMCPY, ROLE_DATA_TRANSFER, "Kokkos deep copy"},
                              allocation = {KOKKOS_MALLOC, ROLE_ALLOCATE, "Kokkos memory"},
                              release = {KOKKOS_MALLOC, ROLE_DEALLOCATE, "Kokkos memory"};

enum { DEEPEST_NESTING = 256 };

static _Thread_local struct {
    const struct construct *construct; /* these two for `resolve` */
    const char *name;
    size_t depth; /* of what Kokkos ends without naming it */
    const struct measured_region *open[DEEPEST_NESTING];
} thread;

static struct section {
    char *name;
    const struct measured_region *open;
} * sections; /* growable array, under lock_process */

static bool tracks_memory;

/* Kokkos names a kernel without a label after the mangled type of its functor. */
static char *kernel_name(const char *label)
{
    char *symbol = format_text("_Z%s", strchr("NZ123456789", *label) ? label : ""), *name = display_name(symbol, label);
    free(symbol);
    return name;
}

static struct measured_region *resolve(struct recorder *recorder, uintptr_t key)
{
    (void)key;
    lock_process();
    char *name = thread.construct->role == ROLE_PARALLEL ? kernel_name(thread.name) : copy_text(thread.name);
    bool is_filtered = thread.construct->feature != KOKKOS_MALLOC && process.filter &&
                       filter_apply(process.filter, name, thread.name, "KOKKOS") == FILTER_EXCLUDES;
    struct measured_region *region =
        is_filtered ? NULL
                    : define_region(&recorder->arena,
                                    (struct region){name, thread.name, "KOKKOS", thread.construct->group,
                                                    .paradigm = PARADIGM_KOKKOS, .role = thread.construct->role});
    free(name);
    unlock_process();
    return region;
}

/* The recorder, acquired and inside the region; NULL if that is not recorded. */
static struct recorder *enter(const struct construct *construct, const char *name)
{
    struct recorder *recorder = process.settings.kokkos_features & construct->feature ? recorder_acquire() : NULL;
    if (!recorder)
        return NULL;
    thread.construct = construct;
    thread.name = name;
    uintptr_t key = hashed_key(hash_text((uintptr_t)construct, name, strlen(name)));
    struct node *node = find_callee(recorder, OWN_SLOT(), key, 0, resolve);
    if (enter_node(recorder, node, lasting_slot, recorder_now(recorder)))
        return recorder;
    recorder_release(recorder);
    return NULL;
}

static const struct measured_region *begin(const struct construct *construct, const char *name)
{
    struct recorder *recorder = enter(construct, name);
    if (!recorder)
        return NULL;
    const struct measured_region *region = recorder->top->node->region;
    recorder_release(recorder);
    return region;
}

/* What is still open inside the region ends with it, as sections may overlap. */
static void end(const struct measured_region *region)
{
    struct recorder *recorder = region ? recorder_acquire() : NULL;
    if (!recorder)
        return;
    settle_frames(recorder, OWN_SLOT());
    const struct frame *frame = recorder->top;
    while (frame > recorder->frames && frame->node->region != region &&
           frame->node->region->region.paradigm != PARADIGM_OPENMP)
        frame--;
    if (frame->node->region == region && frame->node->kind != NODE_CONTINUED)
        leave_frames_above(recorder, frame - 1, recorder_now(recorder));
    recorder_release(recorder);
}

static void push(const struct construct *construct, const char *name)
{
    if (thread.depth < DEEPEST_NESTING)
        thread.open[thread.depth] = begin(construct, name);
    thread.depth++;
}

static void pop(void)
{
    if (thread.depth > 0 && --thread.depth < DEEPEST_NESTING)
        end(thread.open[thread.depth]);
}

TOOL(init_library, int load_order, uint64_t version, uint32_t device_count, void *devices)
{
    (void)load_order, (void)version, (void)device_count, (void)devices;
    tracks_memory = process.settings.kokkos_features & KOKKOS_MALLOC && allocations_start(MEMORY_KOKKOS);
}

#define KERNEL(kind)                                                             \
    TOOL(begin_parallel_##kind, const char *name, uint32_t device, uint64_t *id) \
    {                                                                            \
        (void)device;                                                            \
        *id = (uintptr_t)begin(&kind##_kernel, name);                            \
    }                                                                            \
    TOOL(end_parallel_##kind, uint64_t id)                                       \
    {                                                                            \
        end((const struct measured_region *)id);                                 \
    }

KERNEL(for)
KERNEL(reduce)
KERNEL(scan)

TOOL(push_profile_region, const char *name)
{
    push(&profile_region, name);
}

TOOL(pop_profile_region, void)
{
    pop();
}

TOOL(begin_deep_copy, struct space to_space, const char *to_name, const void *to, struct space from_space,
     const char *from_name, const void *from, uint64_t size)
{
    (void)to_space, (void)to_name, (void)to, (void)from_space, (void)from_name, (void)from, (void)size;
    push(&deep_copy, "kokkos_deep_copy");
}

TOOL(end_deep_copy, void)
{
    pop();
}

TOOL(create_profile_section, const char *name, uint32_t *id)
{
    *id = NO_ID;
    if (measurement_is_over())
        return;
    lock_process();
    *id = (uint32_t)arrlenu(sections);
    arrput(sections, (struct section){copy_text(name)});
    unlock_process();
}

/* Without a name if there is none. */
static struct section find_section(uint32_t id)
{
    if (measurement_is_over())
        return (struct section){0};
    lock_process();
    struct section section = id < arrlenu(sections) ? sections[id] : (struct section){0};
    unlock_process();
    return section;
}

TOOL(start_profile_section, uint32_t id)
{
    const char *name = find_section(id).name;
    if (!name)
        return;
    const struct measured_region *region = begin(&profile_section, name);
    lock_process();
    sections[id].open = region;
    unlock_process();
}

TOOL(stop_profile_section, uint32_t id)
{
    end(find_section(id).open);
}

TOOL(allocate_data, struct space space, const char *label, const void *address, uint64_t size)
{
    (void)space, (void)label;
    struct recorder *recorder = tracks_memory ? enter(&allocation, "kokkos_allocate") : NULL;
    if (!recorder)
        return;
    uint64_t time = recorder_now(recorder);
    record_allocation(recorder, MEMORY_KOKKOS, address, size, time);
    leave_top_frame(recorder, time);
    recorder_release(recorder);
}

TOOL(deallocate_data, struct space space, const char *label, const void *address, uint64_t size)
{
    (void)space, (void)label, (void)size;
    struct allocation block = forget_allocation(MEMORY_KOKKOS, address);
    struct recorder *recorder = tracks_memory ? enter(&release, "kokkos_deallocate") : NULL;
    if (!recorder)
        return;
    uint64_t time = recorder_now(recorder);
    record_release(recorder, MEMORY_KOKKOS, block, time);
    leave_top_frame(recorder, time);
    recorder_release(recorder);
}
