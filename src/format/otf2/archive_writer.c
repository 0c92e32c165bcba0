#include "format/otf2/archive_writer.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/containers.h"
#include "format/otf2/library.h"
#include "format/otf2/records.h"
#include "model/grids.h"
#include "model/run_notes.h"

static const struct paradigm_description {
    enum paradigm paradigm;
    OTF2_ParadigmClass kind;
    const char *name, *communicator_template;
} communicating_paradigms[] = {
    {PARADIGM_MPI, OTF2_PARADIGM_CLASS_PROCESS, "MPI", "Comm ${id}"},
    {PARADIGM_OPENMP, OTF2_PARADIGM_CLASS_THREAD_FORK_JOIN, "OpenMP", "Thread team ${id}"},
    {PARADIGM_PTHREAD, OTF2_PARADIGM_CLASS_THREAD_CREATE_WAIT, "Pthread", "Thread contingent ${id}"},
    {PARADIGM_CUDA, OTF2_PARADIGM_CLASS_ACCELERATOR, "CUDA", "CUDA streams ${id}"},
    {PARADIGM_OPENCL, OTF2_PARADIGM_CLASS_ACCELERATOR, "OpenCL", "OpenCL queues ${id}"},
};

struct archive {
    const struct experiment *experiment;
    const struct definitions *definitions;
    OTF2_GlobalDefWriter *writer;
    struct string_pool strings;
    uint32_t first_group;
    OTF2_ErrorCode status; /* the first failure */
};

static void note(struct archive *archive, OTF2_ErrorCode status)
{
    if (archive->status == OTF2_SUCCESS)
        archive->status = status;
}

#define DEFINE(archive, kind, ...) note(archive, OTF2_GlobalDefWriter_Write##kind((archive)->writer, __VA_ARGS__))

/* Defines the string on first use. */
static OTF2_StringRef string(struct archive *archive, const char *text)
{
    uint32_t count = string_pool_count(&archive->strings), id = string_pool_id(&archive->strings, text);
    if (id == count)
        DEFINE(archive, String, id, text);
    return id;
}

static bool uses_paradigm(const struct definitions *definitions, enum paradigm paradigm)
{
    for_each (group, definitions->groups)
        if (group->paradigm == paradigm)
            return true;
    return false;
}

uint32_t archive_first_group(const struct experiment *experiment)
{
    uint32_t count = 0;
    for (size_t i = 0; i < COUNT_OF(communicating_paradigms); i++)
        count += uses_paradigm(&experiment->profile.definitions, communicating_paradigms[i].paradigm);
    return count;
}

/* Holds any one global definition, and all of any location's local ones. */
static uint64_t definition_chunk_size(const struct experiment *experiment)
{
    const struct definitions *definitions = &experiment->profile.definitions;
    size_t ids = experiment->summary.most_event_ids, longest_text = 0;
    for (uint32_t id = 0; id < string_pool_count(&definitions->strings); id++) {
        size_t length = strlen(definitions->strings.entries[id].key);
        longest_text = length > longest_text ? length : longest_text;
    }
    uint64_t size = OTF2_CHUNK_SIZE_MIN;
    while (size < OTF2_CHUNK_SIZE_MAX && size / 2 < longest_text + 5 * ids + 9 * arrlenu(definitions->locations))
        size *= 2;
    return size;
}

static void write_system(struct archive *archive)
{
    const struct definitions *definitions = archive->definitions;
    for (uint32_t id = 0; id < arrlenu(definitions->system_nodes); id++) {
        const struct system_node *node = &definitions->system_nodes[id];
        DEFINE(archive, SystemTreeNode, id, string(archive, node->name), string(archive, node->class_name),
               node->parent);
        DEFINE(archive, SystemTreeNodeDomain, id,
               node->parent == NO_ID ? OTF2_SYSTEM_TREE_DOMAIN_MACHINE : OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY);
    }
    const uint32_t *creators = archive->experiment->profile.creators;
    for (uint32_t id = 0; id < arrlenu(definitions->processes); id++) {
        const struct process *process = &definitions->processes[id];
        bool has_creator = id < arrlenu(creators) && creators[id] != id;
        DEFINE(archive, LocationGroup, id, string(archive, process->name), process->type, process->system_node,
               has_creator ? creators[id] : OTF2_UNDEFINED_LOCATION_GROUP);
    }
    for_each (location, definitions->locations)
        DEFINE(archive, Location, location->trace_id, string(archive, location->name), location->type,
               location->event_count, location->process);
}

