/* Target constructs, as the time that the host spends in them. */
#include "runtime/adapters/openmp/constructs.h"
#include "runtime/core/interposition.h"
#include "runtime/core/process.h"

enum { EXITS_DATA = 1 << 1 }; /* libgomp's GOMP_TARGET_FLAG_EXIT_DATA */

/* Entered and left by the wrapper that `slot` belongs to. */
static void begin_target(const uintptr_t *slot, enum device_feature feature, uintptr_t key)
{
    struct recorder *recorder = process.settings.openmp_target_features & feature ? acquire_settled(slot) : NULL;
    if (!recorder)
        return;
    enter_node(recorder, construct_node(recorder, recorder->top->node, key), slot, recorder_now(recorder));
    recorder_release(recorder);
}

#define MAPS size_t count, void **addresses, size_t *sizes, unsigned short *kinds

INTERPOSE(void, GOMP_target_ext, int device, void (*body)(void *), MAPS, unsigned flags, void **depend,
          void **arguments)
{
    begin_target(OWN_SLOT(), DEVICE_KERNELS, construct_key(CONSTRUCT_OUTLINED_TARGET, (uintptr_t)body));
    NEXT(GOMP_target_ext)(device, body, count, addresses, sizes, kinds, flags, depend, arguments);
    end_wrapped_call(OWN_SLOT());
}

INTERPOSE(void, GOMP_target_data_ext, int device, MAPS)
{
    begin_target(OWN_SLOT(), DEVICE_COPIES, HERE(CONSTRUCT_TARGET_DATA));
    NEXT(GOMP_target_data_ext)(device, count, addresses, sizes, kinds);
    end_wrapped_call(OWN_SLOT());
}

INTERPOSE(void, GOMP_target_end_data, void)
{
    begin_target(OWN_SLOT(), DEVICE_COPIES, HERE(CONSTRUCT_TARGET_END_DATA));
    NEXT(GOMP_target_end_data)();
    end_wrapped_call(OWN_SLOT());
}

INTERPOSE(void, GOMP_target_update_ext, int device, MAPS, unsigned flags, void **depend)
{
    begin_target(OWN_SLOT(), DEVICE_COPIES, HERE(CONSTRUCT_TARGET_UPDATE));
    NEXT(GOMP_target_update_ext)(device, count, addresses, sizes, kinds, flags, depend);
    end_wrapped_call(OWN_SLOT());
}

INTERPOSE(void, GOMP_target_enter_exit_data, int device, MAPS, unsigned flags, void **depend)
{
    begin_target(OWN_SLOT(), DEVICE_COPIES,
                 HERE(flags & EXITS_DATA ? CONSTRUCT_TARGET_EXIT_DATA : CONSTRUCT_TARGET_ENTER_DATA));
    NEXT(GOMP_target_enter_exit_data)(device, count, addresses, sizes, kinds, flags, depend);
    end_wrapped_call(OWN_SLOT());
}
