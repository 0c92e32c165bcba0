/* A substrate plug-in that writes a line for each event to events-RANK.log: the location, the kind and the arguments.
 */
#include <inttypes.h>
#include <stdarg.h>

#include <scorep/SCOREP_SubstratePlugins.h>

static const SCOREP_SubstratePluginCallbacks *tool;
static size_t own_id, size;
static char *text;
static FILE *lines;
static SCOREP_HandleType announced[1 << 16];

/* For an event that comes out of order, or with a handle that was not announced as such. */
static void require(bool condition)
{
    if (!condition)
        abort();
}

static SCOREP_AnyHandle known(SCOREP_AnyHandle handle, SCOREP_HandleType type)
{
    require(announced[handle] == type);
    return handle;
}

static void note(const struct SCOREP_Location *location, uint64_t time, const char *format, ...)
{
    require(time >= (uintptr_t)tool->SCOREP_Location_GetData(location, own_id));
    tool->SCOREP_Location_SetData(location, own_id, (void *)(uintptr_t)time);
    va_list values;
    va_start(values, format);
    flockfile(lines);
    fprintf(lines, "%u ", tool->SCOREP_Location_GetId(location));
    vfprintf(lines, format, values);
    fputc('\n', lines);
    funlockfile(lines);
    va_end(values);
}

#define REGION tool->SCOREP_RegionHandle_GetName(known(region, SCOREP_HANDLE_TYPE_REGION))
#define PARAMETER tool->SCOREP_ParameterHandle_GetName(known(parameter, SCOREP_HANDLE_TYPE_PARAMETER))
#define STRING(handle) tool->SCOREP_StringHandle_Get(known(handle, SCOREP_HANDLE_TYPE_STRING))
#define METRIC tool->SCOREP_MetricHandle_GetName(*tool->SCOREP_SamplingSetHandle_GetMetricHandles(set))
#define COMM known(comm, SCOREP_HANDLE_TYPE_INTERIM_COMMUNICATOR)
#define WINDOW known(window, SCOREP_HANDLE_TYPE_RMA_WINDOW)
#define HANDLE known(handle, SCOREP_HANDLE_TYPE_IO_HANDLE)

#define PARADIGM paradigm_names[paradigm]
#define SCOREP_PARADIGM(name, text, otf2) text,
static const char *const paradigm_names[] = {SCOREP_PARADIGMS};

#define LIST(...) __VA_ARGS__
#define MESSAGE SCOREP_MpiRank peer, SCOREP_InterimCommunicatorHandle comm, uint32_t tag, uint64_t bytes
#define TEAM SCOREP_ParadigmType paradigm, SCOREP_InterimCommunicatorHandle comm
#define TASK \
    SCOREP_RegionHandle region, uint64_t *counters, TEAM, uint32_t creator, uint32_t generation, SCOREP_TaskHandle task
#define BLOCK uint64_t address, size_t bytes, void *data[], size_t of_kind, size_t of_process

