#include "runtime/adapters/user/regions.h"

#include "base/containers.h"
#include "runtime/adapters/user/names.h"
#include "runtime/core/measurement.h"
#include "runtime/core/process.h"
#include "runtime/core/program/modules.h"
#include "runtime/core/shelter.h"
#include "runtime/core/switching.h"

/* Under lock_process. Threads read `regions` without it, so old copies are kept when it grows. */
static struct arena arena;
static struct id_map indices;
static _Atomic(SCOREP_User_RegionHandle *) regions;
static uint32_t region_count;

/* Stands for all regions that are met after the end, or in the child of a fork. */
static struct SCOREP_User_Region unrecorded;

static enum role role_of(uint32_t type)
{
    return type & SCOREP_USER_REGION_TYPE_LOOP       ? ROLE_LOOP
           : type & SCOREP_USER_REGION_TYPE_FUNCTION ? ROLE_FUNCTION
                                                     : ROLE_CODE;
}

struct definition {
    struct user_region_source source;
    struct module *module;
    uintptr_t site;
    SCOREP_User_RegionHandle handle;
};

static void create_region(void *context)
{
    struct definition *definition = context;
    struct user_region_source source = definition->source;
    struct code_place place;
    if (!*source.file && find_code_place(definition->module, definition->site, true, &place)) {
        source.file = place.line.file;
        source.line = source.line ? source.line : (uint32_t)place.line.line;
    }
    SCOREP_User_RegionHandle handle = definition->handle = allocate(1, sizeof *handle);
    if (!process.filter || filter_apply(process.filter, source.name, "", source.file) != FILTER_EXCLUDES)
        handle->measured =
            define_region(&arena, (struct region){source.name, .file = source.file, .begin_line = (int32_t)source.line,
                                                  .paradigm = PARADIGM_USER, .role = role_of(source.type)});
    handle->is_dynamic = source.type & SCOREP_USER_REGION_TYPE_DYNAMIC;
    handle->selected = process.selection ? selection_find(process.selection, source.name) : NULL;
    handle->is_plain = handle->measured && !handle->is_dynamic && !handle->selected;
}

static void append_region(SCOREP_User_RegionHandle handle)
{
    bool is_full = (region_count & (region_count - 1)) == 0;
    if (is_full) {
        SCOREP_User_RegionHandle *larger = allocate(2 * (size_t)region_count + 1, sizeof *larger);
        if (region_count)
            memcpy(larger, regions, region_count * sizeof *larger);
        regions = larger;
    }
    regions[region_count++] = handle;
}

static uint32_t index_of(uint64_t hash, struct user_region_source source, const uintptr_t *slot)
{
    measurement_start(0, NULL, NULL);
    /* What the definition calls must not come back to us. */
    struct recorder *own = current_recorder;
    current_recorder = &closed_recorder;
    struct definition definition = {source, lock_module_at(*slot), *slot};
    uint32_t index = id_map_get(&indices, hash);
    if (index == NO_ID) {
        call_on_large_stack(create_region, &definition);
        id_map_put(&indices, hash, index = region_count);
        append_region(definition.handle);
    }
    unlock_process();
    current_recorder = own;
    return index;
}

SCOREP_User_RegionHandle define_user_region(struct user_region_source source, const uintptr_t *slot)
{
    if (measurement_is_over())
        return &unrecorded;
    source.name = source.name ? source.name : "";
    source.file = source.file ? source.file : "";
    uint64_t hash =
        hash_text(hash_text(source.line, source.name, strlen(source.name)), source.file, strlen(source.file));
    uint32_t index = index_of(hash, source, slot);
    return regions[index];
}

SCOREP_User_RegionHandle region_by_name(struct user_region_source source, size_t length, const uintptr_t *slot)
{
    uint64_t hash = hash_text(SEED_OF_REGION, source.name, length);
    struct recorder *recorder = current_recorder;
    /* Its owner may use a paused recorder's cache too. */
    bool has_cache = state_of(recorder) == RECORDER_FREE || state_of(recorder) == RECORDER_PAUSED;
    uint32_t index = has_cache ? id_map_get(&recorder->user_ids, hash) : NO_ID;
    if (likely(index != NO_ID))
        return regions[index];
    if (measurement_is_over())
        return &unrecorded;
    char *name = format_text("%.*s", (int)length, source.name);
    source.name = name;
    source.file = source.file ? source.file : "";
    index = index_of(hash, source, slot);
    free(name);
    if (has_cache)
        id_map_put(&recorder->user_ids, hash, index);
    return regions[index];
}

void SCOREP_User_RegionSetGroup(SCOREP_User_RegionHandle handle, const char *group)
{
    if (!handle || !handle->measured || measurement_is_over())
        return;
    lock_process();
    handle->measured->region.description = arena_copy_text(&arena, group);
    unlock_process();
}

