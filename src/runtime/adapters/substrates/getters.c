/* What plug-ins may ask about locations and handles. No handle of a calling context is ever given out. */
#include <otf2/otf2.h>
#include <stdarg.h>

#include "runtime/adapters/substrates/handles.h"
#include "runtime/core/process.h"

#define GETTER(result, name, parameter, expression) \
    static result name(parameter)                   \
    {                                               \
        return expression;                          \
    }

#define LOCATION const struct SCOREP_Location *location
#define HANDLE __attribute__((unused)) SCOREP_AnyHandle handle

static const struct region *region_of(SCOREP_RegionHandle handle)
{
    return handle_definitions[handle].region;
}

static const struct custom_metric *metric_of(SCOREP_MetricHandle handle)
{
    return handle_definitions[handle].metric;
}

GETTER(const char *, directory_name, void, process.directory ? process.directory : "")
GETTER(SCOREP_LocationType, location_type, LOCATION,
       location->recorder->holds_only_metrics ? SCOREP_LOCATION_TYPE_METRIC : SCOREP_LOCATION_TYPE_CPU_THREAD)
GETTER(const char *, location_name, LOCATION, location->recorder->name)
GETTER(uint32_t, location_id, LOCATION, location->recorder->link.id)
GETTER(uint64_t, global_location_id, LOCATION, trace_id(location->recorder->link.id))
GETTER(uint32_t, region_id, HANDLE, handle_definitions[handle].region_number)
GETTER(const char *, region_name, HANDLE, region_of(handle)->name)
GETTER(const char *, mangled_name, HANDLE, region_of(handle)->mangled_name)
GETTER(const char *, region_file, HANDLE, region_of(handle)->file)
GETTER(SCOREP_LineNo, begin_line, HANDLE, (SCOREP_LineNo)region_of(handle)->begin_line)
GETTER(SCOREP_LineNo, end_line, HANDLE, (SCOREP_LineNo)region_of(handle)->end_line)
GETTER(const char *, metric_name, HANDLE, metric_of(handle)->metric.unique_name)
GETTER(SCOREP_MetricOccurrence, set_occurrence, HANDLE, handle_definitions[handle].set.occurrence)
GETTER(uint8_t, set_size, HANDLE, (uint8_t)handle_definitions[handle].set.count)
GETTER(const SCOREP_MetricHandle *, set_members, HANDLE, handle_definitions[handle].set.members)
GETTER(bool, set_is_scoped, HANDLE, false)
GETTER(SCOREP_MetricScope, set_scope, HANDLE, SCOREP_INVALID_METRIC_SCOPE)
GETTER(SCOREP_SamplingSetClass, set_class, HANDLE, SCOREP_SAMPLING_SET_CPU)
GETTER(const char *, name_of, HANDLE, handle_definitions[handle].name)
GETTER(SCOREP_ParameterType, parameter_type, HANDLE, handle_definitions[handle].type)
GETTER(SCOREP_ParadigmType, type_of_paradigm, HANDLE, handle_definitions[handle].type)
GETTER(SCOREP_ParadigmClass, class_of_paradigm, HANDLE, handle_definitions[handle].paradigm_class)

static void set_data(const struct SCOREP_Location *location, size_t plugin, void *data)
{
    ((struct SCOREP_Location *)location)->data[plugin] = data;
}

static void *get_data(const struct SCOREP_Location *location, size_t plugin)
{
    return location->data[plugin];
}

