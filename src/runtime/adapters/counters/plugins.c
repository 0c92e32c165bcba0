#include "runtime/adapters/counters/plugins.h"

#include <ctype.h>
#include <inttypes.h>
#include <otf2/otf2.h>

#include "base/containers.h"
#include "base/memory.h"
#include "base/text_list.h"
#include "runtime/core/launcher.h"
#include "runtime/core/process.h"
#include "runtime/core/program/libraries.h"
#include "runtime/core/shelter.h"

static struct metric_plugin *plugins; /* growable array */

static bool is_asynchronous(const SCOREP_Metric_Plugin_Info *info)
{
    return info->sync >= SCOREP_METRIC_ASYNC_EVENT;
}

static uint8_t trace_mode(SCOREP_MetricMode mode)
{
    static const uint8_t modes[] = {OTF2_METRIC_ACCUMULATED_START, OTF2_METRIC_ACCUMULATED_POINT,
                                    OTF2_METRIC_ACCUMULATED_LAST,  OTF2_METRIC_ACCUMULATED_NEXT,
                                    OTF2_METRIC_ABSOLUTE_POINT,    OTF2_METRIC_ABSOLUTE_LAST,
                                    OTF2_METRIC_ABSOLUTE_NEXT,     OTF2_METRIC_RELATIVE_POINT,
                                    OTF2_METRIC_RELATIVE_LAST,     OTF2_METRIC_RELATIVE_NEXT};
    return (size_t)mode < COUNT_OF(modes) ? modes[mode] : OTF2_METRIC_ABSOLUTE_POINT;
}

static bool add_metric(struct counter_set *set, const SCOREP_Metric_Plugin_MetricProperties *metric,
                       struct error *error)
{
    const struct metric_plugin *plugin = set->plugin;
    const char *plain_unit = metric->unit ? metric->unit : "#";
    char *unit = metric->exponent ? format_text("%d^%" PRId64 " %s", metric->base == SCOREP_METRIC_BASE_BINARY ? 2 : 10,
                                                metric->exponent, plain_unit)
                                  : copy_text(plain_unit);
    enum value_type type = metric->value_type == SCOREP_METRIC_VALUE_DOUBLE  ? VALUE_DOUBLE
                           : metric->value_type == SCOREP_METRIC_VALUE_INT64 ? VALUE_INT64
                                                                             : VALUE_UINT64;
    struct custom_metric custom = {{metric->name, .unit = unit, .description = metric->description, .type = type},
                                   OTF2_METRIC_TYPE_OTHER,
                                   trace_mode(metric->mode)};
    bool is_added = is_asynchronous(&plugin->info)
                        ? add_series(plugin, custom, error)
                        : add_counter(set, (struct counter){custom, (uintptr_t)metric->name}, error);
    free(unit);
    return is_added;
}

/* Plug-ins may keep the texts that they are given, and their own may be static, so none of those is freed. */
static bool choose(struct counter_set *set, const char *name, struct error *error)
{
    static struct arena tokens;
    const struct metric_plugin *plugin = set->plugin;
    char *token = (char *)arena_copy_text(&tokens, name);
    const SCOREP_Metric_Plugin_MetricProperties *metric = token ? plugin->info.get_event_info(token) : NULL;
    if (!metric || !metric->name)
        return failure(error, "the plug-in has no such metric");
    for (; metric->name; metric++)
        if (!add_metric(set, metric, error))
            return false;
    return true;
}

static void *open_set(const struct counter_set *set, struct arena *arena, struct error *error)
{
    const struct metric_plugin *plugin = set->plugin;
    int32_t *ids = arena_allocate(arena, set->count * sizeof *ids);
    for (uint32_t i = 0; ids && i < set->count; i++) {
        char *name = (char *)set->counters[i].code;
        lock_process();
        ids[i] = plugin->info.add_counter(name);
        unlock_process();
        if (ids[i] < 0) {
            error_format(error, "the plug-in cannot start '%s'", name);
            return NULL;
        }
    }
    return ids;
}

static void read_set(const struct counter_set *set, void *state, union value *values)
{
    const SCOREP_Metric_Plugin_Info *info = &set->plugin->info;
    const int32_t *ids = state;
    for (uint32_t i = 0; i < set->count; i++) {
        uint64_t value;
        if (info->sync == SCOREP_METRIC_STRICTLY_SYNC)
            values[i].count = info->get_current_value(ids[i]);
        else if (info->get_optional_value(ids[i], &value))
            values[i].count = value;
    }
}