static void write_regions(struct archive *archive)
{
    for (uint32_t id = 0; id < arrlenu(archive->definitions->regions); id++) {
        const struct region *region = &archive->definitions->regions[id];
        DEFINE(archive, Region, id, string(archive, region->name),
               string(archive, *region->mangled_name ? region->mangled_name : region->name),
               string(archive, region->is_dropped ? DROPPED_DESCRIPTION : region->description), region->role,
               region->paradigm, OTF2_REGION_FLAG_NONE,
               *region->file ? string(archive, region->file) : OTF2_UNDEFINED_STRING, (uint32_t)region->begin_line,
               (uint32_t)region->end_line);
    }
}

/* MPI's lists the master threads, so that an index is a rank; the others list all locations. */
static void write_paradigm(struct archive *archive, const struct paradigm_description *description, uint32_t group_id)
{
    DEFINE(archive, Paradigm, description->paradigm, string(archive, description->name), description->kind);
    DEFINE(archive, ParadigmProperty, description->paradigm, OTF2_PARADIGM_PROPERTY_COMM_NAME_TEMPLATE,
           OTF2_TYPE_STRING, (OTF2_AttributeValue){.stringRef = string(archive, description->communicator_template)});
    uint64_t *members = NULL;
    for_each (location, archive->definitions->locations)
        if (description->paradigm != PARADIGM_MPI || location->index_in_process == 0)
            arrput(members, location->trace_id);
    DEFINE(archive, Group, group_id, string(archive, ""), OTF2_GROUP_TYPE_COMM_LOCATIONS, description->paradigm,
           OTF2_GROUP_FLAG_NONE, (uint32_t)arrlenu(members), members);
    arrfree(members);
}

static void write_groups(struct archive *archive)
{
    const struct definitions *definitions = archive->definitions;
    uint32_t id = 0;
    for (size_t i = 0; i < COUNT_OF(communicating_paradigms); i++)
        if (uses_paradigm(definitions, communicating_paradigms[i].paradigm))
            write_paradigm(archive, &communicating_paradigms[i], id++);

    struct id_map location_index = {0};
    for (uint32_t index = 0; index < arrlenu(definitions->locations); index++)
        id_map_put(&location_index, definitions->locations[index].trace_id, index);
    for_each (group, definitions->groups) {
        uint64_t *indices = NULL;
        for_each (member, group->members)
            arrput(indices, group->paradigm == PARADIGM_MPI ? *member : id_map_get(&location_index, *member));
        DEFINE(archive, Group, id++, string(archive, ""),
               group->is_self ? OTF2_GROUP_TYPE_COMM_SELF : OTF2_GROUP_TYPE_COMM_GROUP, group->paradigm,
               OTF2_GROUP_FLAG_NONE, (uint32_t)arrlenu(indices), indices);
        arrfree(indices);
    }
    id_map_free(&location_index);
}

static void write_communicators(struct archive *archive)
{
    for (uint32_t id = 0; id < arrlenu(archive->definitions->communicators); id++) {
        const struct communicator *communicator = &archive->definitions->communicators[id];
        OTF2_StringRef name = string(archive, communicator->name);
        /* The predefined ones have no serial. */
        bool has_events =
            communicator->serial && archive->definitions->groups[communicator->group].paradigm == PARADIGM_MPI;
        OTF2_CommFlag flags = has_events ? OTF2_COMM_FLAG_CREATE_DESTROY_EVENTS : OTF2_COMM_FLAG_NONE;
        if (communicator->remote_group == NO_ID)
            DEFINE(archive, Comm, id, name, archive->first_group + communicator->group, communicator->parent, flags);
        else
            DEFINE(archive, InterComm, id, name, archive->first_group + communicator->group,
                   archive->first_group + communicator->remote_group, communicator->parent, flags);
    }
}