static SCOREP_RegionType region_type(SCOREP_RegionHandle handle)
{
#define SAME(name) [ROLE_##name] = SCOREP_REGION_##name
    static const SCOREP_RegionType types[] = {
        SAME(FUNCTION),
        SAME(WRAPPER),
        SAME(LOOP),
        SAME(PARALLEL),
        SAME(SECTIONS),
        SAME(SECTION),
        SAME(WORKSHARE),
        SAME(SINGLE),
        SAME(SINGLE_SBLOCK),
        SAME(MASTER),
        SAME(CRITICAL),
        SAME(CRITICAL_SBLOCK),
        SAME(ATOMIC),
        SAME(BARRIER),
        SAME(IMPLICIT_BARRIER),
        SAME(FLUSH),
        SAME(ORDERED),
        SAME(ORDERED_SBLOCK),
        SAME(TASK),
        SAME(TASK_CREATE),
        SAME(TASK_WAIT),
        SAME(TASK_UNTIED),
        SAME(FILE_IO),
        SAME(FILE_IO_METADATA),
        SAME(RMA),
        SAME(DATA_TRANSFER),
        SAME(ARTIFICIAL),
        SAME(THREAD_CREATE),
        SAME(THREAD_WAIT),
        SAME(ALLOCATE),
        SAME(DEALLOCATE),
        SAME(REALLOCATE),
        [ROLE_CODE] = SCOREP_REGION_USER,
        [ROLE_ONE_TO_ALL] = SCOREP_REGION_COLL_ONE2ALL,
        [ROLE_ALL_TO_ONE] = SCOREP_REGION_COLL_ALL2ONE,
        [ROLE_ALL_TO_ALL] = SCOREP_REGION_COLL_ALL2ALL,
        [ROLE_OTHER_COLLECTIVE] = SCOREP_REGION_COLL_OTHER,
        [ROLE_POINT_TO_POINT] = SCOREP_REGION_POINT2POINT,
    };
    return types[region_of(handle)->role];
}

SCOREP_ParadigmType paradigm_type(enum paradigm paradigm)
{
    static const SCOREP_ParadigmType types[] = {
        [PARADIGM_USER] = SCOREP_PARADIGM_USER,
        [PARADIGM_COMPILER] = SCOREP_PARADIGM_COMPILER,
        [PARADIGM_OPENMP] = SCOREP_PARADIGM_OPENMP,
        [PARADIGM_MPI] = SCOREP_PARADIGM_MPI,
        [PARADIGM_PTHREAD] = SCOREP_PARADIGM_PTHREAD,
        [PARADIGM_KOKKOS] = SCOREP_PARADIGM_KOKKOS,
        [PARADIGM_SAMPLING] = SCOREP_PARADIGM_SAMPLING,
        [PARADIGM_NONE] = SCOREP_PARADIGM_IO,
        [PARADIGM_MEASUREMENT] = SCOREP_PARADIGM_MEASUREMENT,
        [PARADIGM_CUDA] = SCOREP_PARADIGM_CUDA,
        [PARADIGM_OPENCL] = SCOREP_PARADIGM_OPENCL,
        [PARADIGM_OPENACC] = SCOREP_PARADIGM_OPENACC,
    };
    return types[paradigm];
}

GETTER(SCOREP_ParadigmType, region_paradigm, HANDLE,
       is_heap_call(region_of(handle)) ? SCOREP_PARADIGM_MEMORY : paradigm_type(region_of(handle)->paradigm))

static SCOREP_MetricValueType metric_type(SCOREP_MetricHandle handle)
{
    enum value_type type = metric_of(handle)->metric.type;
    return type == VALUE_DOUBLE  ? SCOREP_METRIC_VALUE_DOUBLE
           : type == VALUE_INT64 ? SCOREP_METRIC_VALUE_INT64
                                 : SCOREP_METRIC_VALUE_UINT64;
}

static SCOREP_MetricMode metric_mode(SCOREP_MetricHandle handle)
{
    unsigned kind = metric_of(handle)->mode & OTF2_METRIC_VALUE_MASK;
    return kind == OTF2_METRIC_VALUE_ACCUMULATED ? SCOREP_METRIC_MODE_ACCUMULATED_START
           : kind == OTF2_METRIC_VALUE_ABSOLUTE  ? SCOREP_METRIC_MODE_ABSOLUTE_POINT
                                                 : SCOREP_METRIC_MODE_RELATIVE_LAST;
}

GETTER(SCOREP_MetricProfilingType, metric_profiling_type, HANDLE,
       metric_mode(handle) == SCOREP_METRIC_MODE_ABSOLUTE_POINT ? SCOREP_METRIC_PROFILING_TYPE_MAX
                                                                : SCOREP_METRIC_PROFILING_TYPE_EXCLUSIVE)

static SCOREP_MetricSourceType metric_source(SCOREP_MetricHandle handle)
{
    uint8_t source = metric_of(handle)->source;
    return source == OTF2_METRIC_TYPE_PAPI     ? SCOREP_METRIC_SOURCE_TYPE_PAPI
           : source == OTF2_METRIC_TYPE_USER   ? SCOREP_METRIC_SOURCE_TYPE_USER
           : source == OTF2_METRIC_TYPE_RUSAGE ? SCOREP_METRIC_SOURCE_TYPE_RUSAGE
                                               : SCOREP_METRIC_SOURCE_TYPE_OTHER;
}

