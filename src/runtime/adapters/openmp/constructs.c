#include "runtime/adapters/openmp/constructs.h"

#include "base/containers.h"
#include "base/files.h"
#include "base/patterns.h"
#include "runtime/adapters/openmp/directives.h"
#include "runtime/core/program/modules.h"
#include "runtime/core/shelter.h"

/* GCC gives some calls no line of their own, so that they seem to belong to the statement before. Their directive is
 * then looked up in the source. */
static const struct description {
    const char *name;
    enum role role;
    const char *directive_pattern;
} descriptions[CONSTRUCT_COUNT] = {
    [CONSTRUCT_OUTLINED_PARALLEL] = {"parallel", ROLE_PARALLEL},
    [CONSTRUCT_OUTLINED_CLOSING_BARRIER] = {"implicit barrier", ROLE_IMPLICIT_BARRIER},
    [CONSTRUCT_OUTLINED_FOR] = {"for", ROLE_LOOP},
    [CONSTRUCT_OUTLINED_SECTIONS] = {"sections", ROLE_SECTIONS},
    [CONSTRUCT_OUTLINED_TASK] = {"task", ROLE_TASK},
    [CONSTRUCT_OUTLINED_CREATE_TASK] = {"create task", ROLE_TASK_CREATE},
    [CONSTRUCT_OUTLINED_TASKLOOP] = {"taskloop", ROLE_TASK_CREATE},
    [CONSTRUCT_OUTLINED_TARGET] = {"target", ROLE_CODE},
    [CONSTRUCT_PARALLEL] = {"parallel", ROLE_PARALLEL},
    [CONSTRUCT_TEAMS] = {"teams", ROLE_PARALLEL},
    [CONSTRUCT_FOR] = {"for", ROLE_LOOP, "?(parallel+([[:space:]]))@(for|do)*@(schedule|ordered|&|\\\\)*"},
    [CONSTRUCT_FOR_OR_DO] = {"for/do", ROLE_LOOP},
    [CONSTRUCT_SECTIONS] = {"sections", ROLE_SECTIONS, "?(parallel+([[:space:]]))sections*"},
    [CONSTRUCT_SINGLE] = {"single", ROLE_SINGLE, "@(single|?(parallel+([[:space:]]))workshare)*"},
    [CONSTRUCT_SINGLE_BLOCK] = {"single sblock", ROLE_SINGLE_SBLOCK},
    [CONSTRUCT_WORKSHARE] = {"workshare", ROLE_WORKSHARE},
    [CONSTRUCT_MASTER] = {"master", ROLE_MASTER},
    [CONSTRUCT_BARRIER] = {"barrier", ROLE_BARRIER},
    [CONSTRUCT_IMPLICIT_BARRIER] = {"implicit barrier", ROLE_IMPLICIT_BARRIER},
    [CONSTRUCT_ANY_BARRIER] = {UNCLASSIFIED_BARRIER_WORDS, ROLE_BARRIER},
    [CONSTRUCT_CRITICAL] = {"critical", ROLE_CRITICAL},
    [CONSTRUCT_CRITICAL_BLOCK] = {"critical sblock", ROLE_CRITICAL_SBLOCK},
    [CONSTRUCT_ORDERED] = {"ordered", ROLE_ORDERED},
    [CONSTRUCT_ORDERED_BLOCK] = {"ordered sblock", ROLE_ORDERED_SBLOCK},
    [CONSTRUCT_ATOMIC] = {"atomic", ROLE_ATOMIC},
    [CONSTRUCT_TASK] = {"task", ROLE_TASK},
    [CONSTRUCT_CREATE_TASK] = {"create task", ROLE_TASK_CREATE},
    [CONSTRUCT_TASKLOOP] = {"taskloop", ROLE_TASK_CREATE},
    [CONSTRUCT_TASKWAIT] = {"taskwait", ROLE_TASK_WAIT},
    [CONSTRUCT_TASKGROUP] = {"taskgroup", ROLE_TASK_WAIT},
    [CONSTRUCT_TARGET_DATA] = {"target data", ROLE_DATA_TRANSFER},
    [CONSTRUCT_TARGET_END_DATA] = {"target end data", ROLE_DATA_TRANSFER},
    [CONSTRUCT_TARGET_ENTER_DATA] = {"target enter data", ROLE_DATA_TRANSFER},
    [CONSTRUCT_TARGET_EXIT_DATA] = {"target exit data", ROLE_DATA_TRANSFER},
    [CONSTRUCT_TARGET_UPDATE] = {"target update", ROLE_DATA_TRANSFER},
    [CONSTRUCT_INIT_LOCK] = {"omp_init_lock", ROLE_WRAPPER},
    [CONSTRUCT_DESTROY_LOCK] = {"omp_destroy_lock", ROLE_WRAPPER},
    [CONSTRUCT_SET_LOCK] = {"omp_set_lock", ROLE_WRAPPER},
    [CONSTRUCT_UNSET_LOCK] = {"omp_unset_lock", ROLE_WRAPPER},
    [CONSTRUCT_TEST_LOCK] = {"omp_test_lock", ROLE_WRAPPER},
    [CONSTRUCT_INIT_NEST_LOCK] = {"omp_init_nest_lock", ROLE_WRAPPER},
    [CONSTRUCT_DESTROY_NEST_LOCK] = {"omp_destroy_nest_lock", ROLE_WRAPPER},
    [CONSTRUCT_SET_NEST_LOCK] = {"omp_set_nest_lock", ROLE_WRAPPER},
    [CONSTRUCT_UNSET_NEST_LOCK] = {"omp_unset_nest_lock", ROLE_WRAPPER},
    [CONSTRUCT_TEST_NEST_LOCK] = {"omp_test_nest_lock", ROLE_WRAPPER},
};

