#include "runtime/adapters/counters/counters.h"

#include <errno.h>
#include <otf2/otf2.h>
#include <pthread.h>
#include <string.h>

#include "base/containers.h"
#include "base/memory.h"
#include "base/text_list.h"
#include "runtime/adapters/counters/plugins.h"
#include "runtime/core/launcher.h"
#include "runtime/core/process.h"

static struct counter counters[MOST_COUNTERS];
static struct counter_set sets[MOST_SETS];
static uint32_t counter_count, set_count, per_thread_counters, per_thread_sets;
static struct arena definitions;
static pthread_key_t thread_end_key;
_Thread_local struct counting_thread *own_counting_thread;

struct counter growing_counter(const char *name, const char *unit, const char *description, uint8_t source)
{
    return (struct counter){{{name, .unit = unit, .description = description, .type = VALUE_UINT64},
                             source,
                             OTF2_METRIC_ACCUMULATED_START}};
}

static bool is_level(const struct counter *counter)
{
    return (counter->custom.mode & OTF2_METRIC_VALUE_MASK) == OTF2_METRIC_VALUE_ABSOLUTE;
}

static bool is_growing(const struct counter *counter)
{
    return (counter->custom.mode & OTF2_METRIC_VALUE_MASK) == OTF2_METRIC_VALUE_ACCUMULATED;
}

bool add_counter(struct counter_set *set, struct counter counter, struct error *error)
{
    if (counter_count == MOST_COUNTERS)
        return failure(error, "at most %d counters can be read", MOST_COUNTERS);
    const char *name = counter.custom.metric.unique_name;
    bool is_taken = false;
    for (const struct counter *other = counters; other < counters + counter_count; other++) {
        bool is_same = strcmp(other->custom.metric.unique_name, name) == 0;
        if (is_same && other >= set->counters)
            return true;
        is_taken |= is_same;
    }
    char *own_name = is_taken ? format_text("%s (%s)", name, set->setting) : copy_text(name);
    counter.custom.metric.unique_name = own_name;
    struct custom_metric stored = counter.custom;
    if (is_level(&counter))
        stored.metric.type = VALUE_MAXIMUM;
    counter.metric = define_metric(&definitions, stored);
    if (counter.metric == NO_ID) {
        free(own_name);
        return failure(error, "memory has run out");
    }
    counters[counter_count++] = counter;
    set->count++;
    return true;
}

void add_counter_set(struct counter_set set, const char *list, const char *separators)
{
    set.first = counter_count;
    set.counters = counters + counter_count;
    /* In a plug-in's own syntax, blanks may matter. */
    char **names = split_names(list, separators, set.plugin ? "" : BLANKS);
    for_each (name, names) {
        struct error error = {"too many sources of counters are in use"};
        if (set_count == MOST_SETS || !set.source->choose(&set, *name, &error))
            warn_of_omission(set.setting, *name, error.message);
    }
    free_texts(names);
    if (set.count > 0)
        sets[set_count++] = set;
}

const struct counter *all_counters(uint32_t *per_thread_count)
{
    *per_thread_count = per_thread_counters;
    return counters;
}

static void close_thread(void *context)
{
    struct counting_thread *thread = context;
    struct recorder *own = current_recorder;
    current_recorder = &closed_recorder;
    thread->direct = NULL;
    for (uint32_t i = 0; i < thread->set_count; i++) {
        if (thread->states[i] && sets[i].source->close)
            sets[i].source->close(&sets[i], thread->states[i]);
        thread->states[i] = NULL;
    }
    current_recorder = own;
}

/* A trace and substrate plug-ins must see each event. */
static uint32_t values_for_quick_count(void)
{
    bool is_possible = counter_count > 0 && process.mode == (MODE_PROFILE | MODE_OBSERVED);
    return is_possible ? counters[counter_count - 1].metric + 1 : UINT32_MAX;
}

static const struct direct_counter *direct_counters(const struct counting_thread *thread, struct arena *arena)
{
    struct direct_counter *direct = arena_allocate(arena, thread->counter_count * sizeof *direct);
    for (const struct counter_set *set = sets; direct && set < sets + thread->set_count; set++) {
        void *state = thread->states[set - sets];
        if (!state || !set->source->describe_directly ||
            !set->source->describe_directly(set, state, direct + set->first))
            return NULL;
    }
    return direct;
}

static void find_quicker_ways(struct counting_thread *thread, struct arena *arena)
{
    for (uint32_t i = 0; i < thread->counter_count; i++)
        if (!is_growing(&counters[i]) || counters[i].custom.metric.type == VALUE_DOUBLE)
            return;
    thread->direct = direct_counters(thread, arena);
    thread->reads_only_kernel = true;
    for (uint32_t i = 0; i < thread->set_count; i++)
        thread->reads_only_kernel &= sets[i].source->keeps_vector_registers;
}

COLD static struct counting_thread *open_thread(struct recorder *recorder)
{
    static atomic_bool has_warned;
    struct counting_thread *thread = arena_allocate(&recorder->arena, sizeof *thread);
    union value *values = arena_allocate(&recorder->arena, 2 * counter_count * sizeof *values);
    if (!thread || !values)
        return NULL;
    bool is_main = recorder->link.id == 0;
    *thread = (struct counting_thread){NULL,
                                       sets,
                                       values_for_quick_count(),
                                       is_main ? set_count : per_thread_sets,
                                       is_main ? counter_count : per_thread_counters,
                                       .error_number = &errno,
                                       .readings = values,
                                       .previous = values + counter_count};
    for (uint32_t i = 0; i < thread->set_count; i++) {
        struct error error = {"memory has run out"};
        thread->states[i] = sets[i].source->open(&sets[i], &recorder->arena, &error);
        if (!thread->states[i] && !atomic_exchange(&has_warned, true))
            print_diagnostic("warning: rank %u: %s: the counters stay zero on %s, and perhaps on others: %s",
                             process.transport.rank, sets[i].setting, recorder->name, error.message);
    }
    find_quicker_ways(thread, &recorder->arena);
    pthread_setspecific(thread_end_key, thread);
    return own_counting_thread = thread;
}

