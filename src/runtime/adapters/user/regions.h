/* The program's own regions, for the C and Fortran entry points. A `slot` is the entry point's own. */
#pragma once

#include <scorep/SCOREP_User_Functions.h>

#include "format/selection.h"
#include "runtime/core/events.h"

struct SCOREP_User_Region {
    struct measured_region *measured; /* NULL if it is filtered */
    bool is_plain;                    /* it is recorded, and none of the following applies */
    bool is_dynamic;
    const struct visit_range *selected;
    _Atomic uint64_t visits, depth, selected_depth; /* for the selection */
};

struct user_region_source {
    const char *name, *file; /* without a file, the place is that of the call */
    uint32_t type, line;
};

/* Never NULL. Regions with the same name, file and line are one. */
SCOREP_User_RegionHandle define_user_region(struct user_region_source source, const uintptr_t *slot);

/* The one with that name, defined if it is new. `name` need not end at `length`. */
SCOREP_User_RegionHandle region_by_name(struct user_region_source source, size_t length, const uintptr_t *slot);

void enter_user_region(SCOREP_User_RegionHandle handle, const uintptr_t *slot);
void leave_user_region(SCOREP_User_RegionHandle handle, const uintptr_t *slot);

/* Spares the usual case the search by name. False if it has done nothing. */
bool leave_top_region_named(const char *name, const uintptr_t *slot);

void enter_rewind_region(SCOREP_User_RegionHandle handle, const uintptr_t *slot);
void leave_rewind_region(SCOREP_User_RegionHandle handle, bool discard, const uintptr_t *slot);
