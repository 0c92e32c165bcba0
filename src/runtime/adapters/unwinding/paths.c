#include "runtime/adapters/unwinding/paths.h"

#include "runtime/adapters/unwinding/naming.h"

static struct measured_region *unknown_callers;

bool paths_start(void)
{
    static struct arena arena;
    unknown_callers = define_region(
        &arena, (struct region){"UNKNOWN CALLERS", .paradigm = PARADIGM_SAMPLING, .role = ROLE_ARTIFICIAL});
    return unknown_callers != NULL;
}

struct footing find_footing(const struct recorder *recorder)
{
    const struct frame *root = recorder->frames, *base = base_frame(recorder), *frame = base;
    while (frame > root && frame->slot == lasting_slot && !is_unwound(frame))
        frame--;
    if (!is_unwound(frame))
        return (struct footing){(size_t)(base - root), (size_t)(base - root) + 1, (uintptr_t)frame->slot};

    /* That function is still running. It may have others inlined into it, which may differ from stack to stack. */
    uintptr_t slot = frame->return_address;
    const struct frame *first = frame;
    for (; frame > root && frame->slot == lasting_slot && (!is_unwound(frame) || frame->return_address == slot);
         frame--)
        first = is_unwound(frame) ? frame : first;
    return (struct footing){(size_t)(base - root), (size_t)(first - root), slot + sizeof(uintptr_t)};
}

static void add_regions(struct path *path, struct measured_region *const *regions, uint32_t count, uintptr_t slot)
{
    for (uint32_t i = 0; i < count && path->count < LONGEST_PATH; i++)
        path->entries[path->count++] = (struct path_entry){regions[i], slot};
}

void make_path(struct path *path, const struct step *steps, uint32_t count, bool is_cut, uintptr_t limit, bool may_name)
{
    path->count = 0;
    path->place = NULL;
    if (is_cut && (count == 0 || steps[count - 1].slot < limit))
        add_regions(path, &unknown_callers, 1, limit - sizeof(uintptr_t));
    const struct site *caller = NULL; /* if it is the program's */
    for (const struct step *step = steps + count; step-- > steps;) {
        struct site *site = step->site;
        if (unlikely(!is_named(site)) && may_name)
            name_site(site);
        if (unlikely(!is_named(site) || site->kind == CODE_OF_NOTHING))
            continue;
        if (site->kind == CODE_OF_PROGRAM) {
            if (step->slot < limit)
                add_regions(path, site->regions, site->region_count, step->slot);
            path->place = site->has_own_line ? site->place : path->place;
        } else if (site->kind == CODE_OF_SYSTEM && caller && step->slot < limit) {
            bool has_better_name = caller->called_library_function != NULL;
            add_regions(path, has_better_name ? &caller->called_library_function : site->regions,
                        has_better_name ? 1 : site->region_count, step->slot);
        }
        caller = site->kind == CODE_OF_PROGRAM ? site : NULL;
    }
}

void move_to_path(struct recorder *recorder, const struct footing *footing, const struct path *path,
                  uint64_t entered_at)
{
    const struct path_entry *entry = path->entries, *end = entry + path->count;
    struct frame *frame = recorder->frames + footing->first, *base = recorder->frames + footing->base;
    for (; frame < base && entry < end && (!is_unwound(frame) || frame->node->region == entry->region); frame++)
        entry += is_unwound(frame);
    for (frame = base + 1; frame <= recorder->top && entry < end && frame->node->region == entry->region; frame++)
        frame->return_address = entry++->slot;
    while (recorder->top >= frame)
        leave_top_frame(recorder, recorder->last_event_at);
    if (entry < end && !entered_at)
        entered_at = recorder_now(recorder);
    for (; entry < end; entry++) {
        struct node *node = child_for_region(recorder, recorder->top->node, entry->region);
        /* The trace may have been flushed meanwhile. */
        entered_at = entered_at > recorder->last_event_at ? entered_at : recorder->last_event_at;
        if (!enter_node(recorder, node, lasting_slot, entered_at))
            return;
        recorder->top->return_address = entry->slot;
    }
}
