/* The life of the plug-ins and of their locations, and the entering and leaving of regions. */
#include <unistd.h>

#include "base/containers.h"
#include "base/memory.h"
#include "base/text_list.h"
#include "runtime/adapters/substrates/handles.h"
#include "runtime/core/launcher.h"
#include "runtime/core/measurement.h"
#include "runtime/core/process.h"
#include "runtime/core/program/libraries.h"
#include "runtime/core/spin_lock.h"

#pragma weak expects_mpi

struct substrate substrates[MOST_SUBSTRATES];
size_t substrate_count;

static struct SCOREP_Location *main_location;

COLD static struct SCOREP_Location *create_location(struct recorder *recorder)
{
    struct SCOREP_Location *location = arena_allocate(&recorder->arena, sizeof *location);
    if (!location)
        return NULL;
    location->recorder = recorder;
    spin_lock(&announcing);
    TELL(create_location, location, main_location);
    if (!recorder->holds_only_metrics) {
        TELL(core_task_create, location, implicit_task_of(location));
        TELL(activate_cpu_location, location, main_location, 0);
    }
    spin_unlock(&announcing);
    return recorder->substrate_location = location;
}

struct SCOREP_Location *location_at(struct recorder *recorder, uint64_t *time)
{
    struct SCOREP_Location *location = recorder->substrate_location ?: create_location(recorder);
    if (location)
        *time = location->last_time = *time > location->last_time ? *time : location->last_time;
    return location;
}

static void on_event(struct recorder *recorder, const struct node *node, bool enters, uint64_t time)
{
    struct SCOREP_Location *location = location_at(recorder, &time);
    SCOREP_RegionHandle region = region_handle(node->region);
    enum role role = node->region->region.role;
    /* A task's begin and end stand for these. */
    if (!location || !region || (location->open_teams > 0 && (role == ROLE_TASK || role == ROLE_TASK_UNTIED)))
        return;
    if (enters) {
        DELIVER(ENTER_REGION, EnterRegion, region, counters_of(location));
    } else {
        DELIVER(EXIT_REGION, ExitRegion, region, counters_of(location));
    }
}

static void begin_program(struct recorder *recorder)
{
    counter_set_handle();
    uint64_t time = recorder->frames[0].entered;
    struct SCOREP_Location *location = main_location = location_at(recorder, &time);
    SCOREP_RegionHandle program = region_handle(builtin_regions.program);
    if (!&expects_mpi)
        TELL(init_mpp);
    static SCOREP_StringHandle *words; /* plug-ins may keep them */
    uint32_t argument_count = builtin_regions.program->region.argument_count;
    for (uint32_t i = 0; i <= argument_count; i++)
        arrput(words, string_handle(process.command_words[i]));
    if (location)
        DELIVER(PROGRAM_BEGIN, ProgramBegin, words[0], argument_count, words + 1, program, (uint64_t)getpid(),
                (uint64_t)gettid());
}

static void extend_manifest(void)
{
    if (process.transport.rank != 0 || !process.directory || !*process.directory)
        return;
    char *path = format_text("%s/MANIFEST.md", process.directory);
    FILE *manifest = fopen(path, "ae");
    if (manifest) {
        TELL(dump_manifest, manifest, ".", process.directory);
        fclose(manifest);
    }
    free(path);
}

static void end_program(void)
{
    uint64_t time = clock_now();
    struct SCOREP_Location *location = main_location;
    if (location)
        DELIVER(PROGRAM_END, ProgramEnd, SCOREP_INVALID_EXIT_STATUS, region_handle(builtin_regions.program));
    for_each_linked (struct recorder, recorder, &all_recorders) {
        if ((location = recorder->substrate_location) && !recorder->holds_only_metrics) {
            TELL(deactivate_cpu_location, location, location == main_location ? NULL : main_location);
            TELL(core_task_complete, location, implicit_task_of(location));
        }
    }
    TELL(pre_unify);
    TELL(write_data);
    extend_manifest();
    for_each_linked (struct recorder, recorder, &all_recorders)
        if (recorder->substrate_location)
            TELL(delete_location, recorder->substrate_location);
    TELL(finalize);
}

static void switch_delivery(struct recorder *recorder, bool is_on)
{
    uint64_t time = clock_now();
    struct SCOREP_Location *location = state_of(recorder) < RECORDER_CLOSED ? location_at(recorder, &time) : NULL;
    if (location && is_on) {
        DELIVER(ENABLE_RECORDING, EnableRecording, region_handle(builtin_regions.measurement_off),
                counters_of(location));
    } else if (location) {
        DELIVER(DISABLE_RECORDING, DisableRecording, region_handle(builtin_regions.measurement_off),
                counters_of(location));
    }
}

static void on_stage(enum observed_stage stage, struct recorder *own)
{
    if (stage == STAGE_BEGUN) {
        begin_program(own);
    } else if (stage == STAGE_JOINED) {
        TELL(init_mpp);
    } else if (stage == STAGE_PAUSED || stage == STAGE_RESUMED) {
        switch_delivery(own, stage == STAGE_RESUMED);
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
    SCOREP_Substrates_Callback *functions = NULL;
    uint32_t count =
        info->get_event_functions ? info->get_event_functions(SCOREP_SUBSTRATES_RECORDING_ENABLED, &functions) : 0;
    for (uint32_t event = 0; functions && event < count && event < SCOREP_SUBSTRATES_NUM_EVENTS; event++)
        substrate->events[event] = functions[event];
    if (info->get_requirement && info->get_requirement(SCOREP_SUBSTRATES_REQUIREMENT_CREATE_EXPERIMENT_DIRECTORY))
        process.settings.force_config_files = true;
    return true;
}

static unsigned start(void)
{
    char **names =
        split_names(process.settings.substrate_plugins.names, process.settings.substrate_plugins.separators, BLANKS);
    bool has_room = names && handles_start();
    for_each (name, names) {
        struct error error = {"there is no room for more plug-ins"};
        if (has_room && substrate_count < MOST_SUBSTRATES && load(*name, &substrates[substrate_count], &error))
            substrate_count++;
        else
            warn_of_omission("SCOREP_SUBSTRATE_PLUGINS", *name, error.message);
    }
    free_texts(names);
    return substrate_count > 0 ? MODE_OBSERVED | MODE_FORWARDED : 0;
}

const struct observer substrate_observer = {start, on_event, on_stage};
