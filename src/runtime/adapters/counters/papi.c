/* PAPI is loaded only when one of its events is asked for. */
#include "runtime/adapters/counters/counters.h"
#include "runtime/core/program/libraries.h"

#ifdef PAPI_LIBRARY

#include <otf2/otf2.h>
#include <papi.h>
#include <pthread.h>
#include <string.h>

#define PAPI_FUNCTIONS(X)   \
    X(library_init);        \
    X(thread_init);         \
    X(strerror);            \
    X(event_name_to_code);  \
    X(get_event_info);      \
    X(get_event_component); \
    X(get_component_info);  \
    X(create_eventset);     \
    X(add_event);           \
    X(start);               \
    X(read);                \
    X(stop);                \
    X(cleanup_eventset);    \
    X(destroy_eventset);    \
    X(unregister_thread)

static struct {
#define X(name) __typeof__(PAPI_##name) *name // NOLINT(bugprone-macro-parentheses)
    PAPI_FUNCTIONS(X);
#undef X
} papi;

/* An event set holds the events of one component. */
enum { MOST_COMPONENTS = 32 };

struct event_sets {
    uint32_t count;
    struct {
        int handle;
        uint64_t component;
    } sets[MOST_COMPONENTS];
};

static _Thread_local unsigned open_count;

static bool succeeded(int status, struct error *error)
{
    return status == PAPI_OK || failure(error, "PAPI says: %s", papi.strerror(status));
}

static bool load(struct error *error)
{
#define X(name)                                                           \
    if (!(papi.name = load_function(PAPI_LIBRARY, "PAPI_" #name, error))) \
    return false
    PAPI_FUNCTIONS(X);
#undef X
    int version = papi.library_init(PAPI_VER_CURRENT);
    if (version != PAPI_VER_CURRENT)
        return version < 0 ? succeeded(version, error)
                           : failure(error, PAPI_LIBRARY " has changed; build Partitur again");
    return succeeded(papi.thread_init(pthread_self), error);
}

static void close_sets(struct event_sets *state)
{
    for (uint32_t i = 0; i < state->count; i++) {
        long long ignored[MOST_COUNTERS + 1];
        papi.stop(state->sets[i].handle, ignored);
        papi.cleanup_eventset(state->sets[i].handle);
        papi.destroy_eventset(&state->sets[i].handle);
    }
    state->count = 0;
}

static int add_event(struct event_sets *state, const struct counter *counter)
{
    uint32_t i = 0;
    while (i < state->count && state->sets[i].component != counter->second_code)
        i++;
    if (i == MOST_COMPONENTS)
        return PAPI_ECNFLCT;
    if (i == state->count) {
        state->sets[i].handle = PAPI_NULL;
        state->sets[i].component = counter->second_code;
        int status = papi.create_eventset(&state->sets[i].handle);
        if (status != PAPI_OK)
            return status;
        state->count++;
    }
    return papi.add_event(state->sets[i].handle, (int)counter->code);
}

static bool start_events(struct event_sets *state, const struct counter *counters, uint32_t count, struct error *error)
{
    int status = PAPI_OK;
    for (uint32_t i = 0; i < count && status == PAPI_OK; i++)
        status = add_event(state, &counters[i]);
    for (uint32_t i = 0; i < state->count && status == PAPI_OK; i++)
        status = papi.start(state->sets[i].handle);
    if (status != PAPI_OK)
        close_sets(state);
    return succeeded(status, error);
}

/* A name without three colons is one of the processor's events. */
static bool find_event(const char *name, int *code, struct error *error)
{
    int status = papi.event_name_to_code(name, code);
    const PAPI_component_info_t *component = papi.get_component_info(0);
    if (component && component->disabled && !strstr(name, ":::"))
        return failure(error, "PAPI's component %s is disabled: %s", component->name, component->disabled_reason);
    return succeeded(status, error);
}

static bool choose(struct counter_set *set, const char *name, struct error *error)
{
    static bool is_loaded;
    int code;
    if (!(is_loaded = is_loaded || load(error)) || !find_event(name, &code, error))
        return false;
    PAPI_event_info_t info = {0};
    papi.get_event_info(code, &info);
    struct counter counter =
        growing_counter(name, *info.units ? info.units : "#", info.long_descr, OTF2_METRIC_TYPE_PAPI);
    counter.code = (unsigned)code;
    counter.second_code = (uint64_t)papi.get_event_component(code);

    struct counter trial[MOST_COUNTERS + 1];
    for (uint32_t i = 0; i < set->count; i++) {
        trial[i] = set->counters[i];
        if (trial[i].code == counter.code)
            return true;
    }
    trial[set->count] = counter;
    struct event_sets state = {0};
    if (!start_events(&state, trial, set->count + 1, error))
        return false;
    close_sets(&state);
    return add_counter(set, counter, error);
}

static void *open_set(const struct counter_set *set, struct arena *arena, struct error *error)
{
    struct event_sets *state = arena_allocate(arena, sizeof *state);
    if (!state || !start_events(state, set->counters, set->count, error))
        return NULL;
    open_count++;
    return state;
}

static void read_set(const struct counter_set *set, void *context, union value *values)
{
    const struct event_sets *state = context;
    for (uint32_t i = 0; i < state->count; i++) {
        long long readings[MOST_COUNTERS], *next = readings;
        if (papi.read(state->sets[i].handle, readings) != PAPI_OK)
            continue;
        for (uint32_t counter = 0; counter < set->count; counter++)
            if (set->counters[counter].second_code == state->sets[i].component)
                values[counter].signed_count = *next++;
    }
}

static void close_set(const struct counter_set *set, void *state)
{
    (void)set;
    close_sets(state);
    if (--open_count == 0)
        papi.unregister_thread();
}

const struct counter_source papi_source = {choose, open_set, read_set, close_set};

#else

static bool refuse(struct counter_set *set, const char *name, struct error *error)
{
    (void)set, (void)name;
    return failure(error, "this Partitur was built without PAPI; SCOREP_METRIC_PERF needs none");
}

const struct counter_source papi_source = {refuse};

#endif
