#include "format/otf2/global_records.h"

#include <string.h>

#include "base/containers.h"
#include "format/otf2/library.h"
#include "format/otf2/record_stream.h"

/* libotf2 fixes the parameters of its callbacks. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

#define KEEP(array, type, ...) \
    (arrput(((struct global_records *)context)->array, ((struct type){__VA_ARGS__})), OTF2_CALLBACK_SUCCESS)

#define COPY_INTO(array, items, count) \
    ((count) ? memcpy(arraddnptr(array, count), items, (count) * sizeof *(array)) : NULL)

static OTF2_CallbackCode on_clock(void *context, uint64_t resolution, uint64_t offset, uint64_t length, uint64_t date)
{
    struct trace *trace = ((struct global_records *)context)->trace;
    trace->ticks_per_second = resolution;
    trace->start_time = offset;
    trace->length = length;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_string(void *context, uint32_t self, const char *text)
{
    struct trace *trace = ((struct global_records *)context)->trace;
    id_map_put(&trace->indices[REFERENCE_STRING], self, (uint32_t)arrlenu(trace->strings));
    arrput(trace->strings, string_pool_add(&trace->definitions.strings, text));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_node(void *context, uint32_t self, uint32_t name, uint32_t class_name, uint32_t parent)
{
    return KEEP(nodes, node_record, self, name, class_name, parent);
}

static OTF2_CallbackCode on_process(void *context, uint32_t self, uint32_t name, uint8_t type, uint32_t node,
                                    uint32_t creator)
{
    return KEEP(processes, process_record, self, name, type, node, creator);
}

static OTF2_CallbackCode on_attribute(void *context, uint32_t self, uint32_t name, uint32_t description, uint8_t type)
{
    return KEEP(attributes, attribute_record, self, name);
}

static OTF2_CallbackCode on_location(void *context, uint64_t self, uint32_t name, uint8_t type, uint64_t event_count,
                                     uint32_t process)
{
    return KEEP(locations, location_record, self, event_count, name, type, process);
}

static OTF2_CallbackCode on_region(void *context, uint32_t self, uint32_t name, uint32_t mangled_name,
                                   uint32_t description, uint8_t role, uint8_t paradigm, uint32_t flags, uint32_t file,
                                   uint32_t begin_line, uint32_t end_line)
{
    return KEEP(regions, region_record, self, name, mangled_name, description, role, paradigm, file, begin_line,
                end_line);
}

static OTF2_CallbackCode on_group(void *context, uint32_t self, uint32_t name, uint8_t type, uint8_t paradigm,
                                  uint32_t flags, uint32_t count, const uint64_t *members)
{
    uint64_t *copy = NULL;
    COPY_INTO(copy, members, count);
    return KEEP(groups, group_record, self, type, paradigm, flags, copy);
}

static OTF2_CallbackCode on_communicator(void *context, uint32_t self, uint32_t name, uint32_t group, uint32_t parent,
                                         uint32_t flags)
{
    return KEEP(communicators, communicator_record, self, name, group, NO_ID, parent);
}

static OTF2_CallbackCode on_intercommunicator(void *context, uint32_t self, uint32_t name, uint32_t group,
                                              uint32_t remote_group, uint32_t common, uint32_t flags)
{
    return KEEP(communicators, communicator_record, self, name, group, remote_group, NO_ID);
}

static OTF2_CallbackCode on_window(void *context, uint32_t self, uint32_t name, uint32_t communicator, uint32_t flags)
{
    return KEEP(windows, window_record, self, communicator);
}

static OTF2_CallbackCode on_counter(void *context, uint32_t self, uint32_t name, uint32_t description, uint8_t type,
                                    uint8_t mode, uint8_t value_type, uint8_t base, int64_t exponent, uint32_t unit)
{
    /* The values of SCOREP_USER_METRIC are declared absolute, but a profile adds them up. */
    if (type == OTF2_METRIC_TYPE_USER && mode == OTF2_METRIC_ABSOLUTE_POINT)
        mode = OTF2_METRIC_RELATIVE_POINT;
    return KEEP(counters, counter_record, self, name, description, mode, value_type, unit);
}

