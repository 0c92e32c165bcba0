/* The functions behind the macros of SCOREP_User.h. Any thread may call them. */
#ifndef SCOREP_USER_FUNCTIONS_H
#define SCOREP_USER_FUNCTIONS_H

#include <stdbool.h>

#include <scorep/SCOREP_User_Types.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* These three define the region if `*handle` is still invalid. `last_file_name` and `last_file` may be null. */
void SCOREP_User_RegionInit(SCOREP_User_RegionHandle *handle, const char **last_file_name,
                            SCOREP_SourceFileHandle *last_file, const char *name, SCOREP_User_RegionType type,
                            const char *file, uint32_t line);
void SCOREP_User_RegionBegin(SCOREP_User_RegionHandle *handle, const char **last_file_name,
                             SCOREP_SourceFileHandle *last_file, const char *name, SCOREP_User_RegionType type,
                             const char *file, uint32_t line);
void SCOREP_User_RewindRegionBegin(SCOREP_User_RegionHandle *handle, const char **last_file_name,
                                   SCOREP_SourceFileHandle *last_file, const char *name, SCOREP_User_RegionType type,
                                   const char *file, uint32_t line);

void SCOREP_User_RegionSetGroup(SCOREP_User_RegionHandle handle, const char *group);
void SCOREP_User_RegionEnter(SCOREP_User_RegionHandle handle);
void SCOREP_User_RegionEnd(SCOREP_User_RegionHandle handle);
void SCOREP_User_RegionByNameBegin(const char *name, SCOREP_User_RegionType type, const char *file, uint32_t line);
void SCOREP_User_RegionByNameEnd(const char *name);
void SCOREP_User_RewindRegionEnter(SCOREP_User_RegionHandle handle);
void SCOREP_User_RewindRegionEnd(SCOREP_User_RegionHandle handle, bool discard);

/* A parameter is known by its name; the handle is not used. */
void SCOREP_User_ParameterInt64(SCOREP_User_ParameterHandle *handle, const char *name, int64_t value);
void SCOREP_User_ParameterUint64(SCOREP_User_ParameterHandle *handle, const char *name, uint64_t value);
void SCOREP_User_ParameterString(SCOREP_User_ParameterHandle *handle, const char *name, const char *value);

void SCOREP_User_InitMetric(SCOREP_SamplingSetHandle *handle, const char *name, const char *unit,
                            SCOREP_User_MetricType type, int8_t context);
void SCOREP_User_TriggerMetricInt64(SCOREP_SamplingSetHandle handle, int64_t value);
void SCOREP_User_TriggerMetricUint64(SCOREP_SamplingSetHandle handle, uint64_t value);
void SCOREP_User_TriggerMetricDouble(SCOREP_SamplingSetHandle handle, double value);

void SCOREP_User_CartTopologyCreate(SCOREP_User_CartesianTopologyHandle *handle, const char *name, uint32_t dimensions);
void SCOREP_User_CartTopologyAddDim(SCOREP_User_CartesianTopologyHandle handle, uint32_t size, bool is_periodic,
                                    const char *name);
void SCOREP_User_CartTopologyInit(SCOREP_User_CartesianTopologyHandle handle);
/* An int follows for each dimension. */
void SCOREP_User_CartTopologySetCoords(SCOREP_User_CartesianTopologyHandle handle, uint32_t dimensions, ...);

void SCOREP_User_EnableRecording(void);
void SCOREP_User_DisableRecording(void);
bool SCOREP_User_RecordingEnabled(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}

/* A region that lasts as long as its scope. Always inlined, so that it lies in the function that declares it. */
class SCOREP_User_RegionClass
{
  public:
    __attribute__((always_inline))
    SCOREP_User_RegionClass(SCOREP_User_RegionHandle *handle, const char *name, SCOREP_User_RegionType type,
                            const char **last_file_name, SCOREP_SourceFileHandle *last_file, const char *file,
                            uint32_t line)
    {
        SCOREP_User_RegionBegin(handle, last_file_name, last_file, name, type, file, line);
        region = *handle;
    }

    __attribute__((always_inline)) ~SCOREP_User_RegionClass()
    {
        SCOREP_User_RegionEnd(region);
    }

  private:
    SCOREP_User_RegionClass(const SCOREP_User_RegionClass &);
    SCOREP_User_RegionHandle region;
};
#endif

#endif
