#include "scorep/SCOREP_User.inc"
! Valid in both fixed and free form.
      program user
      implicit none
      SCOREP_USER_REGION_DEFINE(loop)
      SCOREP_USER_REWIND_DEFINE(try)
      SCOREP_USER_PARAMETER_DEFINE(p)
      SCOREP_USER_METRIC_LOCAL(m)
      SCOREP_USER_CARTESIAN_TOPOLOGY_DEFINE(t)
      character(20) :: padded = "by name"
      logical :: on
      integer :: i
      SCOREP_USER_METRIC_INIT(m,"items","#",0,1)
      do i = 1, 3
      SCOREP_USER_REGION_BEGIN(loop,"loop",SCOREP_USER_REGION_TYPE_LOOP)
      SCOREP_USER_PARAMETER_STRING(p,"kind",padded)
      SCOREP_USER_METRIC_INT64(m,5_8)
      SCOREP_USER_REGION_BY_NAME_BEGIN(padded,0)
      call work
      SCOREP_USER_REGION_BY_NAME_END("by name")
      SCOREP_USER_REGION_END(loop)
      end do
      SCOREP_USER_CARTESIAN_TOPOLOGY_CREATE(t,"line",1)
      SCOREP_USER_CARTESIAN_TOPOLOGY_ADD_DIM(t,5,.true.,"x")
      SCOREP_USER_CARTESIAN_TOPOLOGY_INIT(t)
      SCOREP_USER_CARTESIAN_TOPOLOGY_SET_COORDS(t,1,(/4/))
      SCOREP_USER_REWIND_POINT(try,"try")
      call work
      SCOREP_USER_REWIND_CHECK(try,.true.)
      SCOREP_RECORDING_OFF()
      SCOREP_RECORDING_IS_ON(on)
      call work
      SCOREP_RECORDING_ON()
      if (on) stop 1
      end

      subroutine work
      SCOREP_USER_FUNC_DEFINE()
      SCOREP_USER_FUNC_BEGIN("work")
      SCOREP_USER_FUNC_END()
      end