/* Under lock_process. */
static struct arena arena;
static struct id_map indices;
static struct measured_region **regions;

struct lookup {
    struct module *module;
    enum construct construct;
    uintptr_t address;
    struct measured_region *region;
};

/* An explicit barrier has a line of its own. An implicit one has none, or that of another directive. */
static enum construct classify_barrier(const struct code_place *place)
{
    switch (classify_line(place->line.file, place->line.line, "barrier*")) {
    case LINE_IS_THAT_DIRECTIVE:
        return place->begins_line ? CONSTRUCT_BARRIER : CONSTRUCT_ANY_BARRIER;
    case LINE_IS_OTHER_DIRECTIVE:
        return CONSTRUCT_IMPLICIT_BARRIER;
    case LINE_IS_CODE:
        return place->begins_line ? CONSTRUCT_ANY_BARRIER : CONSTRUCT_IMPLICIT_BARRIER;
    default:
        return CONSTRUCT_ANY_BARRIER;
    }
}

static struct region describe_at_place(enum construct construct, const struct code_place *place)
{
    if (construct == CONSTRUCT_ANY_BARRIER)
        construct = classify_barrier(place);
    const struct description *description = &descriptions[construct];
    int32_t line = construct == CONSTRUCT_OUTLINED_CLOSING_BARRIER ? place->last_line : place->line.line;
    if (description->directive_pattern)
        line = find_directive(place->line.file, line, description->directive_pattern);
    return (struct region){.name = format_text("!$omp %s @%s:%d", description->name, base_name(place->line.file), line),
                           .file = place->line.file,
                           .begin_line = line,
                           .end_line = construct < CONSTRUCT_PARALLEL ? place->last_line : line,
                           .role = description->role};
}

static void define_construct(void *context)
{
    struct lookup *lookup = context;
    const struct description *description = &descriptions[lookup->construct];
    const struct module *module = lookup->module;
    struct region region = {.role = description->role};
    struct code_place place;
    if (lookup->construct >= CONSTRUCT_INIT_LOCK) {
        region.name = copy_text(description->name);
        region.file = "OMP";
    } else if (module && MATCHES(base_name(module->path), "libpartitur*", "libomp.so*", "libiomp*")) {
        /* The last call in the body of a region or task was a jump, which leaves no trace of where it was. */
        region.name = format_text("!$omp %s @end of body", description->name);
    } else if (find_code_place(lookup->module, lookup->address, lookup->construct >= CONSTRUCT_PARALLEL, &place)) {
        region = describe_at_place(lookup->construct, &place);
    } else {
        region.name = format_text("!$omp %s @%s+0x%lx", description->name, module ? base_name(module->path) : "unknown",
                                  lookup->address - (module ? module->bias : 0));
    }
    region.paradigm = PARADIGM_OPENMP;
    lookup->region = define_region(&arena, region);
    free((char *)region.name);
}

struct measured_region *resolve_construct(struct recorder *recorder, uintptr_t key)
{
    (void)recorder;
    struct lookup lookup = {.construct = key_kind(key) - FIRST_OPENMP_KIND, .address = key_site(key)};
    lookup.module = lock_module_at(lookup.address);
    uint32_t index = id_map_get(&indices, key);
    if (index != NO_ID) {
        lookup.region = regions[index];
    } else {
        call_on_large_stack(define_construct, &lookup);
        id_map_put(&indices, key, (uint32_t)arrlenu(regions));
        arrput(regions, lookup.region);
    }
    unlock_process();
    return lookup.region;
}

static bool is_same_role(enum role wanted, enum role role)
{
    return role == wanted || (wanted == ROLE_BARRIER && role == ROLE_IMPLICIT_BARRIER);
}

void leave_construct(struct recorder *recorder, enum role role, uint64_t time)
{
    for (struct frame *frame = recorder->top; frame->slot == lasting_slot && frame > recorder->frames; frame--) {
        enum role open = frame->node->region->region.role;
        if (open == ROLE_PARALLEL || open == ROLE_TASK || frame->node->kind == NODE_CONTINUED)
            return;
        if (is_same_role(role, open)) {
            while (recorder->top >= frame)
                leave_top_frame(recorder, time);
            return;
        }
    }
}

void construct_begins(const uintptr_t *slot, uintptr_t key)
{
    struct recorder *recorder = acquire_settled(slot);
    if (likely(recorder)) {
        struct node *node = construct_node(recorder, recorder->top->node, key);
        enter_node(recorder, node, lasting_slot, recorder_now(recorder));
        recorder_release(recorder);
    }
}

void construct_ends(const uintptr_t *slot, enum role role)
{
    struct recorder *recorder = acquire_settled(slot);
    if (likely(recorder)) {
        leave_construct(recorder, role, recorder_now(recorder));
        recorder_release(recorder);
    }
}