/* Recording is on while any selected visit is open. */
static atomic_uint open_selections;

static void select_on_entry(SCOREP_User_RegionHandle handle)
{
    uint64_t visit = handle->visits++, depth = ++handle->depth;
    for_each (range, handle->selected) {
        if (visit >= range->first && visit <= range->last && !handle->selected_depth) {
            handle->selected_depth = depth;
            if (open_selections++ == 0)
                switch_recording(true);
        }
    }
}

static void select_on_exit(SCOREP_User_RegionHandle handle)
{
    if (handle->depth == 0 || handle->depth-- != handle->selected_depth)
        return;
    handle->selected_depth = 0;
    if (--open_selections == 0)
        switch_recording(false);
}

static struct node *next_instance(struct recorder *recorder, struct node *node)
{
    if (!node || node->kind != NODE_VISITED || node->has_flat_children)
        return node;
    uint64_t key = mix_hash(SEED_OF_INSTANCES, (uintptr_t)node->region);
    uint32_t earlier = id_map_get(&recorder->user_ids, key), instance = earlier == NO_ID ? 1 : earlier + 1;
    id_map_put(&recorder->user_ids, key, instance);
    return add_variant(recorder, node, 0, (struct node_variant){instance});
}

ALWAYS_INLINE void enter(struct measured_region *region, bool is_dynamic, const uintptr_t *slot)
{
    struct recorder *recorder = recorder_acquire();
    if (unlikely(!recorder))
        return;
    struct node *node = find_callee(recorder, slot, (uintptr_t)region, 0, region_at_key);
    if (is_dynamic)
        node = next_instance(recorder, node);
    enter_node(recorder, node, lasting_slot, recorder_now(recorder));
    recorder_release(recorder);
}

void enter_user_region(SCOREP_User_RegionHandle handle, const uintptr_t *slot)
{
    if (likely(handle && handle->is_plain)) {
        enter(handle->measured, false, slot);
    } else if (handle) {
        if (handle->selected)
            select_on_entry(handle);
        if (handle->measured)
            enter(handle->measured, handle->is_dynamic, slot);
    }
}

/* Looks through functions and other regions of the user's, but not out of a parallel region, task or callback. */
static const struct frame *find_open(const struct recorder *recorder, const struct measured_region *region)
{
    for (const struct frame *frame = recorder->top; frame > recorder->frames && frame->node->kind != NODE_CONTINUED;
         frame--) {
        enum paradigm paradigm = frame->node->region->region.paradigm;
        if (frame->node->region == region)
            return frame;
        if (paradigm != PARADIGM_USER && paradigm != PARADIGM_COMPILER && paradigm != PARADIGM_SAMPLING)
            break;
    }
    return NULL;
}

COLD static void leave_out_of_order(struct recorder *recorder, struct measured_region *region)
{
    const struct frame *frame = find_open(recorder, region);
    if (frame) {
        warn_of_open_regions_above(recorder, frame, "was still open when the region around it ended, and ends with it");
        leave_frames_above(recorder, frame - 1, recorder_now(recorder));
    } else if (!process.has_gaps) {
        warn_of_misused_region(region, "was ended where it is not open, which is ignored");
    }
}

ALWAYS_INLINE void leave(struct recorder *recorder, struct measured_region *region, const uintptr_t *slot)
{
    settle_frames(recorder, slot);
    if (likely(recorder->top->node->region == region && recorder->top->node->kind != NODE_CONTINUED))
        leave_top_frame(recorder, recorder_now(recorder));
    else
        leave_out_of_order(recorder, region);
}

bool leave_top_region_named(const char *name, const uintptr_t *slot)
{
    struct recorder *recorder = process.selection ? NULL : recorder_acquire();
    if (unlikely(!recorder))
        return false;
    settle_frames(recorder, slot);
    uint64_t time = recorder_now(recorder);
    const struct node *node = recorder->top->node;
    bool is_named = node->region->region.paradigm == PARADIGM_USER && node->kind != NODE_CONTINUED &&
                    strcmp(node->region->region.name, name) == 0;
    if (likely(is_named))
        leave_top_frame(recorder, time);
    recorder_release(recorder);
    return is_named;
}

void leave_user_region(SCOREP_User_RegionHandle handle, const uintptr_t *slot)
{
    struct recorder *recorder = likely(handle && handle->measured) ? recorder_acquire() : NULL;
    if (likely(recorder)) {
        leave(recorder, handle->measured, slot);
        recorder_release(recorder);
    }
    if (unlikely(handle && handle->selected))
        select_on_exit(handle);
}
