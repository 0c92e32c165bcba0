/* libotf2 reads each location, and every event that it reports must be the next one of our decoder. */
#include "support.h"

#include <glob.h>
#include <otf2/otf2.h>
#include <string.h>

#include "base/containers.h"
#include "format/otf2/decoder.h"

/* X(libotf2's name, ours, number of fields, their types) */
#define PLAIN_EVENTS(X)                                                                                          \
    X(BufferFlush, BUFFER_FLUSH, 1, uint64_t)                                                                    \
    X(MeasurementOnOff, MEASUREMENT_ON_OFF, 1, uint8_t)                                                          \
    X(Enter, ENTER, 1, uint32_t)                                                                                 \
    X(Leave, LEAVE, 1, uint32_t)                                                                                 \
    X(MpiSend, MPI_SEND, 4, uint32_t, uint32_t, uint32_t, uint64_t)                                              \
    X(MpiIsend, MPI_ISEND, 5, uint32_t, uint32_t, uint32_t, uint64_t, uint64_t)                                  \
    X(MpiIsendComplete, MPI_ISEND_COMPLETE, 1, uint64_t)                                                         \
    X(MpiIrecvRequest, MPI_IRECV_REQUEST, 1, uint64_t)                                                           \
    X(MpiRecv, MPI_RECV, 4, uint32_t, uint32_t, uint32_t, uint64_t)                                              \
    X(MpiIrecv, MPI_IRECV, 5, uint32_t, uint32_t, uint32_t, uint64_t, uint64_t)                                  \
    X(MpiRequestTest, MPI_REQUEST_TEST, 1, uint64_t)                                                             \
    X(MpiRequestCancelled, MPI_REQUEST_CANCELLED, 1, uint64_t)                                                   \
    X(MpiCollectiveBegin, MPI_COLLECTIVE_BEGIN, 0)                                                               \
    X(MpiCollectiveEnd, MPI_COLLECTIVE_END, 5, uint8_t, uint32_t, uint32_t, uint64_t, uint64_t)                  \
    X(OmpFork, OMP_FORK, 1, uint32_t)                                                                            \
    X(OmpJoin, OMP_JOIN, 0)                                                                                      \
    X(OmpAcquireLock, OMP_ACQUIRE_LOCK, 2, uint32_t, uint32_t)                                                   \
    X(OmpReleaseLock, OMP_RELEASE_LOCK, 2, uint32_t, uint32_t)                                                   \
    X(OmpTaskCreate, OMP_TASK_CREATE, 1, uint64_t)                                                               \
    X(OmpTaskSwitch, OMP_TASK_SWITCH, 1, uint64_t)                                                               \
    X(OmpTaskComplete, OMP_TASK_COMPLETE, 1, uint64_t)                                                           \
    X(ParameterString, PARAMETER_STRING, 2, uint32_t, uint32_t)                                                  \
    X(ParameterInt, PARAMETER_INT, 2, uint32_t, int64_t)                                                         \
    X(ParameterUnsignedInt, PARAMETER_UNSIGNED_INT, 2, uint32_t, uint64_t)                                       \
    X(RmaWinCreate, RMA_WIN_CREATE, 1, uint32_t)                                                                 \
    X(RmaWinDestroy, RMA_WIN_DESTROY, 1, uint32_t)                                                               \
    X(RmaCollectiveBegin, RMA_COLLECTIVE_BEGIN, 0)                                                               \
    X(RmaCollectiveEnd, RMA_COLLECTIVE_END, 6, uint8_t, uint32_t, uint32_t, uint32_t, uint64_t, uint64_t)        \
    X(RmaGroupSync, RMA_GROUP_SYNC, 3, uint32_t, uint32_t, uint32_t)                                             \
    X(RmaRequestLock, RMA_REQUEST_LOCK, 4, uint32_t, uint32_t, uint64_t, uint8_t)                                \
    X(RmaAcquireLock, RMA_ACQUIRE_LOCK, 4, uint32_t, uint32_t, uint64_t, uint8_t)                                \
    X(RmaTryLock, RMA_TRY_LOCK, 4, uint32_t, uint32_t, uint64_t, uint8_t)                                        \
    X(RmaReleaseLock, RMA_RELEASE_LOCK, 3, uint32_t, uint32_t, uint64_t)                                         \
    X(RmaSync, RMA_SYNC, 3, uint32_t, uint32_t, uint8_t)                                                         \
    X(RmaWaitChange, RMA_WAIT_CHANGE, 1, uint32_t)                                                               \
    X(RmaPut, RMA_PUT, 4, uint32_t, uint32_t, uint64_t, uint64_t)                                                \
    X(RmaGet, RMA_GET, 4, uint32_t, uint32_t, uint64_t, uint64_t)                                                \
    X(RmaAtomic, RMA_ATOMIC, 6, uint32_t, uint32_t, uint8_t, uint64_t, uint64_t, uint64_t)                       \
    X(RmaOpCompleteBlocking, RMA_OP_COMPLETE_BLOCKING, 2, uint32_t, uint64_t)                                    \
    X(RmaOpCompleteNonBlocking, RMA_OP_COMPLETE_NON_BLOCKING, 2, uint32_t, uint64_t)                             \
    X(RmaOpTest, RMA_OP_TEST, 2, uint32_t, uint64_t)                                                             \
    X(RmaOpCompleteRemote, RMA_OP_COMPLETE_REMOTE, 2, uint32_t, uint64_t)                                        \
    X(ThreadFork, THREAD_FORK, 2, uint8_t, uint32_t)                                                             \
    X(ThreadJoin, THREAD_JOIN, 1, uint8_t)                                                                       \
    X(ThreadTeamBegin, THREAD_TEAM_BEGIN, 1, uint32_t)                                                           \
    X(ThreadTeamEnd, THREAD_TEAM_END, 1, uint32_t)                                                               \
    X(ThreadAcquireLock, THREAD_ACQUIRE_LOCK, 3, uint8_t, uint32_t, uint32_t)                                    \
    X(ThreadReleaseLock, THREAD_RELEASE_LOCK, 3, uint8_t, uint32_t, uint32_t)                                    \
    X(ThreadTaskCreate, THREAD_TASK_CREATE, 3, uint32_t, uint32_t, uint32_t)                                     \
    X(ThreadTaskSwitch, THREAD_TASK_SWITCH, 3, uint32_t, uint32_t, uint32_t)                                     \
    X(ThreadTaskComplete, THREAD_TASK_COMPLETE, 3, uint32_t, uint32_t, uint32_t)                                 \
    X(ThreadCreate, THREAD_CREATE, 2, uint32_t, uint64_t)                                                        \
    X(ThreadBegin, THREAD_BEGIN, 2, uint32_t, uint64_t)                                                          \
    X(ThreadWait, THREAD_WAIT, 2, uint32_t, uint64_t)                                                            \
    X(ThreadEnd, THREAD_END, 2, uint32_t, uint64_t)                                                              \
    X(CallingContextEnter, CALLING_CONTEXT_ENTER, 2, uint32_t, uint32_t)                                         \
    X(CallingContextLeave, CALLING_CONTEXT_LEAVE, 1, uint32_t)                                                   \
    X(CallingContextSample, CALLING_CONTEXT_SAMPLE, 3, uint32_t, uint32_t, uint32_t)                             \
    X(IoCreateHandle, IO_CREATE_HANDLE, 4, uint32_t, uint8_t, uint32_t, uint32_t)                                \
    X(IoDestroyHandle, IO_DESTROY_HANDLE, 1, uint32_t)                                                           \
    X(IoDuplicateHandle, IO_DUPLICATE_HANDLE, 3, uint32_t, uint32_t, uint32_t)                                   \
    X(IoSeek, IO_SEEK, 4, uint32_t, int64_t, uint8_t, uint64_t)                                                  \
    X(IoChangeStatusFlags, IO_CHANGE_STATUS_FLAGS, 2, uint32_t, uint32_t)                                        \
    X(IoDeleteFile, IO_DELETE_FILE, 2, uint8_t, uint32_t)                                                        \
    X(IoOperationBegin, IO_OPERATION_BEGIN, 5, uint32_t, uint8_t, uint32_t, uint64_t, uint64_t)                  \
    X(IoOperationTest, IO_OPERATION_TEST, 2, uint32_t, uint64_t)                                                 \
    X(IoOperationIssued, IO_OPERATION_ISSUED, 2, uint32_t, uint64_t)                                             \
    X(IoOperationComplete, IO_OPERATION_COMPLETE, 3, uint32_t, uint64_t, uint64_t)                               \
    X(IoOperationCancelled, IO_OPERATION_CANCELLED, 2, uint32_t, uint64_t)                                       \
    X(IoAcquireLock, IO_ACQUIRE_LOCK, 2, uint32_t, uint8_t)                                                      \
    X(IoReleaseLock, IO_RELEASE_LOCK, 2, uint32_t, uint8_t)                                                      \
    X(IoTryLock, IO_TRY_LOCK, 2, uint32_t, uint8_t)                                                              \
    X(ProgramEnd, PROGRAM_END, 1, int64_t)                                                                       \
    X(NonBlockingCollectiveRequest, NON_BLOCKING_COLLECTIVE_REQUEST, 1, uint64_t)                                \
    X(NonBlockingCollectiveComplete, NON_BLOCKING_COLLECTIVE_COMPLETE, 6, uint8_t, uint32_t, uint32_t, uint64_t, \
      uint64_t, uint64_t)                                                                                        \
    X(CommCreate, COMM_CREATE, 1, uint32_t)                                                                      \
    X(CommDestroy, COMM_DESTROY, 1, uint32_t)

