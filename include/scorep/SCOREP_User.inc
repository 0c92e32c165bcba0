/* Manual instrumentation for preprocessed Fortran, in free or fixed form. `scorep --user` defines SCOREP_USER_ENABLE;
   without it the macros vanish. They expand without blanks, since a fixed-form line ends at column 72. */
#define SCOREP_USER_REGION_HANDLE integer*8
#define SCOREP_USER_INVALID_REGION -1
#define SCOREP_USER_METRIC_HANDLE integer*8
#define SCOREP_USER_INVALID_METRIC -1
#define SCOREP_USER_PARAMETER_HANDLE integer*8
#define SCOREP_USER_INVALID_PARAMETER -1
#define SCOREP_USER_TOPOLOGY_HANDLE integer*8
#define SCOREP_USER_INVALID_TOPOLOGY -1
#define SCOREP_USER_REGION_TYPE_COMMON 0
#define SCOREP_USER_REGION_TYPE_FUNCTION 1
#define SCOREP_USER_REGION_TYPE_LOOP 2
#define SCOREP_USER_REGION_TYPE_DYNAMIC 4
#define SCOREP_USER_REGION_TYPE_PHASE 8
#define SCOREP_USER_METRIC_TYPE_INT64 0
#define SCOREP_USER_METRIC_TYPE_UINT64 1
#define SCOREP_USER_METRIC_TYPE_DOUBLE 2
#define SCOREP_USER_METRIC_CONTEXT_GLOBAL 0
#define SCOREP_USER_METRIC_CONTEXT_CALLPATH 1
#ifdef SCOREP_USER_ENABLE
#define SCOREP_USER_REGION_DEFINE(h) integer*8,save::h=-1
#define SCOREP_USER_REGION_INIT(h,n,t) call SCOREP_F_Init(h,n,t,"",__LINE__)
#define SCOREP_USER_REGION_BEGIN(h,n,t) call SCOREP_F_Begin(h,n,t,"",__LINE__)
#define SCOREP_USER_REGION_ENTER(h) call SCOREP_F_RegionEnter(h)
#define SCOREP_USER_REGION_END(h) call SCOREP_F_RegionEnd(h)
#define SCOREP_USER_REGION_BY_NAME_BEGIN(n,t) call SCOREP_F_RegionByNameBegin(n,t,"",0)
#define SCOREP_USER_REGION_BY_NAME_END(n) call SCOREP_F_RegionByNameEnd(n)
#define SCOREP_USER_FUNC_DEFINE() integer*8,save::scrpfh=-1
#define SCOREP_USER_FUNC_BEGIN(n) call SCOREP_F_Begin(scrpfh,n,1,"",__LINE__)
#define SCOREP_USER_FUNC_END() call SCOREP_F_RegionEnd(scrpfh)
#define SCOREP_USER_REWIND_DEFINE(h) integer*8,save::h=-1
#define SCOREP_USER_REWIND_POINT(h,n) call SCOREP_F_RewindBegin(h,n,0,"",__LINE__)
#define SCOREP_USER_REWIND_CHECK(h,v) call SCOREP_F_RewindRegionEnd(h,v)
#define SCOREP_USER_PARAMETER_DEFINE(h) integer*8,save::h=-1
#define SCOREP_USER_PARAMETER_INT64(h,n,v) call SCOREP_F_ParameterInt64(h,n,v)
#define SCOREP_USER_PARAMETER_UINT64(h,n,v) call SCOREP_F_ParameterUint64(h,n,v)
#define SCOREP_USER_PARAMETER_STRING(h,n,v) call SCOREP_F_ParameterString(h,n,v)
#define SCOREP_USER_METRIC_LOCAL(h) integer*8,save::h=-1
#define SCOREP_USER_METRIC_INIT(h,n,u,t,c) call SCOREP_F_InitMetric(h,n,u,t,c)
#define SCOREP_USER_METRIC_INT64(h,v) call SCOREP_F_MetricInt64(h,v)
#define SCOREP_USER_METRIC_UINT64(h,v) call SCOREP_F_MetricUint64(h,v)
#define SCOREP_USER_METRIC_DOUBLE(h,v) call SCOREP_F_MetricDouble(h,v)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_DEFINE(h) integer*8,save::h=-1
#define SCOREP_USER_CARTESIAN_TOPOLOGY_CREATE(h,n,d) call SCOREP_F_CartTopologyCreate(h,n,d)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_ADD_DIM(h,s,p,n) call SCOREP_F_CartTopologyAddDim(h,s,p,n)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_INIT(h) call SCOREP_F_CartTopologyInit(h)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_SET_COORDS(h,d,c) call SCOREP_F_CartTopologySetCoords(h,d,c)
#define SCOREP_RECORDING_ON() call SCOREP_F_EnableRecording()
#define SCOREP_RECORDING_OFF() call SCOREP_F_DisableRecording()
#define SCOREP_RECORDING_IS_ON(v) call SCOREP_F_RecordingEnabled(v)
#else
#define SCOREP_USER_REGION_DEFINE(h)
#define SCOREP_USER_REGION_INIT(h,n,t)
#define SCOREP_USER_REGION_BEGIN(h,n,t)
#define SCOREP_USER_REGION_ENTER(h)
#define SCOREP_USER_REGION_END(h)
#define SCOREP_USER_REGION_BY_NAME_BEGIN(n,t)
#define SCOREP_USER_REGION_BY_NAME_END(n)
#define SCOREP_USER_FUNC_DEFINE()
#define SCOREP_USER_FUNC_BEGIN(n)
#define SCOREP_USER_FUNC_END()
#define SCOREP_USER_REWIND_DEFINE(h)
#define SCOREP_USER_REWIND_POINT(h,n)
#define SCOREP_USER_REWIND_CHECK(h,v)
#define SCOREP_USER_PARAMETER_DEFINE(h)
#define SCOREP_USER_PARAMETER_INT64(h,n,v)
#define SCOREP_USER_PARAMETER_UINT64(h,n,v)
#define SCOREP_USER_PARAMETER_STRING(h,n,v)
#define SCOREP_USER_METRIC_LOCAL(h)
#define SCOREP_USER_METRIC_INIT(h,n,u,t,c)
#define SCOREP_USER_METRIC_INT64(h,v)
#define SCOREP_USER_METRIC_UINT64(h,v)
#define SCOREP_USER_METRIC_DOUBLE(h,v)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_DEFINE(h)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_CREATE(h,n,d)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_ADD_DIM(h,s,p,n)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_INIT(h)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_SET_COORDS(h,d,c)
#define SCOREP_RECORDING_ON()
#define SCOREP_RECORDING_OFF()
#define SCOREP_RECORDING_IS_ON(v) v=.false.
#endif
