/* Manual instrumentation for C and C++. `scorep --user` defines SCOREP_USER_ENABLE; without it the macros vanish.
 * A macro that is a statement or declaration brings its own semicolon. */
#ifndef SCOREP_USER_H
#define SCOREP_USER_H

#include <scorep/SCOREP_User_Types.h>

#ifndef SCOREP_USER_FUNCTION_NAME
#define SCOREP_USER_FUNCTION_NAME __func__
#endif

#ifdef SCOREP_USER_ENABLE
#include <scorep/SCOREP_User_Functions.h>
#include <scorep/SCOREP_User_Variables.h>
#define SCOREP_USER_IF_ENABLED(...) __VA_ARGS__
#define SCOREP_RECORDING_IS_ON() SCOREP_User_RecordingEnabled()
#else
#define SCOREP_USER_IF_ENABLED(...)
#define SCOREP_RECORDING_IS_ON() 0
#endif

#define SCOREP_USER_CALL(function, ...) SCOREP_USER_IF_ENABLED(SCOREP_User_##function(__VA_ARGS__);)
#define SCOREP_USER_DEFINING_CALL(function, handle, name, type) \
    SCOREP_USER_CALL(function, &(handle), NULL, NULL, name, type, __FILE__, __LINE__)

#define SCOREP_USER_GLOBAL_REGION_DEFINE(handle) \
    SCOREP_USER_IF_ENABLED(SCOREP_User_RegionHandle handle = SCOREP_USER_INVALID_REGION;)
#define SCOREP_USER_GLOBAL_REGION_EXTERNAL(handle) SCOREP_USER_IF_ENABLED(extern SCOREP_User_RegionHandle handle;)
#define SCOREP_USER_REGION_DEFINE(handle) SCOREP_USER_IF_ENABLED(static SCOREP_User_RegionHandle handle;)
#define SCOREP_USER_REGION_INIT(handle, name, type) SCOREP_USER_DEFINING_CALL(RegionInit, handle, name, type)
#define SCOREP_USER_REGION_BEGIN(handle, name, type) SCOREP_USER_DEFINING_CALL(RegionBegin, handle, name, type)
#define SCOREP_USER_REGION_ENTER(handle) SCOREP_USER_CALL(RegionEnter, handle)
#define SCOREP_USER_REGION_END(handle) SCOREP_USER_CALL(RegionEnd, handle)
#define SCOREP_USER_REGION_BY_NAME_BEGIN(name, type) SCOREP_USER_CALL(RegionByNameBegin, name, type, __FILE__, __LINE__)
#define SCOREP_USER_REGION_BY_NAME_END(name) SCOREP_USER_CALL(RegionByNameEnd, name)

#define SCOREP_USER_FUNC_DEFINE()
#define SCOREP_USER_FUNC_BEGIN()                       \
    SCOREP_USER_REGION_DEFINE(scorep_user_func_handle) \
    SCOREP_USER_REGION_BEGIN(scorep_user_func_handle, SCOREP_USER_FUNCTION_NAME, SCOREP_USER_REGION_TYPE_FUNCTION)
#define SCOREP_USER_FUNC_END() SCOREP_USER_REGION_END(scorep_user_func_handle)

#ifdef __cplusplus
#define SCOREP_USER_REGION(name, type) SCOREP_USER_REGION_ON_LINE(name, type, __LINE__)
#define SCOREP_USER_REGION_ON_LINE(name, type, line) SCOREP_USER_REGION_NUMBERED(name, type, line)
#define SCOREP_USER_REGION_NUMBERED(name, type, line)                                                               \
    SCOREP_USER_REGION_DEFINE(scorep_user_handle_##line)                                                            \
    SCOREP_USER_IF_ENABLED(SCOREP_User_RegionClass scorep_user_scope_##line(&scorep_user_handle_##line, name, type, \
                                                                            NULL, NULL, __FILE__, line);)
#else
#define SCOREP_USER_REGION(name, type)
#endif

#define SCOREP_USER_REWIND_DEFINE(handle) SCOREP_USER_REGION_DEFINE(handle)
#define SCOREP_USER_REWIND_POINT(handle, name) \
    SCOREP_USER_DEFINING_CALL(RewindRegionBegin, handle, name, SCOREP_USER_REGION_TYPE_COMMON)
#define SCOREP_USER_REWIND_CHECK(handle, discard) SCOREP_USER_CALL(RewindRegionEnd, handle, discard)

#define SCOREP_USER_PARAMETER_INT64(name, value) SCOREP_USER_CALL(ParameterInt64, NULL, name, value)
#define SCOREP_USER_PARAMETER_UINT64(name, value) SCOREP_USER_CALL(ParameterUint64, NULL, name, value)
#define SCOREP_USER_PARAMETER_STRING(name, value) SCOREP_USER_CALL(ParameterString, NULL, name, value)

#define SCOREP_USER_METRIC_LOCAL(handle) SCOREP_USER_IF_ENABLED(static SCOREP_SamplingSetHandle handle;)
#define SCOREP_USER_METRIC_GLOBAL(handle) \
    SCOREP_USER_IF_ENABLED(SCOREP_SamplingSetHandle handle = SCOREP_INVALID_SAMPLING_SET;)
#define SCOREP_USER_METRIC_EXTERNAL(handle) SCOREP_USER_IF_ENABLED(extern SCOREP_SamplingSetHandle handle;)
#define SCOREP_USER_METRIC_INIT(handle, name, unit, type, context) \
    SCOREP_USER_CALL(InitMetric, &(handle), name, unit, type, context)
#define SCOREP_USER_METRIC_INT64(handle, value) SCOREP_USER_CALL(TriggerMetricInt64, handle, value)
#define SCOREP_USER_METRIC_UINT64(handle, value) SCOREP_USER_CALL(TriggerMetricUint64, handle, value)
#define SCOREP_USER_METRIC_DOUBLE(handle, value) SCOREP_USER_CALL(TriggerMetricDouble, handle, value)

#define SCOREP_USER_CARTESIAN_TOPOLOGY_DEFINE(handle)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_CREATE(handle, name, dimensions)                                          \
    SCOREP_USER_IF_ENABLED(SCOREP_User_CartesianTopologyHandle handle = SCOREP_USER_INVALID_CARTESIAN_TOPOLOGY;) \
    SCOREP_USER_CALL(CartTopologyCreate, &(handle), name, dimensions)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_ADD_DIM(handle, size, is_periodic, name) \
    SCOREP_USER_CALL(CartTopologyAddDim, handle, size, is_periodic, name)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_INIT(handle) SCOREP_USER_CALL(CartTopologyInit, handle)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_SET_COORDS(handle, dimensions, ...) \
    SCOREP_USER_CALL(CartTopologySetCoords, handle, dimensions, __VA_ARGS__)

#define SCOREP_RECORDING_ON() SCOREP_USER_IF_ENABLED(SCOREP_User_EnableRecording();)
#define SCOREP_RECORDING_OFF() SCOREP_USER_IF_ENABLED(SCOREP_User_DisableRecording();)

#endif