static void read_counters(struct counting_thread *thread)
{
    for (uint32_t i = 0; i < thread->counter_count; i++) {
        thread->previous[i] = thread->readings[i];
        if ((counters[i].custom.mode & OTF2_METRIC_VALUE_MASK) == OTF2_METRIC_VALUE_RELATIVE)
            thread->readings[i].count = 0;
    }
    for (uint32_t i = 0; i < thread->set_count; i++)
        if (thread->states[i])
            sets[i].source->read(&sets[i], thread->states[i], thread->readings + sets[i].first);
}

static void credit_running_path(struct recorder *recorder, const struct counting_thread *thread)
{
    for (uint32_t i = 0; i < thread->counter_count; i++) {
        const struct counter *counter = &counters[i];
        enum value_type type = counter->custom.metric.type;
        union value share = thread->readings[i], *value = &recorder->counter_values[i];
        if (is_growing(counter)) {
            if (type == VALUE_DOUBLE)
                share.real -= thread->previous[i].real;
            else
                share.count -= thread->previous[i].count;
            combine_values(type, share, value);
        } else {
            *value = share;
        }
        if (is_level(counter)) {
            share.real = value_as_real(share, type);
            type = VALUE_MAXIMUM;
        }
        if (share.count && recorder->mode & MODE_PROFILE)
            combine_values(type, share, custom_value(recorder, recorder->top->node, counter->metric));
    }
}

static void trace_counters(struct recorder *recorder, uint64_t time)
{
    for (uint32_t i = 0; i < (recorder->link.id == 0 ? counter_count : per_thread_counters); i++) {
        enum value_type type = counters[i].custom.metric.type;
        union value value = recorder->counter_values[i];
        if (is_level(&counters[i]))
            value.real = value_as_real(value, type);
        trace_metric(recorder, time, counters[i].metric, is_level(&counters[i]) ? VALUE_MAXIMUM : type, value);
    }
}

/* A location's frames may also be left by a thread that has not run them, whose counters say nothing about them. */
static void count(struct recorder *recorder, bool is_own)
{
    struct counting_thread *thread = own_counting_thread;
    if (likely(is_counting_for(thread, recorder))) {
        read_counters(thread);
        credit_running_path(recorder, thread);
    } else if (is_own && (thread || (thread = open_thread(recorder)))) {
        read_counters(thread);
        memcpy(thread->previous, thread->readings, thread->counter_count * sizeof *thread->readings);
        credit_running_path(recorder, thread);
        thread->recorder = recorder;
        recorder->counting_thread = thread;
    }
}

void count_any_kind(const uintptr_t *recorder)
{
    int saved_errno = errno;
    count((struct recorder *)recorder, true);
    errno = saved_errno;
}

static bool has_values(struct recorder *recorder)
{
    return likely(recorder->counter_values) ||
           (recorder->counter_values = arena_allocate(&recorder->arena, (counter_count + 1) * sizeof(union value)));
}

static void on_event(struct recorder *recorder, const struct node *node, bool enters, uint64_t time)
{
    (void)node, (void)enters;
    if (!has_values(recorder))
        return;
    count(recorder, recorder == current_recorder);
    /* Gives the node the room that count_quickly needs. */
    const struct counting_thread *thread = own_counting_thread;
    if (thread && thread->values_for_quick_count != UINT32_MAX)
        custom_value(recorder, recorder->top->node, thread->values_for_quick_count - 1);
    if (is_tracing(recorder))
        trace_counters(recorder, time);
}

static void on_stage(enum observed_stage stage, struct recorder *own)
{
    if (stage == STAGE_BEGUN && has_values(own))
        count(own, true);
    if (stage == STAGE_STOPPING && state_of(own) == RECORDER_FREE && has_values(own))
        count(own, false);
    if (stage == STAGE_STOPPING && own_counting_thread)
        close_thread(own_counting_thread);
    tell_metric_plugins(stage);
}

static void add_builtin_sets(bool is_per_process)
{
    const struct {
        const struct counter_source *source;
        const struct counter_settings *settings;
        const char *names[2];
    } sources[] = {
        {&papi_source, &process.settings.papi, {"SCOREP_METRIC_PAPI", "SCOREP_METRIC_PAPI_PER_PROCESS"}},
        {&perf_source, &process.settings.perf, {"SCOREP_METRIC_PERF", "SCOREP_METRIC_PERF_PER_PROCESS"}},
        {&rusage_source, &process.settings.rusage, {"SCOREP_METRIC_RUSAGE", "SCOREP_METRIC_RUSAGE_PER_PROCESS"}},
    };
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        const char *list = is_per_process ? sources[i].settings->per_process : sources[i].settings->per_thread;
        if (*list)
            add_counter_set((struct counter_set){sources[i].source, sources[i].names[is_per_process], is_per_process},
                            list, sources[i].settings->separators);
    }
}

static unsigned start(void)
{
    bool has_plugins = load_metric_plugins();
    add_builtin_sets(false);
    add_plugin_sets(false);
    per_thread_counters = counter_count;
    per_thread_sets = set_count;
    add_builtin_sets(true);
    add_plugin_sets(true);
    bool is_needed = (set_count > 0 || has_plugins) && pthread_key_create(&thread_end_key, close_thread) == 0;
    return is_needed ? MODE_OBSERVED : 0;
}

const struct observer counter_observer = {start, on_event, on_stage};
