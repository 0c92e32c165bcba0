/* A substrate plug-in NAME is a library libscorep_substrate_NAME.so that defines SCOREP_SUBSTRATE_PLUGIN_ENTRY(NAME).
 * See plugins.md in the manual. */
#ifndef SCOREP_SUBSTRATE_PLUGINS_H
#define SCOREP_SUBSTRATE_PLUGINS_H

#include <stdio.h>
#include <stdlib.h>

#include <scorep/SCOREP_SubstrateEvents.h>

#define SCOREP_SUBSTRATE_PLUGIN_VERSION 3
#define SCOREP_SUBSTRATE_PLUGIN_UNDEFINED_MANAGEMENT_FUNCTIONS 99

#ifdef __cplusplus
#define SCOREP_SUBSTRATE_PLUGIN_ENTRY(name) \
    extern "C" SCOREP_SubstratePluginInfo SCOREP_SubstratePlugin_##name##_get_info(void)
#else
#define SCOREP_SUBSTRATE_PLUGIN_ENTRY(name) SCOREP_SubstratePluginInfo SCOREP_SubstratePlugin_##name##_get_info(void)
#endif

/* What a plug-in may call. */
typedef struct SCOREP_SubstratePluginCallbacks {
    const char *(*SCOREP_GetExperimentDirName)(void);

    /* Like MPI's, among all ranks, from init_mpp on. */
    int (*SCOREP_Ipc_GetSize)(void);
    int (*SCOREP_Ipc_GetRank)(void);
    int (*SCOREP_Ipc_Send)(const void *in, int count, SCOREP_Ipc_Datatype type, int to);
    int (*SCOREP_Ipc_Recv)(void *out, int count, SCOREP_Ipc_Datatype type, int from);
    int (*SCOREP_Ipc_Barrier)(void);
    int (*SCOREP_Ipc_Bcast)(void *buffer, int count, SCOREP_Ipc_Datatype type, int root);
    int (*SCOREP_Ipc_Gather)(const void *in, void *out, int count, SCOREP_Ipc_Datatype type, int root);
    int (*SCOREP_Ipc_Gatherv)(const void *in, int count, void *out, const int *counts, SCOREP_Ipc_Datatype type,
                              int root);
    int (*SCOREP_Ipc_Allgather)(const void *in, void *out, int count, SCOREP_Ipc_Datatype type);
    int (*SCOREP_Ipc_Reduce)(const void *in, void *out, int count, SCOREP_Ipc_Datatype type,
                             SCOREP_Ipc_Operation operation, int root);
    int (*SCOREP_Ipc_Allreduce)(const void *in, void *out, int count, SCOREP_Ipc_Datatype type,
                                SCOREP_Ipc_Operation operation);
    int (*SCOREP_Ipc_Scatter)(const void *in, void *out, int count, SCOREP_Ipc_Datatype type, int root);
    int (*SCOREP_Ipc_Scatterv)(const void *in, const int *counts, void *out, int count, SCOREP_Ipc_Datatype type,
                               int root);

    SCOREP_LocationType (*SCOREP_Location_GetType)(const struct SCOREP_Location *location);
    const char *(*SCOREP_Location_GetName)(const struct SCOREP_Location *location);
    uint32_t (*SCOREP_Location_GetId)(const struct SCOREP_Location *location);
    uint64_t (*SCOREP_Location_GetGlobalId)(const struct SCOREP_Location *location);
    void (*SCOREP_Location_SetData)(const struct SCOREP_Location *location, size_t plugin_id, void *data);
    void *(*SCOREP_Location_GetData)(const struct SCOREP_Location *location, size_t plugin_id);

    SCOREP_RegionHandle (*SCOREP_CallingContextHandle_GetRegion)(SCOREP_CallingContextHandle handle);
    SCOREP_CallingContextHandle (*SCOREP_CallingContextHandle_GetParent)(SCOREP_CallingContextHandle handle);
    SCOREP_MetricValueType (*SCOREP_MetricHandle_GetValueType)(SCOREP_MetricHandle handle);
    const char *(*SCOREP_MetricHandle_GetName)(SCOREP_MetricHandle handle);
    SCOREP_MetricProfilingType (*SCOREP_MetricHandle_GetProfilingType)(SCOREP_MetricHandle handle);
    SCOREP_MetricMode (*SCOREP_MetricHandle_GetMode)(SCOREP_MetricHandle handle);
    SCOREP_MetricSourceType (*SCOREP_MetricHandle_GetSourceType)(SCOREP_MetricHandle handle);
    SCOREP_ParadigmClass (*SCOREP_ParadigmHandle_GetClass)(SCOREP_ParadigmHandle handle);
    const char *(*SCOREP_ParadigmHandle_GetName)(SCOREP_ParadigmHandle handle);
    SCOREP_ParadigmType (*SCOREP_ParadigmHandle_GetType)(SCOREP_ParadigmHandle handle);
    const char *(*SCOREP_ParameterHandle_GetName)(SCOREP_ParameterHandle handle);
    SCOREP_ParameterType (*SCOREP_ParameterHandle_GetType)(SCOREP_ParameterHandle handle);
    uint32_t (*SCOREP_RegionHandle_GetId)(SCOREP_RegionHandle handle);
    const char *(*SCOREP_RegionHandle_GetName)(SCOREP_RegionHandle handle);
    const char *(*SCOREP_RegionHandle_GetCanonicalName)(SCOREP_RegionHandle handle);
    const char *(*SCOREP_RegionHandle_GetFileName)(SCOREP_RegionHandle handle);
    SCOREP_LineNo (*SCOREP_RegionHandle_GetBeginLine)(SCOREP_RegionHandle handle);
    SCOREP_LineNo (*SCOREP_RegionHandle_GetEndLine)(SCOREP_RegionHandle handle);
    SCOREP_RegionType (*SCOREP_RegionHandle_GetType)(SCOREP_RegionHandle handle);
    SCOREP_ParadigmType (*SCOREP_RegionHandle_GetParadigmType)(SCOREP_RegionHandle handle);
    uint8_t (*SCOREP_SamplingSetHandle_GetNumberOfMetrics)(SCOREP_SamplingSetHandle handle);
    const SCOREP_MetricHandle *(*SCOREP_SamplingSetHandle_GetMetricHandles)(SCOREP_SamplingSetHandle handle);
    SCOREP_MetricOccurrence (*SCOREP_SamplingSetHandle_GetMetricOccurrence)(SCOREP_SamplingSetHandle handle);
    bool (*SCOREP_SamplingSetHandle_IsScoped)(SCOREP_SamplingSetHandle handle);
    SCOREP_MetricScope (*SCOREP_SamplingSetHandle_GetScope)(SCOREP_SamplingSetHandle handle);
    SCOREP_SamplingSetClass (*SCOREP_SamplingSetHandle_GetSamplingSetClass)(SCOREP_SamplingSetHandle handle);
    const char *(*SCOREP_SourceFileHandle_GetName)(SCOREP_SourceFileHandle handle);
    const char *(*SCOREP_StringHandle_Get)(SCOREP_StringHandle handle);

    void (*SCOREP_Metric_WriteStrictlySynchronousMetrics)(struct SCOREP_Location *location, uint64_t time,
                                                          SCOREP_Substrates_WriteMetricsCb write);
    void (*SCOREP_Metric_WriteSynchronousMetrics)(struct SCOREP_Location *location, uint64_t time,
                                                  SCOREP_Substrates_WriteMetricsCb write);
    void (*SCOREP_Metric_WriteAsynchronousMetrics)(struct SCOREP_Location *location,
                                                   SCOREP_Substrates_WriteMetricsCb write);
    void (*SCOREP_ConfigManifestSectionHeader)(FILE *manifest, const char *section);
    void (*SCOREP_ConfigManifestSectionEntry)(FILE *manifest, const char *file, const char *format, ...);
} SCOREP_SubstratePluginCallbacks;

