/* Other code may be loaded where a library was. This is not for static programs. */
#include "runtime/adapters/unwinding/naming.h"
#include "runtime/core/interposition.h"
#include "runtime/core/measurement.h"
#include "runtime/core/process.h"
#include "runtime/core/program/modules.h"

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
EXPORTED int dlclose(void *library)
{
    if (!process.settings.unwinding || measurement_is_over())
        return NEXT(dlclose)(library);
    name_all_sites();
    int result = NEXT(dlclose)(library);
    forget_unloaded_sites();
    forget_unloaded_modules();
    return result;
}
