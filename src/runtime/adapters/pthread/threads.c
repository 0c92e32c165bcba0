/* Creating and joining threads. */
#include <pthread.h>

#include "base/containers.h"
#include "runtime/adapters/pthread/calls.h"
#include "runtime/core/interposition.h"
#include "runtime/core/process.h"
#include "runtime/core/shelter.h"

struct start {
    void *(*function)(void *);
    void *argument;
    uint32_t sequence;
};

static atomic_uint last_sequence;

/* Under lock_process, and only if records are wanted. */
static uint32_t contingent = NO_ID;

/* Threads that have begun and not been joined. The C library reuses their ids, so this stays small; and it may do so
 * before the joiner has looked, so the thread before is kept too. */
static struct id_map sequences, earlier_sequences;

/* The communicator of all the process's threads, which grows as they come. */
static uint32_t contingent_with(const struct recorder *recorder)
{
    struct definitions *definitions = &process.definitions;
    lock_process();
    if (contingent == NO_ID)
        contingent = add_communicator(
            definitions,
            (struct communicator){"", add_group(definitions, (struct group){PARADIGM_PTHREAD}), NO_ID, NO_ID});
    struct group *group = &definitions->groups[definitions->communicators[contingent].group];
    for (uint32_t location = (uint32_t)arrlenu(group->members); location <= recorder->link.id; location++)
        arrput(group->members, pair_key(location, 0));
    uint32_t id = contingent;
    unlock_process();
    return id;
}

static void note_sequence(pthread_t thread, uint32_t sequence)
{
    lock_process();
    uint32_t earlier = id_map_get(&sequences, thread);
    if (earlier != NO_ID)
        id_map_put(&earlier_sequences, thread, earlier);
    id_map_put(&sequences, thread, sequence);
    unlock_process();
}

/* The joined thread was created before the join began, when `newest` was the last sequence. */
static uint32_t take_sequence(pthread_t thread, uint32_t newest)
{
    lock_process();
    uint32_t sequence =
        id_map_remove(id_map_get(&sequences, thread) <= newest ? &sequences : &earlier_sequences, thread);
    unlock_process();
    return sequence;
}

static void *run_thread(void *context)
{
    struct start start = *(struct start *)context;
    struct recorder *recorder = state_of(current_recorder) == RECORDER_UNBORN ? recorder_begin_thread("Pthread") : NULL;
    free(context);
    if (recorder) {
        if (wants_records(recorder)) {
            recorder->contingent = contingent_with(recorder);
            recorder->thread_sequence = start.sequence;
            note_sequence(pthread_self(), start.sequence);
            TRACE(recorder, recorder_now(recorder), THREAD_BEGIN, recorder->contingent, start.sequence);
        }
        recorder_release(recorder);
    }
    return start.function(start.argument);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*function)(void *),
                            void *argument)
{
    DESCRIBE(pthread_create, ROLE_THREAD_CREATE, true);
    __typeof__(pthread_create) *real = NEXT(pthread_create);
    uint64_t began_at, time;
    struct recorder *recorder = enter_pthread_call(&self, OWN_SLOT(), &began_at);
    if (!recorder)
        return real(thread, attributes, function, argument);
    uint32_t sequence = ++last_sequence;
    struct start *start = allocate(1, sizeof *start);
    *start = (struct start){function, argument, sequence};
    recorder_release(recorder);

    int result = real(thread, attributes, run_thread, start);
    if (result != 0)
        free(start);
    if (!(recorder = resume_wrapped_call(OWN_SLOT(), &time)))
        return result;
    if (result == 0 && wants_records(recorder))
        TRACE(recorder, began_at, THREAD_CREATE, contingent_with(recorder), sequence);
    leave_wrapped_call(recorder, time);
    return result;
}

EXPORTED int pthread_join(pthread_t thread, void **value)
{
    DESCRIBE(pthread_join, ROLE_THREAD_WAIT, true);
    __typeof__(pthread_join) *real = NEXT(pthread_join);
    uint64_t time;
    struct recorder *recorder = enter_pthread_call(&self, OWN_SLOT(), &time);
    if (!recorder)
        return real(thread, value);
    recorder_release(recorder);
    uint32_t newest = last_sequence;
    int result = real(thread, value);
    if (!(recorder = resume_wrapped_call(OWN_SLOT(), &time)))
        return result;
    if (result == 0 && wants_records(recorder)) {
        uint32_t sequence = take_sequence(thread, newest);
        if (sequence != NO_ID)
            TRACE(recorder, time, THREAD_WAIT, contingent_with(recorder), sequence);
    }
    leave_wrapped_call(recorder, time);
    return result;
}

#define WRAP(name)                                                                \
    EXPORTED int name(pthread_t thread)                                           \
    {                                                                             \
        DESCRIBE(name, ROLE_WRAPPER, true);                                       \
        uint64_t time;                                                            \
        struct recorder *recorder = enter_pthread_call(&self, OWN_SLOT(), &time); \
        if (recorder)                                                             \
            recorder_release(recorder);                                           \
        int result = NEXT(name)(thread);                                          \
        if (recorder)                                                             \
            end_wrapped_call(OWN_SLOT());                                         \
        return result;                                                            \
    }

WRAP(pthread_detach)
WRAP(pthread_cancel)

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
