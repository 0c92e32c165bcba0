/* The subroutines behind SCOREP_User.inc. A handle is an integer*8 that is -1 at first; the lengths of texts follow the
 * other arguments. */
#include "base/memory.h"
#include "runtime/adapters/user/regions.h"
#include "runtime/adapters/user/topologies.h"
#include "runtime/adapters/user/values.h"

#define SUBROUTINE(name, ...)                      \
    EXPORTED void scorep_f_##name##_(__VA_ARGS__); \
    void scorep_f_##name##_(__VA_ARGS__)

static void *pointer_in(const int64_t *handle)
{
    int64_t value = __atomic_load_n(handle, __ATOMIC_ACQUIRE);
    return value == -1 ? NULL : (void *)value;
}

/* Fortran pads with blanks. */
static struct text trimmed(const char *start, size_t length)
{
    while (length > 0 && start[length - 1] == ' ')
        length--;
    return (struct text){start, length};
}

static char *copy_trimmed(const char *start, size_t length)
{
    return format_text("%.*s", (int)trimmed(start, length).length, start);
}

static SCOREP_User_RegionHandle region_in(int64_t *handle, struct text name, int32_t type, int32_t line,
                                          const uintptr_t *slot)
{
    SCOREP_User_RegionHandle region = pointer_in(handle);
    if (likely(region))
        return region;
    char *copy = copy_trimmed(name.start, name.length);
    region = define_user_region((struct user_region_source){copy, NULL, (uint32_t)type, (uint32_t)line}, slot);
    free(copy);
    __atomic_store_n(handle, (int64_t)region, __ATOMIC_RELEASE);
    return region;
}

#define DEFINING_SUBROUTINE(subroutine, action)                                                                     \
    SUBROUTINE(subroutine, int64_t *handle, const char *name, const int32_t *type, const char *file,                \
               const int32_t *line, size_t length)                                                                  \
    {                                                                                                               \
        (void)file;                                                                                                 \
        SCOREP_User_RegionHandle region = region_in(handle, (struct text){name, length}, *type, *line, OWN_SLOT()); \
        action;                                                                                                     \
    }

DEFINING_SUBROUTINE(init, (void)region)
DEFINING_SUBROUTINE(begin, enter_user_region(region, OWN_SLOT()))
DEFINING_SUBROUTINE(rewindbegin, enter_rewind_region(region, OWN_SLOT()))

SUBROUTINE(regionenter, const int64_t *handle)
{
    enter_user_region(pointer_in(handle), OWN_SLOT());
}

SUBROUTINE(regionend, const int64_t *handle)
{
    leave_user_region(pointer_in(handle), OWN_SLOT());
}

SUBROUTINE(rewindregionend, const int64_t *handle, const int32_t *discard)
{
    leave_rewind_region(pointer_in(handle), *discard, OWN_SLOT());
}

SUBROUTINE(regionbynamebegin, const char *name, const int32_t *type, const char *file, const int32_t *line,
           size_t length)
{
    (void)file;
    struct user_region_source source = {name, NULL, (uint32_t)*type, (uint32_t)*line};
    enter_user_region(region_by_name(source, trimmed(name, length).length, OWN_SLOT()), OWN_SLOT());
}

SUBROUTINE(regionbynameend, const char *name, size_t length)
{
    leave_user_region(region_by_name((struct user_region_source){name}, trimmed(name, length).length, OWN_SLOT()),
                      OWN_SLOT());
}

SUBROUTINE(parameterint64, const int64_t *handle, const char *name, const uint64_t *value, size_t length)
{
    (void)handle;
    record_parameter(trimmed(name, length), PARAMETER_INT64, *value, (struct text){0}, OWN_SLOT());
}

SUBROUTINE(parameteruint64, const int64_t *handle, const char *name, const uint64_t *value, size_t length)
{
    (void)handle;
    record_parameter(trimmed(name, length), PARAMETER_UINT64, *value, (struct text){0}, OWN_SLOT());
}

SUBROUTINE(parameterstring, const int64_t *handle, const char *name, const char *value, size_t length,
           size_t value_length)
{
    (void)handle;
    record_parameter(trimmed(name, length), PARAMETER_STRING, 0, trimmed(value, value_length), OWN_SLOT());
}

SUBROUTINE(initmetric, int64_t *handle, const char *name, const char *unit, const int32_t *type, const int32_t *context,
           size_t length, size_t unit_length)
{
    if (pointer_in(handle))
        return;
    SCOREP_SamplingSetHandle metric = SCOREP_INVALID_SAMPLING_SET;
    char *name_copy = copy_trimmed(name, length), *unit_copy = copy_trimmed(unit, unit_length);
    SCOREP_User_InitMetric(&metric, name_copy, unit_copy, (uint32_t)*type, (int8_t)*context);
    __atomic_store_n(handle, metric, __ATOMIC_RELEASE);
    free(name_copy);
    free(unit_copy);
}

#define METRIC_SUBROUTINE(subroutine, type)                                                                    \
    SUBROUTINE(subroutine, const int64_t *handle, const union value *value)                                    \
    {                                                                                                          \
        record_user_metric((SCOREP_SamplingSetHandle)(uintptr_t)pointer_in(handle), type, *value, OWN_SLOT()); \
    }

METRIC_SUBROUTINE(metricint64, VALUE_INT64)
METRIC_SUBROUTINE(metricuint64, VALUE_UINT64)
METRIC_SUBROUTINE(metricdouble, VALUE_DOUBLE)

SUBROUTINE(carttopologycreate, int64_t *handle, const char *name, const int32_t *dimensions, size_t length)
{
    SCOREP_User_CartesianTopologyHandle topology = pointer_in(handle);
    char *copy = copy_trimmed(name, length);
    SCOREP_User_CartTopologyCreate(&topology, copy, (uint32_t)*dimensions);
    *handle = (int64_t)topology;
    free(copy);
}

SUBROUTINE(carttopologyadddim, const int64_t *handle, const int32_t *size, const int32_t *is_periodic, const char *name,
           size_t length)
{
    char *copy = copy_trimmed(name, length);
    SCOREP_User_CartTopologyAddDim(pointer_in(handle), (uint32_t)*size, *is_periodic, copy);
    free(copy);
}

SUBROUTINE(carttopologyinit, const int64_t *handle)
{
    SCOREP_User_CartTopologyInit(pointer_in(handle));
}

SUBROUTINE(carttopologysetcoords, const int64_t *handle, const int32_t *dimensions, const int *coordinates)
{
    set_coordinates(pointer_in(handle), (uint32_t)*dimensions, coordinates);
}

SUBROUTINE(enablerecording, void)
{
    SCOREP_User_EnableRecording();
}

SUBROUTINE(disablerecording, void)
{
    SCOREP_User_DisableRecording();
}

SUBROUTINE(recordingenabled, int32_t *is_on)
{
    *is_on = SCOREP_User_RecordingEnabled();
}
