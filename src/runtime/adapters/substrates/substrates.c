#include "runtime/adapters/substrates/substrates.h"

#include <unistd.h>

#include "base/containers.h"
#include "base/memory.h"
#include "runtime/adapters/counters/counters.h"
#include "runtime/core/measurement.h"
#include "runtime/core/process.h"
#include "runtime/core/spin_lock.h"

#pragma weak expects_mpi

static struct substrate {
    SCOREP_SubstratePluginInfo info;
    SCOREP_Substrates_Callback *events[SCOREP_SUBSTRATES_NUM_MODES];
    uint32_t event_count[SCOREP_SUBSTRATES_NUM_MODES];
} substrates[MOST_SUBSTRATES];
static size_t substrate_count;

static struct spin_lock announcing;
static struct SCOREP_Location *main_location;
struct known_region *known_regions;

/* Calls that function of each plug-in that has it. */
#define TELL(function, ...)                                                                      \
    for (const struct substrate *each = substrates; each < substrates + substrate_count; each++) \
        if (each->info.function)                                                                 \
    each->info.function(__VA_ARGS__)

#define DELIVER(mode, event, type, ...)                                                          \
    for (const struct substrate *each = substrates; each < substrates + substrate_count; each++) \
        if ((event) < each->event_count[mode] && each->events[mode][event])                      \
    ((SCOREP_Substrates_##type)each->events[mode][event])(__VA_ARGS__)

static SCOREP_RegionHandle handle_of(const struct measured_region *region)
{
    SCOREP_RegionHandle handle = region->link.id + 1;
    if (handle >= MOST_REGION_HANDLES)
        return SCOREP_INVALID_REGION;
    struct known_region *known = &known_regions[handle];
    if (likely(known->is_announced))
        return handle;
    spin_lock(&announcing);
    if (!known->is_announced) {
        known->region = &region->region;
        TELL(new_definition_handle, handle, SCOREP_HANDLE_TYPE_REGION);
        known->is_announced = true;
    }
    spin_unlock(&announcing);
    return handle;
}

static struct SCOREP_Location *location_of(struct recorder *recorder)
{
    struct SCOREP_Location *location = recorder->substrate_location;
    if (likely(location) || !(location = arena_allocate(&recorder->arena, sizeof *location)))
        return location;
    location->recorder = recorder;
    spin_lock(&announcing);
    TELL(create_location, location, main_location);
    TELL(activate_cpu_location, location, main_location, 0);
    spin_unlock(&announcing);
    return recorder->substrate_location = location;
}

static void deliver_region(struct recorder *recorder, SCOREP_Substrates_Mode mode, SCOREP_Substrates_EventType event,
                           const struct measured_region *region, uint64_t time)
{
    struct SCOREP_Location *location = location_of(recorder);
    SCOREP_RegionHandle handle = handle_of(region);
    if (location && handle != SCOREP_INVALID_REGION)
        DELIVER(mode, event, EnterRegionCb, location, time, handle, (uint64_t *)recorder->counter_values);
}

static void on_event(struct recorder *recorder, const struct node *node, bool enters, uint64_t time)
{
    deliver_region(recorder, SCOREP_SUBSTRATES_RECORDING_ENABLED,
                   enters ? SCOREP_EVENT_ENTER_REGION : SCOREP_EVENT_EXIT_REGION, node->region, time);
}

static void begin_program(struct recorder *recorder)
{
    uint32_t counter_count;
    all_counters(&counter_count);
    for (uint32_t handle = 1; handle <= counter_count; handle++)
        TELL(new_definition_handle, handle, SCOREP_HANDLE_TYPE_METRIC);
    if (counter_count > 0)
        TELL(new_definition_handle, COUNTER_SET_HANDLE, SCOREP_HANDLE_TYPE_SAMPLING_SET);
    main_location = location_of(recorder);
    SCOREP_RegionHandle program = handle_of(builtin_regions.program);
    if (!&expects_mpi)
        TELL(init_mpp);
    DELIVER(SCOREP_SUBSTRATES_RECORDING_ENABLED, SCOREP_EVENT_PROGRAM_BEGIN, ProgramBeginCb, main_location,
            recorder->frames[0].entered, PROGRAM_NAME_HANDLE, 0, NULL, program, (uint64_t)getpid(), (uint64_t)gettid());
}

static void end_program(void)
{
    DELIVER(SCOREP_SUBSTRATES_RECORDING_ENABLED, SCOREP_EVENT_PROGRAM_END, ProgramEndCb, main_location, clock_now(),
            SCOREP_INVALID_EXIT_STATUS, handle_of(builtin_regions.program));
    for_each_linked (struct recorder, recorder, &all_recorders)
        if (recorder->substrate_location)
            TELL(deactivate_cpu_location, recorder->substrate_location, recorder->link.id ? main_location : NULL);
    TELL(pre_unify);
    TELL(write_data);
    for_each_linked (struct recorder, recorder, &all_recorders)
        if (recorder->substrate_location)
            TELL(delete_location, recorder->substrate_location);
    TELL(finalize);
}

static void on_stage(enum observed_stage stage, struct recorder *own)
{
    bool has_location = state_of(own) < RECORDER_CLOSED;
    if (stage == STAGE_BEGUN) {
        begin_program(own);
    } else if (stage == STAGE_JOINED) {
        TELL(init_mpp);
    } else if (stage == STAGE_PAUSED && has_location) {
        deliver_region(own, SCOREP_SUBSTRATES_RECORDING_ENABLED, SCOREP_EVENT_DISABLE_RECORDING,
                       builtin_regions.measurement_off, clock_now());
    } else if (stage == STAGE_RESUMED && has_location) {
        deliver_region(own, SCOREP_SUBSTRATES_RECORDING_DISABLED, SCOREP_EVENT_ENABLE_RECORDING,
                       builtin_regions.measurement_off, clock_now());
    } else if (stage == STAGE_STOPPED) {
        end_program();
    }
}

static bool load(const char *name, struct substrate *substrate, struct error *error)
{
    static SCOREP_SubstratePluginCallbacks callbacks;
    char *library = format_text("libscorep_substrate_%s.so", name);
    char *entry = format_text("SCOREP_SubstratePlugin_%s_get_info", name);
    SCOREP_SubstratePluginInfo (*get_info)(void) = load_function(library, entry, error);
    free(entry);
    free(library);
    if (!get_info)
        return false;
    const SCOREP_SubstratePluginInfo *info = &substrate->info;
    *substrate = (struct substrate){get_info()};
    if (info->plugin_version > SCOREP_SUBSTRATE_PLUGIN_VERSION)
        return failure(error, "it needs version %u of the interface", info->plugin_version);
    if (info->init && info->init() != 0)
        return failure(error, "its initialisation has failed");
    add_getters(&callbacks);
    add_communication(&callbacks);
    if (info->set_callbacks)
        info->set_callbacks(&callbacks, sizeof callbacks);
    if (info->assign_id)
        info->assign_id(substrate_count);
    for (int mode = 0; info->get_event_functions && mode < SCOREP_SUBSTRATES_NUM_MODES; mode++) {
        uint32_t count = info->get_event_functions(mode, &substrate->events[mode]);
        substrate->event_count[mode] = substrate->events[mode] ? count : 0;
    }
    if (info->get_requirement && info->get_requirement(SCOREP_SUBSTRATES_REQUIREMENT_CREATE_EXPERIMENT_DIRECTORY))
        process.settings.force_config_files = true;
    return true;
}

static void warn_of_lacking_events(const char *name, const struct substrate *substrate)
{
    unsigned count = 0;
    for (uint32_t event = SCOREP_EVENT_EXIT_REGION + 1; event < substrate->event_count[0]; event++)
        count +=
            substrate->events[0][event] && event != SCOREP_EVENT_PROGRAM_BEGIN && event != SCOREP_EVENT_PROGRAM_END;
    if (count > 0 && is_first_process())
        print_diagnostic("warning: the substrate plug-in '%s' asks for %u kinds of events that it will not get; see "
                         "plugins.md in the manual",
                         name, count);
}

static bool start(void)
{
    char **names =
        split_names(process.settings.substrate_plugins.names, process.settings.substrate_plugins.separators, BLANKS);
    if (names)
        known_regions = pages_allocate(MOST_REGION_HANDLES * sizeof *known_regions);
    for_each (name, names) {
        struct error error = {"there is no room for more plug-ins"};
        if (known_regions && substrate_count < MOST_SUBSTRATES && load(*name, &substrates[substrate_count], &error))
            warn_of_lacking_events(*name, &substrates[substrate_count++]);
        else
            warn_of_omission("SCOREP_SUBSTRATE_PLUGINS", *name, error.message);
    }
    free_names(names);
    return substrate_count > 0;
}

const struct observer substrate_observer = {start, on_event, on_stage};