static void write_windows(struct archive *archive)
{
    const struct shared_object *windows = archive->definitions->objects[OBJECT_WINDOW];
    for (uint32_t id = 0; id < arrlenu(windows); id++) {
        uint32_t group = archive->definitions->communicators[windows[id].communicator].group;
        bool has_events = archive->definitions->groups[group].paradigm == PARADIGM_MPI;
        DEFINE(archive, RmaWin, id, string(archive, windows[id].name), windows[id].communicator,
               has_events ? OTF2_RMA_WIN_FLAG_CREATE_DESTROY_EVENTS : OTF2_RMA_WIN_FLAG_NONE);
    }
}

/* Readers expect ids without gaps, so a trace defines all up to the last that it may use. */
static void write_attributes(struct archive *archive)
{
    static const struct {
        const char *name, *description;
    } attributes[] = {
        [FILE_OFFSET_ATTRIBUTE] = {"Offset", "Where in the file the transfer begins, in bytes"},
        [LAUNCH_ATTRIBUTE] = {LAUNCH_ATTRIBUTE_NAME, "Links a call to the commands that it has given a device"},
        [AWAITED_LAUNCH_ATTRIBUTE] = {AWAITED_LAUNCH_ATTRIBUTE_NAME,
                                      "The call has waited for the commands up to this launch"},
        [AWAITED_STREAM_ATTRIBUTE] = {AWAITED_STREAM_ATTRIBUTE_NAME,
                                      "The call has waited for this location of its process only"},
    };
    uint32_t count = arrlenu(archive->definitions->objects[OBJECT_FILE]) ? FILE_OFFSET_ATTRIBUTE + 1 : 0;
    for_each (region, archive->definitions->regions)
        if (region->paradigm == PARADIGM_CUDA || region->paradigm == PARADIGM_OPENCL)
            count = COUNT_OF(attributes);
    for (uint32_t id = 0; id < count; id++)
        DEFINE(archive, Attribute, id, string(archive, attributes[id].name),
               string(archive, attributes[id].description), OTF2_TYPE_UINT64);
}

static void write_files(struct archive *archive)
{
    const struct shared_object *files = archive->definitions->objects[OBJECT_FILE];
    const struct shared_object *handles = archive->definitions->objects[OBJECT_OPEN_FILE];
    if (arrlenu(files)) {
        DEFINE(archive, IoParadigm, MPI_IO_PARADIGM, string(archive, "MPI-IO"), string(archive, "MPI-IO"),
               OTF2_IO_PARADIGM_CLASS_PARALLEL, OTF2_IO_PARADIGM_FLAG_NONE, 0, NULL, NULL, NULL);
        DEFINE(archive, IoParadigm, POSIX_IO_PARADIGM, string(archive, "POSIX"), string(archive, "POSIX I/O"),
               OTF2_IO_PARADIGM_CLASS_SERIAL, OTF2_IO_PARADIGM_FLAG_OS, 0, NULL, NULL, NULL);
        DEFINE(archive, IoParadigm, STDIO_PARADIGM, string(archive, "ISOC"), string(archive, "ISO C I/O"),
               OTF2_IO_PARADIGM_CLASS_SERIAL, OTF2_IO_PARADIGM_FLAG_NONE, 0, NULL, NULL, NULL);
    }
    struct id_map file_by_name = {0};
    for (uint32_t id = 0; id < arrlenu(files); id++) {
        DEFINE(archive, IoRegularFile, id, string(archive, files[id].name), 0);
        id_map_put(&file_by_name, (uintptr_t)files[id].name, id);
    }
    for (uint32_t id = 0; id < arrlenu(handles); id++) {
        bool is_mpi = handles[id].communicator != NO_ID;
        bool is_inherited = !is_mpi && handles[id].serial & HANDLE_IS_INHERITED;
        OTF2_IoParadigmRef paradigm = is_mpi                                  ? MPI_IO_PARADIGM
                                      : handles[id].serial & HANDLE_IS_STREAM ? STDIO_PARADIGM
                                                                              : POSIX_IO_PARADIGM;
        /* As in Score-P, so that readers show the paradigm and the file. */
        const char *name = is_mpi || is_inherited ? handles[id].name : "";
        DEFINE(archive, IoHandle, id, string(archive, name), id_map_get(&file_by_name, (uintptr_t)handles[id].name),
               paradigm, is_inherited ? OTF2_IO_HANDLE_FLAG_PRE_CREATED : OTF2_IO_HANDLE_FLAG_NONE,
               handles[id].communicator, OTF2_UNDEFINED_IO_HANDLE);
        if (is_inherited)
            DEFINE(archive, IoPreCreatedHandleState, id, OTF2_IO_ACCESS_MODE_READ_WRITE, OTF2_IO_STATUS_FLAG_NONE);
    }
    id_map_free(&file_by_name);
}