// clang-format off
#define EVENTS(X) \
    X(PROGRAM_BEGIN, ProgramBegin, (SCOREP_StringHandle name, uint32_t count, SCOREP_StringHandle *arguments, \
      SCOREP_RegionHandle region, uint64_t process, uint64_t thread), "%s %s", STRING(name), count ? STRING(arguments[count - 1]) : "") \
    X(ENTER_REGION, EnterRegion, (SCOREP_RegionHandle region, uint64_t *counters), "%s", REGION) \
    X(EXIT_REGION, ExitRegion, (SCOREP_RegionHandle region, uint64_t *counters), "%s", REGION) \
    X(ENABLE_RECORDING, EnableRecording, (SCOREP_RegionHandle region, uint64_t *counters), "%s", REGION) \
    X(EXIT_REWIND_REGION, ExitRewindRegion, (SCOREP_RegionHandle region, bool rewinds), "%s %d", REGION, rewinds) \
    X(TRIGGER_PARAMETER_INT64, TriggerParameterInt64, (SCOREP_ParameterHandle parameter, int64_t value), \
      "%s %ld", PARAMETER, value) \
    X(TRIGGER_PARAMETER_STRING, TriggerParameterString, (SCOREP_ParameterHandle parameter, SCOREP_StringHandle value), \
      "%s %s", PARAMETER, STRING(value)) \
    X(TRIGGER_COUNTER_DOUBLE, TriggerCounterDouble, (SCOREP_SamplingSetHandle set, double value), "%s %g", METRIC, value) \
    X(MPI_ISEND, MpiIsend, (MESSAGE, SCOREP_MpiRequestId id), "%d %u %lu #%u", peer, tag, bytes, COMM) \
    X(MPI_RECV, MpiRecv, (MESSAGE), "%d %u %lu #%u", peer, tag, bytes, COMM) \
    X(MPI_COLLECTIVE_END, MpiCollectiveEnd, (SCOREP_InterimCommunicatorHandle comm, SCOREP_MpiRank root, \
      SCOREP_CollectiveType type, uint64_t sent, uint64_t received), "%d %d #%u", type, root, COMM) \
    X(RMA_COLLECTIVE_BEGIN, RmaCollectiveBegin, (SCOREP_RmaSyncLevel level), "%d", level) \
    X(RMA_PUT, RmaPut, (SCOREP_RmaWindowHandle window, uint32_t target, uint64_t bytes, uint64_t id), \
      "%u %lu #%u", target, bytes, WINDOW) \
    X(THREAD_FORK_JOIN_FORK, ThreadForkJoinFork, (SCOREP_ParadigmType paradigm, uint32_t count, uint32_t sequence), \
      "%s %u", PARADIGM, count) \
    X(THREAD_FORK_JOIN_TEAM_END, ThreadForkJoinTeamEnd, (TEAM), "%s #%u", PARADIGM, COMM) \
    X(THREAD_FORK_JOIN_TASK_BEGIN, ThreadForkJoinTaskBegin, (TASK), "%u %u #%s", creator, generation, REGION) \
    X(THREAD_FORK_JOIN_TASK_END, ThreadForkJoinTaskEnd, (TASK), "%u %u #%s", creator, generation, REGION) \
    X(THREAD_CREATE_WAIT_WAIT, ThreadCreateWaitWait, (TEAM, uint32_t sequence), "%s %u #%u", PARADIGM, sequence, COMM) \
    X(THREAD_ACQUIRE_LOCK, ThreadAcquireLock, (SCOREP_ParadigmType paradigm, uint32_t lock, uint32_t order), \
      "%s %u", PARADIGM, order) \
    X(IO_CREATE_HANDLE, IoCreateHandle, (SCOREP_IoHandleHandle handle, SCOREP_IoAccessMode mode, \
      SCOREP_IoCreationFlag creation, SCOREP_IoStatusFlag status), "%d %d #%u", mode, creation, HANDLE) \
    X(IO_OPERATION_BEGIN, IoOperationBegin, (SCOREP_IoHandleHandle handle, SCOREP_IoOperationMode mode, \
      SCOREP_IoOperationFlag flags, uint64_t bytes, uint64_t id, uint64_t offset), "%lu %ld #%u", bytes, offset, HANDLE) \
    X(IO_OPERATION_COMPLETE, IoOperationComplete, (SCOREP_IoHandleHandle handle, SCOREP_IoOperationMode mode, \
      uint64_t bytes, uint64_t id), "%d %lu #%u", mode, bytes, HANDLE) \
    X(TRACK_ALLOC, TrackAlloc, (BLOCK), "%zu %zu %s", bytes, of_process, (char *)(data[own_id] = "kept")) \
    X(TRACK_REALLOC, TrackRealloc, (uint64_t old, size_t old_bytes, void *old_data[], BLOCK), \
      "%zu %zu %s", old_bytes, bytes, (char *)(data[own_id] = old_data[own_id])) \
    X(TRACK_FREE, TrackFree, (BLOCK), "%zu %zu %s", bytes, of_process, (char *)data[own_id])
// clang-format on

// NOLINTBEGIN(misc-unused-parameters)
#define X(event, type, parameters, ...)                                                      \
    static void on_##event(struct SCOREP_Location *location, uint64_t time, LIST parameters) \
    {                                                                                        \
        note(location, time, #event " " __VA_ARGS__);                                        \
    }
EVENTS(X)
#undef X

static uint32_t get_event_functions(SCOREP_Substrates_Mode mode, SCOREP_Substrates_Callback **functions)
{
#define X(event, type, ...) \
    [SCOREP_EVENT_##event] = (SCOREP_Substrates_Callback)(SCOREP_Substrates_##type##Cb){on_##event},
    SCOREP_Substrates_Callback table[SCOREP_SUBSTRATES_NUM_EVENTS] = {EVENTS(X)};
    *functions = calloc(SCOREP_SUBSTRATES_NUM_EVENTS, sizeof *table);
    for (int i = 0; mode == SCOREP_SUBSTRATES_RECORDING_ENABLED && i < SCOREP_SUBSTRATES_NUM_EVENTS; i++)
        (*functions)[i] = table[i];
    return SCOREP_SUBSTRATES_NUM_EVENTS;
}

static void set_callbacks(const SCOREP_SubstratePluginCallbacks *callbacks, size_t callbacks_size)
{
    tool = callbacks;
    lines = open_memstream(&text, &size);
}

static void assign_id(size_t id)
{
    own_id = id;
}

static void new_definition_handle(SCOREP_AnyHandle handle, SCOREP_HandleType type)
{
    require(!announced[handle]);
    announced[handle] = type;
    if (type == SCOREP_HANDLE_TYPE_REGION)
        fprintf(lines, "- REGION %s: %s\n", tool->SCOREP_RegionHandle_GetName(handle),
                paradigm_names[tool->SCOREP_RegionHandle_GetParadigmType(handle)]);
}

static void write_data(void)
{
    char name[32];
    snprintf(name, sizeof name, "events-%d.log", tool->SCOREP_Ipc_GetRank());
    FILE *file = fopen(name, "w");
    fflush(lines);
    fputs(text, file);
    fclose(file);
}

static void dump_manifest(FILE *manifest, const char *source, const char *target)
{
    tool->SCOREP_ConfigManifestSectionEntry(manifest, "events-*.log", "%s", "the events");
}
// NOLINTEND(misc-unused-parameters)

SCOREP_SUBSTRATE_PLUGIN_ENTRY(logging)
{
    return (SCOREP_SubstratePluginInfo){.plugin_version = SCOREP_SUBSTRATE_PLUGIN_VERSION,
                                        .set_callbacks = set_callbacks,
                                        .assign_id = assign_id,
                                        .new_definition_handle = new_definition_handle,
                                        .write_data = write_data,
                                        .dump_manifest = dump_manifest,
                                        .get_event_functions = get_event_functions};
}