#define PARAMETERS_0()
#define PARAMETERS_1(A) , A a
#define PARAMETERS_2(A, B) , A a, B b
#define PARAMETERS_3(A, B, C) , A a, B b, C c
#define PARAMETERS_4(A, B, C, D) , A a, B b, C c, D d
#define PARAMETERS_5(A, B, C, D, E) , A a, B b, C c, D d, E e
#define PARAMETERS_6(A, B, C, D, E, F) , A a, B b, C c, D d, E e, F f
#define ARGUMENTS_0 0
#define ARGUMENTS_1 a
#define ARGUMENTS_2 a, b
#define ARGUMENTS_3 a, b, c
#define ARGUMENTS_4 a, b, c, d
#define ARGUMENTS_5 a, b, c, d, e
#define ARGUMENTS_6 a, b, c, d, e, f
#define COMMON_PARAMETERS                                                                                \
    __attribute__((unused)) uint64_t location, uint64_t time, __attribute__((unused)) uint64_t position, \
        void *decoder, OTF2_AttributeList *attributes

static size_t size_of_type(OTF2_Type type)
{
    static const size_t sizes[] = {
        [OTF2_TYPE_UINT8] = 1,  [OTF2_TYPE_INT8] = 1,  [OTF2_TYPE_UINT16] = 2, [OTF2_TYPE_INT16] = 2,
        [OTF2_TYPE_UINT64] = 8, [OTF2_TYPE_INT64] = 8, [OTF2_TYPE_DOUBLE] = 8, [OTF2_TYPE_LOCATION] = 8};
    return type < COUNT_OF(sizes) && sizes[type] ? sizes[type] : 4;
}