static OTF2_CallbackCode on_metric_class(void *context, uint32_t self, uint8_t count, const uint32_t *members,
                                         uint8_t occurrence, uint8_t recorder_kind)
{
    uint32_t *copy = NULL;
    COPY_INTO(copy, members, count);
    return KEEP(metrics, metric_record, self, NO_ID, copy);
}

static OTF2_CallbackCode on_metric_instance(void *context, uint32_t self, uint32_t metric_class, uint64_t recorder,
                                            uint8_t scope_type, uint64_t scope)
{
    return KEEP(metrics, metric_record, self, metric_class, NULL);
}

static OTF2_CallbackCode on_calling_context(void *context, uint32_t self, uint32_t region, uint32_t source,
                                            uint32_t parent)
{
    return KEEP(contexts, context_record, self, region, parent);
}

static OTF2_CallbackCode on_dimension(void *context, uint32_t self, uint32_t name, uint32_t size, uint8_t periodicity)
{
    return KEEP(dimensions, dimension_record, self, {size, periodicity == OTF2_CART_PERIODIC_TRUE});
}

static OTF2_CallbackCode on_grid(void *context, uint32_t self, uint32_t name, uint32_t communicator, uint8_t count,
                                 const uint32_t *dimensions)
{
    uint32_t *copy = NULL;
    COPY_INTO(copy, dimensions, count);
    return KEEP(grids, grid_record, communicator, copy);
}

// NOLINTEND(misc-unused-parameters)

static OTF2_GlobalDefReaderCallbacks *make_callbacks(void)
{
    OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();
    OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(callbacks, on_clock);
    OTF2_GlobalDefReaderCallbacks_SetStringCallback(callbacks, on_string);
    OTF2_GlobalDefReaderCallbacks_SetSystemTreeNodeCallback(callbacks, on_node);
    OTF2_GlobalDefReaderCallbacks_SetLocationGroupCallback(callbacks, on_process);
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks, on_location);
    OTF2_GlobalDefReaderCallbacks_SetAttributeCallback(callbacks, on_attribute);
    OTF2_GlobalDefReaderCallbacks_SetRegionCallback(callbacks, on_region);
    OTF2_GlobalDefReaderCallbacks_SetGroupCallback(callbacks, on_group);
    OTF2_GlobalDefReaderCallbacks_SetCommCallback(callbacks, on_communicator);
    OTF2_GlobalDefReaderCallbacks_SetInterCommCallback(callbacks, on_intercommunicator);
    OTF2_GlobalDefReaderCallbacks_SetRmaWinCallback(callbacks, on_window);
    OTF2_GlobalDefReaderCallbacks_SetMetricMemberCallback(callbacks, on_counter);
    OTF2_GlobalDefReaderCallbacks_SetMetricClassCallback(callbacks, on_metric_class);
    OTF2_GlobalDefReaderCallbacks_SetMetricInstanceCallback(callbacks, on_metric_instance);
    OTF2_GlobalDefReaderCallbacks_SetCallingContextCallback(callbacks, on_calling_context);
    OTF2_GlobalDefReaderCallbacks_SetCartDimensionCallback(callbacks, on_dimension);
    OTF2_GlobalDefReaderCallbacks_SetCartTopologyCallback(callbacks, on_grid);
    return callbacks;
}

static void read_run_notes(OTF2_Reader *reader, struct trace *trace)
{
    uint32_t count = 0;
    char **names = NULL;
    OTF2_Reader_GetPropertyNames(reader, &count, &names);
    for (uint32_t i = 0; i < count; i++) {
        for (enum run_note note = 0; note < RUN_NOTE_COUNT; note++) {
            char *text = NULL;
            if (strcasecmp(names[i], run_note_keys[note]) == 0 &&
                OTF2_Reader_GetProperty(reader, names[i], &text) == OTF2_SUCCESS)
                trace->notes[note] = string_pool_add(&trace->definitions.strings, text);
            free(text);
        }
    }
    free(names);
}

