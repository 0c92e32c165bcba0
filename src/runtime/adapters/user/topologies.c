#include "runtime/adapters/user/topologies.h"

#include <stdarg.h>

#include "base/containers.h"
#include "runtime/adapters/user/names.h"
#include "runtime/core/measurement.h"
#include "runtime/core/process.h"
#include "runtime/core/recorder.h"
#include "runtime/core/shelter.h"

/* Under lock_process. */
struct SCOREP_User_Topology {
    char *names; /* its own, then those of its dimensions */
    uint64_t *shape;
    uint32_t dimension_count;
    bool is_defined;
};

static void refuse(SCOREP_User_CartesianTopologyHandle handle, const char *reason)
{
    print_diagnostic("warning: rank %u: the topology '%.*s' %s", process.transport.rank,
                     (int)strcspn(handle->names, FIELD_SEPARATOR), handle->names, reason);
}

void SCOREP_User_CartTopologyCreate(SCOREP_User_CartesianTopologyHandle *handle, const char *name, uint32_t dimensions)
{
    if (*handle || !process.settings.user_topologies)
        return;
    *handle = allocate(1, sizeof **handle);
    **handle = (struct SCOREP_User_Topology){as_field(name, strlen(name)), .dimension_count = dimensions};
}

void SCOREP_User_CartTopologyAddDim(SCOREP_User_CartesianTopologyHandle handle, uint32_t size, bool is_periodic,
                                    const char *name)
{
    if (!handle || measurement_is_over())
        return;
    lock_process();
    if (handle->is_defined) {
        refuse(handle, "cannot get a dimension after its INIT");
    } else {
        char *field = as_field(name, strlen(name));
        extend_text(&handle->names, FIELD_SEPARATOR "%s", field);
        free(field);
        arrput(handle->shape, 2 * (uint64_t)size + is_periodic);
    }
    unlock_process();
}

void SCOREP_User_CartTopologyInit(SCOREP_User_CartesianTopologyHandle handle)
{
    if (!handle || measurement_is_over())
        return;
    lock_process();
    size_t count = arrlenu(handle->shape);
    handle->is_defined = count == handle->dimension_count && count > 0 && count <= MAX_GRID_DIMENSIONS;
    if (handle->is_defined)
        intern_object(&process.definitions, OBJECT_USER_GRID,
                      (struct shared_object){handle->names, NO_ID, .shape = handle->shape});
    else
        refuse(handle, "has not been given as many dimensions as it was created with");
    unlock_process();
}

void set_coordinates(SCOREP_User_CartesianTopologyHandle handle, uint32_t count, const int *coordinates)
{
    struct recorder *recorder = handle ? recorder_acquire() : NULL;
    if (!recorder)
        return;
    lock_process();
    struct shared_object point = {handle->names, NO_ID, pair_key(recorder->link.id, 0)};
    bool fits = handle->is_defined && count == handle->dimension_count;
    for (uint32_t i = 0; fits && i < count; i++) {
        fits = coordinates[i] >= 0 && (uint64_t)coordinates[i] < handle->shape[i] / 2;
        arrput(point.shape, (uint64_t)coordinates[i]);
    }
    if (fits)
        intern_object(&process.definitions, OBJECT_GRID_POINT, point);
    else
        refuse(handle, "has no such coordinates, or no INIT");
    unlock_process();
    arrfree(point.shape);
    recorder_release(recorder);
}

void SCOREP_User_CartTopologySetCoords(SCOREP_User_CartesianTopologyHandle handle, uint32_t dimensions, ...)
{
    int coordinates[MAX_GRID_DIMENSIONS] = {0};
    va_list arguments;
    va_start(arguments, dimensions);
    for (uint32_t i = 0; i < dimensions && i < MAX_GRID_DIMENSIONS; i++)
        coordinates[i] = va_arg(arguments, int);
    va_end(arguments);
    set_coordinates(handle, dimensions, coordinates);
}
