/* A substrate plug-in: prints each thread's deepest call, and the number of calls on all ranks.
 *
 *   gcc -shared -fPIC $(scorep-config --cppflags) -o libscorep_substrate_deepest_call.so deepest_call.c
 *   LD_LIBRARY_PATH=. SCOREP_SUBSTRATE_PLUGINS=deepest_call ./app
 */
#include <inttypes.h>
#include <stdatomic.h>

#include <scorep/SCOREP_SubstratePlugins.h>

struct thread {
    unsigned depth, greatest_depth;
    SCOREP_RegionHandle deepest;
};

static const SCOREP_SubstratePluginCallbacks *tool;
static size_t own_id;
static _Atomic uint64_t calls;

static void set_callbacks(const SCOREP_SubstratePluginCallbacks *callbacks, size_t size)
{
    (void)size;
    tool = callbacks;
}

static void assign_id(size_t id)
{
    own_id = id;
}

static void create_location(const struct SCOREP_Location *location, const struct SCOREP_Location *parent)
{
    (void)parent;
    tool->SCOREP_Location_SetData(location, own_id, calloc(1, sizeof(struct thread)));
}

static void enter(struct SCOREP_Location *location, uint64_t time, SCOREP_RegionHandle region, uint64_t *counters)
{
    (void)time, (void)counters;
    struct thread *thread = tool->SCOREP_Location_GetData(location, own_id);
    calls++;
    if (thread && ++thread->depth > thread->greatest_depth)
        *thread = (struct thread){thread->depth, thread->depth, region};
}

static void leave(struct SCOREP_Location *location, uint64_t time, SCOREP_RegionHandle region, uint64_t *counters)
{
    (void)time, (void)region, (void)counters;
    struct thread *thread = tool->SCOREP_Location_GetData(location, own_id);
    if (thread)
        thread->depth--;
}

static void write_data(void)
{
    uint64_t own = calls, all = 0;
    tool->SCOREP_Ipc_Reduce(&own, &all, 1, SCOREP_IPC_UINT64_T, SCOREP_IPC_SUM, 0);
    if (tool->SCOREP_Ipc_GetRank() == 0)
        printf("%" PRIu64 " calls\n", all);
}

static void delete_location(const struct SCOREP_Location *location)
{
    struct thread *thread = tool->SCOREP_Location_GetData(location, own_id);
    if (thread && thread->deepest != SCOREP_INVALID_REGION)
        printf("rank %d, %s: %s at depth %u\n", tool->SCOREP_Ipc_GetRank(), tool->SCOREP_Location_GetName(location),
               tool->SCOREP_RegionHandle_GetName(thread->deepest), thread->greatest_depth);
    free(thread);
}

static uint32_t get_event_functions(SCOREP_Substrates_Mode mode, SCOREP_Substrates_Callback **functions)
{
    static SCOREP_Substrates_Callback tables[SCOREP_SUBSTRATES_NUM_MODES][SCOREP_SUBSTRATES_NUM_EVENTS] = {
        [SCOREP_SUBSTRATES_RECORDING_ENABLED] = {[SCOREP_EVENT_ENTER_REGION] = (SCOREP_Substrates_Callback)enter,
                                                 [SCOREP_EVENT_EXIT_REGION] = (SCOREP_Substrates_Callback)leave}};
    *functions = tables[mode];
    return SCOREP_SUBSTRATES_NUM_EVENTS;
}

SCOREP_SUBSTRATE_PLUGIN_ENTRY(deepest_call)
{
    return (SCOREP_SubstratePluginInfo){.plugin_version = SCOREP_SUBSTRATE_PLUGIN_VERSION,
                                        .set_callbacks = set_callbacks,
                                        .assign_id = assign_id,
                                        .create_location = create_location,
                                        .delete_location = delete_location,
                                        .write_data = write_data,
                                        .get_event_functions = get_event_functions};
}