/* What a plug-in offers. Leave zero what it does not use. */
typedef struct SCOREP_SubstratePluginInfo {
    uint32_t plugin_version;
    int (*init)(void); /* 0 on success */
    void (*assign_id)(size_t plugin_id);
    void (*init_mpp)(void);
    void (*finalize)(void);
    void (*create_location)(const struct SCOREP_Location *location, const struct SCOREP_Location *parent);
    void (*activate_cpu_location)(const struct SCOREP_Location *location, const struct SCOREP_Location *parent,
                                  uint32_t fork_count);
    void (*deactivate_cpu_location)(const struct SCOREP_Location *location, const struct SCOREP_Location *parent);
    void (*delete_location)(const struct SCOREP_Location *location);
    void (*pre_unify)(void);
    void (*write_data)(void);
    void (*core_task_create)(const struct SCOREP_Location *location, SCOREP_TaskHandle task);
    void (*core_task_complete)(const struct SCOREP_Location *location, SCOREP_TaskHandle task);
    void (*new_definition_handle)(SCOREP_AnyHandle handle, SCOREP_HandleType type);
    /* Gives a table indexed by SCOREP_Substrates_EventType, and returns its length. */
    uint32_t (*get_event_functions)(SCOREP_Substrates_Mode mode, SCOREP_Substrates_Callback **functions);
    void (*set_callbacks)(const SCOREP_SubstratePluginCallbacks *callbacks, size_t size);
    bool (*get_requirement)(SCOREP_Substrates_RequirementFlag flag);
    void (*dump_manifest)(FILE *manifest, const char *source_directory, const char *target_directory);
    void (*undeclared[SCOREP_SUBSTRATE_PLUGIN_UNDEFINED_MANAGEMENT_FUNCTIONS])(void);
} SCOREP_SubstratePluginInfo;

#endif