/* A user's grid lies on a communicator of its own, whose members are its points. */
static uint32_t write_grid_communicator(struct archive *archive, const struct grid *grid, uint32_t number)
{
    const struct definitions *definitions = archive->definitions;
    uint32_t all = archive->first_group + (uint32_t)arrlenu(definitions->groups);
    uint32_t id = (uint32_t)arrlenu(definitions->communicators) + number;
    uint64_t *members = NULL;
    if (number == 0) {
        for_each (location, definitions->locations)
            arrput(members, location->trace_id);
        DEFINE(archive, Group, all, string(archive, ""), OTF2_GROUP_TYPE_COMM_LOCATIONS, PARADIGM_MEASUREMENT,
               OTF2_GROUP_FLAG_NONE, (uint32_t)arrlenu(members), members);
        arrfree(members);
    }
    for_each (location, grid->locations)
        arrput(members, *location);
    DEFINE(archive, Group, all + 1 + number, string(archive, ""), OTF2_GROUP_TYPE_COMM_GROUP, PARADIGM_MEASUREMENT,
           OTF2_GROUP_FLAG_NONE, (uint32_t)arrlenu(members), members);
    DEFINE(archive, Comm, id, string(archive, grid->name), all + 1 + number, NO_ID, OTF2_COMM_FLAG_NONE);
    arrfree(members);
    return id;
}

static void write_grids(struct archive *archive)
{
    struct grid *grids = list_grids(archive->definitions);
    uint32_t next_dimension = 0, user_grids = 0, dimensions[MAX_GRID_DIMENSIONS];
    for (uint32_t id = 0; id < arrlenu(grids); id++) {
        const struct grid *grid = &grids[id];
        uint8_t count = (uint8_t)arrlenu(grid->dimensions);
        for (uint8_t i = 0; i < count; i++)
            DEFINE(archive, CartDimension, dimensions[i] = next_dimension++, string(archive, grid->dimensions[i].name),
                   grid->dimensions[i].size, grid->dimensions[i].is_periodic);
        uint32_t communicator =
            grid->communicator != NO_ID ? grid->communicator : write_grid_communicator(archive, grid, user_grids++);
        DEFINE(archive, CartTopology, id, string(archive, grid->name), communicator, count, dimensions);
        for (uint32_t rank = 0; rank < arrlenu(grid->locations); rank++)
            DEFINE(archive, CartCoordinate, id, rank, count, count ? grid->coordinates + (size_t)rank * count : NULL);
    }
    free_grids(grids);
}

/* Each metric is a class of its own. */
static void write_metrics_and_parameters(struct archive *archive)
{
    for (uint32_t id = 0; id < arrlenu(archive->experiment->custom_metrics); id++) {
        const struct custom_metric *custom = &archive->experiment->custom_metrics[id];
        DEFINE(archive, MetricMember, id, string(archive, custom->metric.unique_name),
               string(archive, custom->metric.description), custom->source, custom->mode,
               trace_value_type(custom->metric.type), OTF2_BASE_DECIMAL, 0, string(archive, custom->metric.unit));
        DEFINE(archive, MetricClass, id, 1, &id,
               custom->mode == OTF2_METRIC_ACCUMULATED_START ? OTF2_METRIC_SYNCHRONOUS_STRICT
                                                             : OTF2_METRIC_ASYNCHRONOUS,
               OTF2_RECORDER_KIND_CPU);
    }
    const struct shared_object *parameters = archive->definitions->objects[OBJECT_PARAMETER];
    for (uint32_t id = 0; id < arrlenu(parameters); id++)
        DEFINE(archive, Parameter, id, string(archive, parameters[id].name), (OTF2_ParameterType)parameters[id].serial);
}