static bool read_anchor(OTF2_Reader *reader, struct trace *trace, struct error *error)
{
    OTF2_FileSubstrate substrate;
    OTF2_Compression compression;
    if (!otf2_succeeded(OTF2_Reader_GetChunkSize(reader, &trace->event_chunk_size, &trace->definition_chunk_size),
                        error) ||
        !otf2_succeeded(OTF2_Reader_GetFileSubstrate(reader, &substrate), error) ||
        !otf2_succeeded(OTF2_Reader_GetCompression(reader, &compression), error))
        return false;
    if (substrate != OTF2_SUBSTRATE_POSIX || compression != OTF2_COMPRESSION_NONE)
        return failure(error, "only archives of plain files can be read, not SIONlib containers or compressed ones");
    uint64_t sizes[] = {trace->event_chunk_size, trace->definition_chunk_size};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        if (sizes[i] < OTF2_CHUNK_SIZE_MIN || sizes[i] > OTF2_CHUNK_SIZE_MAX)
            return failure(error, "its chunk size is not one that OTF2 allows");
    read_run_notes(reader, trace);
    return true;
}

/* libotf2 allocates a group's members by their stated count, and reads that many. Its other counts are single bytes. */
static bool check_group_sizes(const struct trace *trace, struct error *error)
{
    struct record_stream stream;
    if (record_stream_open(&stream, format_text("%s.def", trace->folder), trace->definition_chunk_size, error)) {
        while (record_stream_find_record(&stream)) {
            bool is_group = *stream.at == DEFINITION_GROUP;
            struct payload payload;
            if (!record_stream_take(&stream, &payload) || !is_group)
                continue;
            uint64_t member_count = 0;
            for (const char *kind = "ccbc"; *kind; kind++)
                member_count = take_field(&payload, *kind);
            if (!payload_is_sound(&payload) || member_count > (uint64_t)(payload.end - payload.at))
                record_stream_reject(&stream, "a group has more members than its record can hold");
        }
    }
    bool is_sound = stream.state == STREAM_COMPLETE || (stream.damage && failure(error, "%s", stream.damage));
    record_stream_close(&stream);
    return is_sound;
}

static bool read_definitions(OTF2_Reader *reader, struct global_records *records, struct error *error)
{
    if (!check_group_sizes(records->trace, error))
        return false;
    OTF2_GlobalDefReader *definitions = NULL;
    if (OTF2_Reader_SetSerialCollectiveCallbacks(reader) == OTF2_SUCCESS)
        definitions = OTF2_Reader_GetGlobalDefReader(reader);
    if (!definitions)
        return otf2_succeeded(OTF2_ERROR_FILE_CAN_NOT_OPEN, error);
    OTF2_GlobalDefReaderCallbacks *callbacks = make_callbacks();
    OTF2_ErrorCode code = OTF2_Reader_RegisterGlobalDefCallbacks(reader, definitions, callbacks, records);
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
    uint64_t count = 0, expected = 0;
    if (!otf2_succeeded(code, error) ||
        !otf2_succeeded(OTF2_Reader_ReadAllGlobalDefinitions(reader, definitions, &count), error) ||
        !otf2_succeeded(OTF2_Reader_GetNumberOfGlobalDefinitions(reader, &expected), error))
        return false;
    return count >= expected || failure(error, "the file is cut short");
}

bool global_records_read(struct global_records *records, struct error *error)
{
    const char *path = records->trace->anchor_path;
    otf2_capture_errors();
    OTF2_Reader *reader = OTF2_Reader_Open(path);
    if (!reader) {
        otf2_succeeded(OTF2_ERROR_INVALID_DATA, error);
        return failure_in(error, "%s is not the anchor file of an OTF2 trace", path);
    }
    bool is_read = (read_anchor(reader, records->trace, error) || failure_in(error, "cannot read %s", path)) &&
                   (read_definitions(reader, records, error) ||
                    failure_in(error, "cannot read the definitions in %s.def", records->trace->folder));
    OTF2_Reader_Close(reader);
    return is_read;
}

void global_records_free(struct global_records *records)
{
    for_each (group, records->groups)
        arrfree(group->members);
    for_each (metric, records->metrics)
        arrfree(metric->counters);
    for_each (grid, records->grids)
        arrfree(grid->dimensions);
    arrfree(records->nodes);
    arrfree(records->processes);
    arrfree(records->attributes);
    arrfree(records->locations);
    arrfree(records->regions);
    arrfree(records->groups);
    arrfree(records->communicators);
    arrfree(records->windows);
    arrfree(records->counters);
    arrfree(records->metrics);
    arrfree(records->contexts);
    arrfree(records->dimensions);
    arrfree(records->grids);
}
