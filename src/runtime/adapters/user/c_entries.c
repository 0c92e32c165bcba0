/* The entry points of SCOREP_User_Functions.h that need to know their caller, and those that Score-P's Python bindings
 * use beyond them. */
#include <string.h>

#include "runtime/adapters/user/regions.h"
#include "runtime/adapters/user/values.h"
#include "runtime/core/measurement.h"
#include "runtime/core/process.h"
#include "runtime/core/switching.h"

#define DEFINING_ENTRY(function, action)                                                                           \
    void SCOREP_User_##function(SCOREP_User_RegionHandle *handle, const char **last_file_name,                     \
                                SCOREP_SourceFileHandle *last_file, const char *name, SCOREP_User_RegionType type, \
                                const char *file, uint32_t line)                                                   \
    {                                                                                                              \
        (void)last_file_name, (void)last_file;                                                                     \
        SCOREP_User_RegionHandle region = __atomic_load_n(handle, __ATOMIC_ACQUIRE);                               \
        if (unlikely(!region)) {                                                                                   \
            region = define_user_region((struct user_region_source){name, file, type, line}, OWN_SLOT());          \
            __atomic_store_n(handle, region, __ATOMIC_RELEASE);                                                    \
        }                                                                                                          \
        (action);                                                                                                  \
    }

DEFINING_ENTRY(RegionInit, (void)region)
DEFINING_ENTRY(RegionBegin, enter_user_region(region, OWN_SLOT()))
DEFINING_ENTRY(RewindRegionBegin, enter_rewind_region(region, OWN_SLOT()))

void SCOREP_User_RegionEnter(SCOREP_User_RegionHandle handle)
{
    enter_user_region(handle, OWN_SLOT());
}

void SCOREP_User_RegionEnd(SCOREP_User_RegionHandle handle)
{
    leave_user_region(handle, OWN_SLOT());
}

static struct text text_of(const char *string)
{
    return string ? (struct text){string, strlen(string)} : (struct text){"", 0};
}

void SCOREP_User_RegionByNameBegin(const char *name, SCOREP_User_RegionType type, const char *file, uint32_t line)
{
    struct text text = text_of(name);
    enter_user_region(
        region_by_name((struct user_region_source){text.start, file, type, line}, text.length, OWN_SLOT()), OWN_SLOT());
}

void SCOREP_User_RegionByNameEnd(const char *name)
{
    if (likely(name && leave_top_region_named(name, OWN_SLOT())))
        return;
    struct text text = text_of(name);
    leave_user_region(region_by_name((struct user_region_source){text.start}, text.length, OWN_SLOT()), OWN_SLOT());
}

void SCOREP_User_RewindRegionEnter(SCOREP_User_RegionHandle handle)
{
    enter_rewind_region(handle, OWN_SLOT());
}

void SCOREP_User_RewindRegionEnd(SCOREP_User_RegionHandle handle, bool discard)
{
    leave_rewind_region(handle, discard, OWN_SLOT());
}

void SCOREP_User_ParameterInt64(SCOREP_User_ParameterHandle *handle, const char *name, int64_t value)
{
    (void)handle;
    record_parameter(text_of(name), PARAMETER_INT64, (uint64_t)value, text_of(NULL), OWN_SLOT());
}

void SCOREP_User_ParameterUint64(SCOREP_User_ParameterHandle *handle, const char *name, uint64_t value)
{
    (void)handle;
    record_parameter(text_of(name), PARAMETER_UINT64, value, text_of(NULL), OWN_SLOT());
}

void SCOREP_User_ParameterString(SCOREP_User_ParameterHandle *handle, const char *name, const char *value)
{
    (void)handle;
    record_parameter(text_of(name), PARAMETER_STRING, 0, text_of(value), OWN_SLOT());
}

void SCOREP_User_TriggerMetricInt64(SCOREP_SamplingSetHandle handle, int64_t value)
{
    record_user_metric(handle, VALUE_INT64, (union value){.signed_count = value}, OWN_SLOT());
}

void SCOREP_User_TriggerMetricUint64(SCOREP_SamplingSetHandle handle, uint64_t value)
{
    record_user_metric(handle, VALUE_UINT64, (union value){.count = value}, OWN_SLOT());
}

void SCOREP_User_TriggerMetricDouble(SCOREP_SamplingSetHandle handle, double value)
{
    record_user_metric(handle, VALUE_DOUBLE, (union value){.real = value}, OWN_SLOT());
}

void SCOREP_User_EnableRecording(void)
{
    switch_recording(true);
}

void SCOREP_User_DisableRecording(void)
{
    switch_recording(false);
}

bool SCOREP_User_RecordingEnabled(void)
{
    return !recorders_are_paused();
}

EXPORTED const char *SCOREP_GetExperimentDirName(void);
EXPORTED void SCOREP_RegisterExitHandler(void);
EXPORTED void SCOREP_FinalizeMeasurement(void);

const char *SCOREP_GetExperimentDirName(void)
{
    return process.directory ? process.directory : "";
}

/* The measurement ends after all exit handlers anyway. */
void SCOREP_RegisterExitHandler(void)
{
}

/* A rank must wait for MPI_Finalize and its exit. */
void SCOREP_FinalizeMeasurement(void)
{
    if (process.is_mpi_rank)
        return;
    process.ends_on_request = true;
    measurement_finish(false);
}