static void write_definitions(struct archive *archive)
{
    const struct run_summary *summary = &archive->experiment->summary;
    DEFINE(archive, ClockProperties, summary->ticks_per_second, summary->first_time, traced_ticks(summary),
           summary->start_date);
    const struct string_pool *event_strings = &archive->experiment->event_strings;
    for (uint32_t id = 0; id < string_pool_count(event_strings); id++)
        string(archive, event_strings->entries[id].key);
    write_system(archive);
    write_regions(archive);
    write_groups(archive);
    write_communicators(archive);
    write_windows(archive);
    write_attributes(archive);
    write_files(archive);
    write_grids(archive);
    write_metrics_and_parameters(archive);
}

static OTF2_FlushType always_flush(void *context, OTF2_FileType type, OTF2_LocationRef location, void *writer,
                                   bool is_final)
{
    (void)context, (void)type, (void)location, (void)writer, (void)is_final;
    return OTF2_FLUSH;
}

static void write_run_notes(struct archive *archive, OTF2_Archive *files)
{
    for (enum run_note kind = 0; kind < RUN_NOTE_COUNT; kind++) {
        char *text = run_note_text(archive->experiment, kind, true);
        if (text)
            note(archive, OTF2_Archive_SetProperty(files, run_note_keys[kind], text, false));
        free(text);
    }
}

static bool write_as(const char *directory, const char *name, const struct experiment *experiment, struct error *error)
{
    static const OTF2_FlushCallbacks flush = {.otf2_pre_flush = always_flush};
    static const char *const complete[] = {"OTF2::MPI_COMMUNICATION_COMPLETE", "OTF2::THREAD_FORK_JOIN_EVENT_COMPLETE",
                                           "OTF2::THREAD_CREATE_WAIT_EVENT_COMPLETE",
                                           "OTF2::THREAD_LOCK_EVENT_COMPLETE"};

    otf2_capture_errors();
    OTF2_Archive *files =
        OTF2_Archive_Open(directory, name, OTF2_FILEMODE_WRITE, EVENT_CHUNK_SIZE, definition_chunk_size(experiment),
                          OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    if (!files)
        return otf2_succeeded(OTF2_ERROR_INVALID, error);
    struct archive archive = {experiment, &experiment->profile.definitions,
                              .first_group = archive_first_group(experiment)};
    note(&archive, OTF2_Archive_SetFlushCallbacks(files, &flush, NULL));
    note(&archive, OTF2_Archive_SetSerialCollectiveCallbacks(files));
    note(&archive, OTF2_Archive_SetCreator(files, "Partitur " PARTITUR_VERSION));
    for (size_t i = 0; i < COUNT_OF(complete); i++)
        note(&archive, OTF2_Archive_SetBoolProperty(files, complete[i], !experiment->summary.has_gaps, false));
    note(&archive, OTF2_Archive_SetBoolProperty(files, "OTF2::PTHREAD_LOCATION_REUSED",
                                                experiment->summary.has_reused_locations, false));
    write_run_notes(&archive, files);
    archive.writer = archive.status == OTF2_SUCCESS ? OTF2_Archive_GetGlobalDefWriter(files) : NULL;
    if (archive.writer) {
        write_definitions(&archive);
        note(&archive, OTF2_Archive_CloseGlobalDefWriter(files, archive.writer));
    } else {
        note(&archive, OTF2_ERROR_INVALID);
    }
    note(&archive, OTF2_Archive_Close(files));
    string_pool_free(&archive.strings);
    return otf2_succeeded(archive.status, error);
}

/* libotf2 insists on creating the folder of the event files, which exists by now. So it writes under another name. */
bool archive_write(const char *directory, const struct experiment *experiment, struct error *error)
{
    static const char *const suffixes[] = {".def", ".otf2", ""};
    char *name = format_text("." TRACE_NAME ".%d.part", getpid());
    bool written = write_as(directory, name, experiment, error);
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        char *from = format_text("%s/%s%s", directory, name, suffixes[i]),
             *to = format_text("%s/" TRACE_NAME "%s", directory, suffixes[i]);
        if (written && *suffixes[i] && rename(from, to) != 0)
            written = failure(error, "%s", strerror(errno));
        remove(from);
        free(from);
        free(to);
    }
    free(name);
    return written || failure_in(error, "cannot write %s/" TRACE_NAME ".otf2", directory);
}
