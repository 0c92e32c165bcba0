/* For code that calls SCOREP_User_RegionInit or SCOREP_User_RegionBegin itself. Partitur does not look at these. */
#ifndef SCOREP_USER_VARIABLES_H
#define SCOREP_USER_VARIABLES_H

#include <scorep/SCOREP_User_Types.h>

static SCOREP_SourceFileHandle SCOREP_User_LastFileHandle __attribute__((unused));
static const char *SCOREP_User_LastFileName __attribute__((unused));

#endif
