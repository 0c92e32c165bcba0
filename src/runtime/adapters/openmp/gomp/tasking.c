/* libgomp's entry points for tasks. A task's data get a header in front, which tells our stand-in what to run. */
#include <alloca.h>
#include <string.h>

#include "runtime/adapters/openmp/tasks.h"
#include "runtime/core/interposition.h"

typedef void outlined(void *data);
typedef void copier(void *copy, void *original);

enum { TASK_IS_DETACHED = 1 << 13, TASKLOOP_HAS_REDUCTIONS = 1 << 12, LOOP_BOUND_WORDS = 2 };

struct header {
    /* libgomp takes these for the first words of the program's data: it puts a taskloop's bounds or a detached task's
     * event there, and reads a taskloop's reductions. */
    uintptr_t first_words[3];
    outlined *body;
    copier *copy; /* NULL for plain bytes, which then follow at `offset` in the original too */
    void *original;
    uint32_t offset, words_to_pass_on;
    struct task task;
};

static void run_task(void *context)
{
    struct header *header = context;
    void *data = (char *)context + header->offset;
    if (header->words_to_pass_on)
        memcpy(data, header->first_words, header->words_to_pass_on * sizeof(uintptr_t));
    task_begins(&header->task, header, true);
    header->body(data);
    task_ends(true);
}

static void copy_task(void *copy, void *original)
{
    const struct header *header = original;
    *(struct header *)copy = *header;
    header->copy((char *)copy + header->offset, header->original);
}

struct wrapped_data {
    long size, alignment;
    size_t stack_size; /* to be handed to fill_in */
};

static struct wrapped_data measure(struct header *header, long size, long alignment)
{
    alignment = alignment > (long)_Alignof(struct header) ? alignment : (long)_Alignof(struct header);
    header->offset = (uint32_t)((sizeof *header + (size_t)alignment - 1) & -(size_t)alignment);
    return (struct wrapped_data){header->offset + size, alignment,
                                 (size_t)(header->offset + (header->copy ? 0 : size) + alignment)};
}

static struct header *fill_in(char *stack, const struct header *header, struct wrapped_data wrapped)
{
    char *aligned = stack + (-(uintptr_t)stack & (uintptr_t)(wrapped.alignment - 1));
    if (!header->copy && header->original)
        memcpy(aligned + header->offset, header->original, (size_t)(wrapped.size - header->offset));
    return memcpy(aligned, header, sizeof *header);
}

static void creation_begins(const uintptr_t *slot, struct header *header, enum construct construct)
{
    header->task.region_key = construct_key(CONSTRUCT_OUTLINED_TASK, (uintptr_t)header->body);
    struct recorder *recorder = acquire_settled(slot);
    if (!recorder)
        return;
    uint64_t time = recorder_now(recorder);
    enter_construct(recorder, construct_key(construct, (uintptr_t)header->body), time);
    if (construct == CONSTRUCT_OUTLINED_CREATE_TASK)
        task_created(recorder, &header->task, time);
    recorder_release(recorder);
}

/* Older compilers pass fewer arguments, and leave out the flags that would make libgomp look at the rest. */
INTERPOSE(void, GOMP_task, outlined *body, void *data, copier *copy, long size, long alignment, bool may_defer,
          unsigned flags, void **dependences, int priority, void *event)
{
    struct header header = {
        .body = body, .copy = copy, .original = data, .words_to_pass_on = data && flags & TASK_IS_DETACHED};
    creation_begins(OWN_SLOT(), &header, CONSTRUCT_OUTLINED_CREATE_TASK);
    struct wrapped_data wrapped = measure(&header, size, alignment);
    char *stack = alloca(wrapped.stack_size);
    NEXT(GOMP_task)
    (run_task, fill_in(stack, &header, wrapped), copy ? copy_task : NULL, wrapped.size, wrapped.alignment, may_defer,
     flags, dependences, priority, event);
    construct_ends(OWN_SLOT(), ROLE_TASK_CREATE);
}

#define TASKLOOP(function)                                                                                            \
    INTERPOSE(void, function, outlined *body, void *data, copier *copy, long size, long alignment, unsigned flags,    \
              unsigned long count, int priority, long begin, long end, long step)                                     \
    {                                                                                                                 \
        struct header header = {.body = body, .copy = copy, .original = data, .words_to_pass_on = LOOP_BOUND_WORDS};  \
        if (flags & TASKLOOP_HAS_REDUCTIONS)                                                                          \
            memcpy(header.first_words, data, sizeof header.first_words);                                              \
        creation_begins(OWN_SLOT(), &header, CONSTRUCT_OUTLINED_TASKLOOP);                                            \
        struct wrapped_data wrapped = measure(&header, size, alignment);                                              \
        char *stack = alloca(wrapped.stack_size);                                                                     \
        NEXT(function)                                                                                                \
        (run_task, fill_in(stack, &header, wrapped), copy ? copy_task : NULL, wrapped.size, wrapped.alignment, flags, \
         count, priority, begin, end, step);                                                                          \
        construct_ends(OWN_SLOT(), ROLE_TASK_CREATE);                                                                 \
    }

TASKLOOP(GOMP_taskloop)
TASKLOOP(GOMP_taskloop_ull)

/* Only the one with dependences has an argument. */
#define TASK_WAIT(function, construct)                 \
    INTERPOSE(void, function, void **dependences)      \
    {                                                  \
        construct_begins(OWN_SLOT(), HERE(construct)); \
        NEXT(function)(dependences);                   \
        construct_ends(OWN_SLOT(), ROLE_TASK_WAIT);    \
    }

TASK_WAIT(GOMP_taskwait, CONSTRUCT_TASKWAIT)
TASK_WAIT(GOMP_taskwait_depend, CONSTRUCT_TASKWAIT)
TASK_WAIT(GOMP_taskgroup_end, CONSTRUCT_TASKGROUP)