static OTF2_CallbackCode expect(struct decoder *decoder, enum record record, uint64_t time,
                                const OTF2_AttributeList *attributes, const uint64_t *fields, size_t field_count)
{
    struct event event;
    assert_true(decode_event(decoder, &event));
    assert_int_equal(event.record, record);
    assert_int_equal(event.time, time);
    assert_int_equal(strlen(record_layout(record).fields), field_count);
    assert_memory_equal(event.fields, fields, field_count * sizeof *fields);
    const struct typed_value *ours = decoder_attributes(decoder);
    assert_int_equal(arrlenu(ours), OTF2_AttributeList_GetNumberOfElements(attributes));
    for_each (attribute, ours) {
        OTF2_Type type;
        OTF2_AttributeValue value;
        assert_int_equal(OTF2_AttributeList_GetAttributeByID(attributes, attribute->attribute, &type, &value), 0);
        assert_int_equal(attribute->type, type);
        assert_memory_equal(&attribute->bits, &value, size_of_type(type));
    }
    return OTF2_CALLBACK_SUCCESS;
}

#define X(name, record, count, ...)                                                                        \
    static OTF2_CallbackCode on_##name(COMMON_PARAMETERS PARAMETERS_##count(__VA_ARGS__))                  \
    {                                                                                                      \
        return expect(decoder, RECORD_##record, time, attributes, (uint64_t[]){ARGUMENTS_##count}, count); \
    }
PLAIN_EVENTS(X)
#undef X

static OTF2_CallbackCode on_metric(COMMON_PARAMETERS, uint32_t metric, uint8_t count, const OTF2_Type *types,
                                   const OTF2_MetricValue *values)
{
    expect(decoder, RECORD_METRIC, time, attributes, (uint64_t[]){metric, count}, 2);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(((struct decoder *)decoder)->values[i].type, types[i]);
        assert_int_equal(((struct decoder *)decoder)->values[i].bits, values[i].unsigned_int);
    }
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_program_begin(COMMON_PARAMETERS, uint32_t name, uint32_t count, const uint32_t *arguments)
{
    expect(decoder, RECORD_PROGRAM_BEGIN, time, attributes, (uint64_t[]){name, count}, 2);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(((struct decoder *)decoder)->values[i].bits, arguments[i]);
    return OTF2_CALLBACK_SUCCESS;
}

static uint64_t compare_location(OTF2_Reader *reader, const struct trace *trace, uint32_t location)
{
    uint64_t id = trace->definitions.locations[location].trace_id, count = 0;
    OTF2_EvtReader *events = OTF2_Reader_GetEvtReader(reader, id);
    OTF2_DefReader *definitions = OTF2_Reader_GetDefReader(reader, id);
    if (definitions) {
        assert_int_equal(OTF2_Reader_ReadAllLocalDefinitions(reader, definitions, &count), OTF2_SUCCESS);
        OTF2_Reader_CloseDefReader(reader, definitions);
    }
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
#define X(name, ...) OTF2_EvtReaderCallbacks_Set##name##Callback(callbacks, on_##name);
    PLAIN_EVENTS(X)
#undef X
    OTF2_EvtReaderCallbacks_SetMetricCallback(callbacks, on_metric);
    OTF2_EvtReaderCallbacks_SetProgramBeginCallback(callbacks, on_program_begin);

    struct decoder decoder;
    struct error error;
    assert_succeeds(decoder_open(&decoder, trace, location, &error), error);
    OTF2_Reader_RegisterEvtCallbacks(reader, events, callbacks, &decoder);
    assert_int_equal(OTF2_Reader_ReadAllLocalEvents(reader, events, &count), OTF2_SUCCESS);
    assert_false(decode_event(&decoder, &(struct event){0}));
    assert_null(decoder.stream.damage);
    decoder_close(&decoder);
    OTF2_EvtReaderCallbacks_Delete(callbacks);
    OTF2_Reader_CloseEvtReader(reader, events);
    return count;
}

static uint64_t compare_trace(const char *anchor)
{
    struct trace trace;
    struct error error;
    assert_succeeds(trace_open(&trace, anchor, &error), error);
    OTF2_Reader *reader = OTF2_Reader_Open(anchor);
    OTF2_Reader_SetSerialCollectiveCallbacks(reader);
    for_each (location, trace.definitions.locations)
        OTF2_Reader_SelectLocation(reader, location->trace_id);
    OTF2_Reader_OpenDefFiles(reader);
    OTF2_Reader_OpenEvtFiles(reader);
    uint64_t count = 0;
    for (uint32_t location = 0; location < arrlenu(trace.definitions.locations); location++)
        count += compare_location(reader, &trace, location);
    OTF2_Reader_Close(reader);
    trace_close(&trace);
    return count;
}

static void agrees_on_every_shared_trace(void **state)
{
    (void)state;
    glob_t anchors;
    assert_int_equal(glob(shared_path("{conformance,public/otf2}/*/traces.otf2"), GLOB_BRACE, NULL, &anchors), 0);
    for (size_t i = 0; i < anchors.gl_pathc; i++)
        assert_true(compare_trace(anchors.gl_pathv[i]) > 0);
    globfree(&anchors);
}

static OTF2_FlushType always_flush(void *context, OTF2_FileType type, uint64_t location, void *caller, bool is_final)
{
    (void)context, (void)type, (void)location, (void)caller, (void)is_final;
    return OTF2_FLUSH;
}

static void write_random_events(OTF2_EvtWriter *writer, uint64_t *seed, uint64_t count)
{
    OTF2_AttributeList *attributes = OTF2_AttributeList_New();
    static uint32_t many_arguments[40000];
    for (size_t i = 0; i < COUNT_OF(many_arguments); i++)
        many_arguments[i] = (uint32_t)i;
    OTF2_EvtWriter_ProgramBegin(writer, NULL, 1, 0, COUNT_OF(many_arguments), many_arguments);
    for (uint64_t time = 1; count > 1; count--) {
        time += random_below(seed, 100);
        for (uint32_t id = (uint32_t)random_below(seed, 100); id < 40; id++) {
            OTF2_AttributeValue value = {.uint64 = random_next(seed) >> random_below(seed, 64)};
            OTF2_Type type = (OTF2_Type)(1 + random_below(seed, OTF2_TYPE_LOCATION_GROUP));
            OTF2_AttributeList_AddAttribute(attributes, id, type, value);
        }
        uint64_t small = random_below(seed, 20), large = random_next(seed) >> random_below(seed, 64);
        switch (random_below(seed, 5)) {
        case 0:
            OTF2_EvtWriter_Enter(writer, attributes, time, (uint32_t)small);
            break;
        case 1:
            OTF2_EvtWriter_MpiIsend(writer, attributes, time, (uint32_t)large, (uint32_t)small, 7, large, large);
            break;
        case 2:
            OTF2_EvtWriter_RmaGroupSync(writer, attributes, time, 1, (uint32_t)small, (uint32_t)small);
            break;
        case 3:
            OTF2_EvtWriter_ParameterInt(writer, attributes, time, (uint32_t)small, -(int64_t)(large / 2));
            break;
        default:
            OTF2_EvtWriter_BufferFlush(writer, attributes, time, time);
        }
    }
    OTF2_AttributeList_Delete(attributes);
}

static void write_random_tables(OTF2_DefWriter *writer, uint64_t *seed, uint64_t offset_count)
{
    for (int kind = 0; kind < MAPPING_KIND_COUNT; kind++) {
        bool is_dense = random_below(seed, 2);
        OTF2_IdMap *map = OTF2_IdMap_Create(is_dense ? OTF2_ID_MAP_DENSE : OTF2_ID_MAP_SPARSE, 16);
        for (uint64_t id = 0; id < 16; id += is_dense ? 1 : 3)
            OTF2_IdMap_AddIdPair(map, id, 1000 * (id + 1) + (uint64_t)kind);
        OTF2_DefWriter_WriteMappingTable(writer, (OTF2_MappingType)kind, map);
        OTF2_IdMap_Free(map);
    }
    for (uint64_t i = 1; i <= offset_count; i++)
        OTF2_DefWriter_WriteClockOffset(writer, i * 50000, 100000 + (int64_t)random_below(seed, 2000), 0);
}

static void agrees_on_attributes_mappings_and_clock_offsets(void **state)
{
    (void)state;
    enum { LOCATIONS = 5, EVENTS = 6000 };
    OTF2_Archive *archive = OTF2_Archive_Open(scratch_path("written"), "traces", OTF2_FILEMODE_WRITE, 256 << 10,
                                              256 << 10, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_FlushCallbacks flush = {always_flush, NULL};
    OTF2_Archive_SetFlushCallbacks(archive, &flush, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    OTF2_Archive_OpenEvtFiles(archive);
    OTF2_Archive_OpenDefFiles(archive);
    OTF2_GlobalDefWriter *definitions = OTF2_Archive_GetGlobalDefWriter(archive);
    OTF2_GlobalDefWriter_WriteClockProperties(definitions, 1000, 0, 0, 0);
    for (uint64_t location = 0, seed = 1; location < LOCATIONS; location++) {
        write_random_events(OTF2_Archive_GetEvtWriter(archive, location), &seed, EVENTS);
        write_random_tables(OTF2_Archive_GetDefWriter(archive, location), &seed, location);
        OTF2_GlobalDefWriter_WriteLocation(definitions, location, 0, OTF2_LOCATION_TYPE_CPU_THREAD, EVENTS, 0);
    }
    assert_int_equal(OTF2_Archive_Close(archive), OTF2_SUCCESS);
    assert_int_equal(compare_trace(scratch_path("written/traces.otf2")), LOCATIONS * EVENTS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_on_every_shared_trace),
        cmocka_unit_test(agrees_on_attributes_mappings_and_clock_offsets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
