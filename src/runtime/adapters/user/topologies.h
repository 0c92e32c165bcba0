/* The program's own Cartesian topologies. A call that makes no sense costs a warning, and is ignored. */
#pragma once

#include <scorep/SCOREP_User_Functions.h>

/* Places the calling thread. */
void set_coordinates(SCOREP_User_CartesianTopologyHandle handle, uint32_t count, const int *coordinates);