static void write_counters(struct SCOREP_Location *location, uint64_t time, SCOREP_Substrates_WriteMetricsCb write)
{
    SCOREP_SamplingSetHandle set = counter_set_handle();
    if (set && counters_of(location))
        write(location, time, set, counters_of(location));
}

/* Synchronous metrics are among the counters, and asynchronous ones are fetched only at the end. */
static void write_no_synchronous(struct SCOREP_Location *location, uint64_t time,
                                 SCOREP_Substrates_WriteMetricsCb write)
{
    (void)location, (void)time, (void)write;
}

static void write_no_asynchronous(struct SCOREP_Location *location, SCOREP_Substrates_WriteMetricsCb write)
{
    (void)location, (void)write;
}

static void write_manifest_header(FILE *manifest, const char *section)
{
    fprintf(manifest, "\n## %s\n\n", section);
}

PRINTF_LIKE(3) static void write_manifest_entry(FILE *manifest, const char *file, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(manifest, "- `%s`: ", file);
    vfprintf(manifest, format, arguments);
    fputc('\n', manifest);
    va_end(arguments);
}

void add_getters(SCOREP_SubstratePluginCallbacks *callbacks)
{
    callbacks->SCOREP_GetExperimentDirName = directory_name;
    callbacks->SCOREP_Location_GetType = location_type;
    callbacks->SCOREP_Location_GetName = location_name;
    callbacks->SCOREP_Location_GetId = location_id;
    callbacks->SCOREP_Location_GetGlobalId = global_location_id;
    callbacks->SCOREP_Location_SetData = set_data;
    callbacks->SCOREP_Location_GetData = get_data;
    callbacks->SCOREP_MetricHandle_GetValueType = metric_type;
    callbacks->SCOREP_MetricHandle_GetName = metric_name;
    callbacks->SCOREP_MetricHandle_GetProfilingType = metric_profiling_type;
    callbacks->SCOREP_MetricHandle_GetMode = metric_mode;
    callbacks->SCOREP_MetricHandle_GetSourceType = metric_source;
    callbacks->SCOREP_RegionHandle_GetId = region_id;
    callbacks->SCOREP_RegionHandle_GetName = region_name;
    callbacks->SCOREP_RegionHandle_GetCanonicalName = mangled_name;
    callbacks->SCOREP_RegionHandle_GetFileName = region_file;
    callbacks->SCOREP_RegionHandle_GetBeginLine = begin_line;
    callbacks->SCOREP_RegionHandle_GetEndLine = end_line;
    callbacks->SCOREP_RegionHandle_GetType = region_type;
    callbacks->SCOREP_RegionHandle_GetParadigmType = region_paradigm;
    callbacks->SCOREP_SamplingSetHandle_GetNumberOfMetrics = set_size;
    callbacks->SCOREP_SamplingSetHandle_GetMetricHandles = set_members;
    callbacks->SCOREP_SamplingSetHandle_GetMetricOccurrence = set_occurrence;
    callbacks->SCOREP_SamplingSetHandle_IsScoped = set_is_scoped;
    callbacks->SCOREP_SamplingSetHandle_GetScope = set_scope;
    callbacks->SCOREP_SamplingSetHandle_GetSamplingSetClass = set_class;
    callbacks->SCOREP_ParadigmHandle_GetClass = class_of_paradigm;
    callbacks->SCOREP_ParadigmHandle_GetName = name_of;
    callbacks->SCOREP_ParadigmHandle_GetType = type_of_paradigm;
    callbacks->SCOREP_ParameterHandle_GetName = name_of;
    callbacks->SCOREP_ParameterHandle_GetType = parameter_type;
    callbacks->SCOREP_SourceFileHandle_GetName = name_of;
    callbacks->SCOREP_StringHandle_Get = name_of;
    callbacks->SCOREP_ConfigManifestSectionHeader = write_manifest_header;
    callbacks->SCOREP_ConfigManifestSectionEntry = write_manifest_entry;
    callbacks->SCOREP_Metric_WriteStrictlySynchronousMetrics = write_counters;
    callbacks->SCOREP_Metric_WriteSynchronousMetrics = write_no_synchronous;
    callbacks->SCOREP_Metric_WriteAsynchronousMetrics = write_no_asynchronous;
}