static bool describe_directly(const struct counter_set *set, void *state, struct direct_counter *direct)
{
    const int32_t *ids = state;
    for (uint32_t i = 0; i < set->count; i++)
        direct[i] = (struct direct_counter){set->plugin->info.get_current_value, ids[i], set->counters[i].metric};
    return set->plugin->info.sync == SCOREP_METRIC_STRICTLY_SYNC;
}

static const struct counter_source plugin_source = {choose, open_set, read_set, .describe_directly = describe_directly};

static bool is_usable(const SCOREP_Metric_Plugin_Info *info, struct error *error)
{
    if (info->plugin_version > SCOREP_METRIC_PLUGIN_VERSION)
        return failure(error, "it needs version %u of the interface", info->plugin_version);
    bool can_read = is_asynchronous(info)                       ? info->get_all_values != NULL
                    : info->sync == SCOREP_METRIC_STRICTLY_SYNC ? info->get_current_value != NULL
                                                                : info->get_optional_value != NULL;
    if (!can_read || !info->initialize || !info->get_event_info || !info->add_counter)
        return failure(error, "it lacks a function that its kind of plug-in must have");
    return !is_asynchronous(info) || process.settings.tracing || *process.settings.substrate_plugins.names ||
           failure(error, "its values are asynchronous, which only a trace can hold; set SCOREP_ENABLE_TRACING");
}

static bool start_plugin(struct metric_plugin *plugin, struct error *error)
{
    char *library = format_text("lib%s.so", plugin->name);
    char *entry = format_text("SCOREP_MetricPlugin_%s_get_info", plugin->name);
    SCOREP_Metric_Plugin_Info (*get_info)(void) = load_function(library, entry, error);
    free(entry);
    free(library);
    if (!get_info)
        return false;
    const SCOREP_Metric_Plugin_Info *info = &plugin->info;
    plugin->info = get_info();
    if (!is_usable(info, error))
        return false;
    if (!getenv(plugin->setting))
        return failure(error, "%s names none of its metrics", plugin->setting);
    plugin->is_responsible = info->run_per == SCOREP_METRIC_ONCE       ? is_first_process()
                             : info->run_per == SCOREP_METRIC_PER_HOST ? is_first_process_on_host()
                                                                       : true;
    if (info->set_clock_function)
        info->set_clock_function(clock_now);
    return info->initialize() == 0 || failure(error, "its initialisation has failed");
}

bool load_metric_plugins(void)
{
    char **names =
        split_names(process.settings.metric_plugins.names, process.settings.metric_plugins.separators, BLANKS);
    for_each (name, names) {
        struct metric_plugin plugin = {.name = *name, .setting = format_text("SCOREP_METRIC_%s", *name)};
        for (char *at = plugin.setting; *at; at++)
            *at = (char)toupper((unsigned char)*at);
        struct error error;
        if (start_plugin(&plugin, &error)) {
            arrput(plugins, plugin);
            continue;
        }
        warn_of_omission("SCOREP_METRIC_PLUGINS", *name, error.message);
        free(plugin.setting);
        free(*name);
    }
    arrfree(names);
    return plugins != NULL;
}

void add_plugin_sets(bool is_per_process)
{
    for_each (plugin, plugins) {
        const char *list = getenv(plugin->setting);
        if (list && plugin->is_responsible && is_per_process == (plugin->info.run_per != SCOREP_METRIC_PER_THREAD))
            add_counter_set((struct counter_set){&plugin_source, plugin->setting, is_per_process, plugin}, list,
                            process.settings.metric_plugins.separators);
    }
}

static void synchronise(SCOREP_MetricSynchronizationMode mode)
{
    for_each (plugin, plugins)
        if (plugin->info.synchronize)
            plugin->info.synchronize(plugin->is_responsible, mode);
}

void tell_metric_plugins(enum observed_stage stage)
{
    if (stage == STAGE_BEGUN) {
        synchronise(SCOREP_METRIC_SYNCHRONIZATION_MODE_BEGIN);
    } else if (stage == STAGE_JOINED) {
        synchronise(SCOREP_METRIC_SYNCHRONIZATION_MODE_BEGIN_MPP);
    } else if (stage == STAGE_STOPPING) {
        synchronise(SCOREP_METRIC_SYNCHRONIZATION_MODE_END);
        write_series();
    } else if (stage == STAGE_STOPPED) {
        for_each (plugin, plugins)
            if (plugin->info.finalize)
                plugin->info.finalize();
    }
}
